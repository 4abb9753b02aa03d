import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { classifyCommand, shellTools } from '@behalf/tools';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { SHELL_LINES } from '../../test/shell-lines.js';
import { driver, workspace } from '../../test/workspace.js';

function project(): string {
  const names = [
    'README.md',
    'src/a.ts',
    'src/b.ts',
    '.env',
    'conf/server.key',
    '.git/config',
    '.git/hooks/x',
    '../other/a',
  ];
  const root = workspace(Object.fromEntries(names.map((name) => [name, ''])));
  symlinkSync('.env', join(root, 'notes'));
  symlinkSync('../other', join(root, 'out'));
  return root;
}

it.each(Object.entries(SHELL_LINES))('rates the %s lines as such', async (risk, lines) => {
  const root = project();
  const rated = await Promise.all(lines.map(async (line) => [line, await classifyCommand(line, { root })]));
  expect(rated.filter(([, actual]) => actual !== risk)).toEqual([]);
});

it('never rates a line low when any part of it is not', async () => {
  const root = project();
  const { READ_ONLY, ...others } = SHELL_LINES;
  const low = fc.constantFrom(...READ_ONLY.filter((line) => !/#|^cd/.test(line)));
  const high = fc.constantFrom(
    ...Object.values(others)
      .flat()
      .filter((line) => /^(?!cd ).*\w$/s.test(line)),
  );
  const joint = fc.constantFrom(' && ', ' || ', '; ', ' | ', '\n', ' & ');
  const property = fc.asyncProperty(low, joint, high, fc.boolean(), async (a, between, b, swap) => {
    expect(await classifyCommand((swap ? [b, a] : [a, b]).join(between), { root })).not.toBe('READ_ONLY');
  });
  await fc.assert(property, { seed: 5, numRuns: 1000 });
});

it('reads the words of a low line as Bash does', async () => {
  const root = workspace();
  const { call } = driver(shellTools({ root }));
  const unit = fc.constantFrom(...'aab  \'\'""\\$~*{},=#!é');
  let compared = 0;
  for (const words of fc.sample(fc.string({ unit, minLength: 2 }), { seed: 5, numRuns: 300 })) {
    const command = `printf '<%s>' ${words}`;
    if ((await classifyCommand(command, { root })) !== 'READ_ONLY') continue;
    expect(await call('shell', { command }), command).toBe(
      execFileSync('bash', ['--norc', '-c', command], { cwd: root }).toString(),
    );
    compared++;
  }
  expect(compared).toBeGreaterThan(40);
});

it('expands a wildcard as Bash does', async () => {
  const root = workspace({ a: '', 'a.b': '', 'b a': '', '.a': '', 'ab/a': '', 'ab/.b': '', 'b/b.a': '', 'b/a/b': '' });
  symlinkSync('b', join(root, 'ba'));
  symlinkSync('gone', join(root, 'bb'));
  const { call, seen } = driver(shellTools({ root }));
  const step = fc.constantFrom('*', '**', 'a*', '*a', '*.*', '.a*', '*b*', 'a', 'b', '.', 'c*');
  for (const steps of fc.sample(fc.array(step, { minLength: 1, maxLength: 3 }), { seed: 5, numRuns: 60 })) {
    const command = `printf '<%s>' ${steps.join('/')} ${steps.join('/')}/`;
    const inBash = execFileSync('bash', ['--norc', '-c', command], { cwd: root, env: { LC_ALL: 'C' } }).toString();
    expect([await call('shell', { command }), seen.risk], command).toEqual([inBash, 'READ_ONLY']);
  }
});

it('rates a recursive command by the files that it would reach', async () => {
  const root = workspace({ '.git/HEAD': '', '.gitignore': 'certs', '.env': '', 'certs/a.key': '', 'src/a.ts': '' });
  symlinkSync('../.env', join(root, 'src/link'));
  const rate = (...lines: string[]) => Promise.all(lines.map((line) => classifyCommand(line, { root })));
  expect(await rate('rg KEY src', 'grep -r KEY src')).toEqual(['READ_ONLY', 'READ_ONLY']);
  expect(new Set(await rate('rg KEY', 'rg KEY certs', 'grep -r KEY'))).toEqual(new Set(['UNKNOWN']));
});

it.each(['mv src/deep a && cat a/link', 'mv src/deep/link a && cat a', 'cp -r src/deep/link a && cat a'])(
  'does not trust %s, which puts a link where it leads elsewhere',
  async (line) => {
    const root = workspace({ 'src/deep/b': '', notes: '' });
    symlinkSync('../../notes', join(root, 'src/deep/link'));
    expect(await classifyCommand(line, { root })).toBe('UNKNOWN');
  },
);

it('answers for a line that is too long or too deep to understand', async () => {
  for (const line of [`echo ${'a '.repeat(60_000)}`, `${'$('.repeat(20_000)}ls`, `${'eval '.repeat(5000)}ls`]) {
    expect(await classifyCommand(line)).toBe('UNKNOWN');
  }
});

it('does not trust a path that leads elsewhere for the command than for this process', async () => {
  const root = project();
  symlinkSync(`/proc/self/root${root}`, join(root, 'here'));
  const fromHere = relative(process.cwd(), root);
  for (const folder of [`/proc/self/cwd/${fromHere}`, `/dev/fd/../cwd/${fromHere}`, 'here']) {
    expect(await classifyCommand(`cat ${folder}/README.md`, { root }), folder).toBe('UNKNOWN');
  }
  symlinkSync(join(root, 'src'), join(root, 'source'));
  expect(await classifyCommand('cat source/a.ts ./src/../README.md', { root })).toBe('READ_ONLY');
});
