import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { type ShellOptions, shellTools } from '@behalf/tools';
import { rgPath } from '@vscode/ripgrep';
import { afterEach, expect, it, vi } from 'vitest';
import { isRunning } from '../../../../tests/support/processes.js';
import { builderWith, driver, read, requestFor, workspace } from '../../test/workspace.js';

function open(files = {}, options: ShellOptions = {}) {
  const root = workspace(files);
  const { call } = driver(shellTools({ root, ...options }));
  const run = async (command: string, timeoutMs?: number, signal?: AbortSignal) =>
    String(await call('shell', { command, timeoutMs }, signal));
  return { root, run };
}
const ended = (pid: string) => vi.waitFor(() => expect(isRunning(pid)).toBe(false), 10_000);
const STUBBORN = `bash -c 'trap "" TERM; echo $$ > pid; while :; do sleep 1; done' & wait`;

afterEach(() => vi.unstubAllEnvs());

it('runs in the root with closed input, and gives both streams', async () => {
  const { root, run } = open();
  expect(await run('pwd; cat; echo warning >&2')).toBe(`${root}\n[stderr]\nwarning\n`);
  expect(await run('read -r answer || echo closed')).toBe('closed\n');
});

it('fails a call that exits with an error, and keeps its output', async () => {
  await expect(open().run('echo half; exit 3')).rejects.toThrow('The command ended with exit code 3.\nhalf\n');
});

it('returns when the shell exits, and ends what it left in the background', async () => {
  await ended(await open().run('sleep 300 & echo $!'));
});

it('ends the whole group on a timeout, even a child that ignores TERM', async () => {
  const { root, run } = open();
  await expect(run(`echo begun; ${STUBBORN}`, 1500)).rejects.toMatchObject({
    code: 'OUTCOME_UNKNOWN',
    message: expect.stringContaining('begun'),
  });
  await ended(read(root, 'pid'));
});

it('ends the whole group on an abort', async () => {
  const { root, run } = open();
  const abort = new AbortController();
  const outcome = run(STUBBORN, undefined, abort.signal).catch(() => 'aborted');
  await vi.waitFor(() => expect(read(root, 'pid')).toMatch(/\d/), 10_000);
  abort.abort();
  expect(await outcome).toBe('aborted');
  await ended(read(root, 'pid'));
});

it('passes on only listed variables, and masks a key that turns up anyway', async () => {
  vi.stubEnv('OPENAI_API_KEY', 'dummy-key-0123456789');
  vi.stubEnv('DATABASE_URL', 'postgres://dummy');
  const { run } = open({ 'app.yml': 'key: dummy-key-0123456789' }, { env: { GIVEN: 'yes' } });
  const environment = await run('env');
  expect(environment).toMatch(/^GIVEN=yes$/m);
  expect(environment).not.toMatch(/OPENAI|DATABASE_URL/);
  const shown = await run('cat app.yml');
  expect(shown).toBe('key: [behalf:redacted OPENAI_API_KEY]');
  await expect(run(`echo '${shown}' > app.yml`)).rejects.toThrow('stands for a key');
});

it('keeps the start and end of long output, on whole characters', async () => {
  const { run } = open({ long: `<${'😀'.repeat(100_000)}>`, exact: 'x'.repeat(10_000) });
  const [output = '', errors = ''] = (await run('cat long; cat long >&2')).split('\n[stderr]\n');
  expect(output).toBe(`<${'😀'.repeat(2499)}\n[... 190004 characters cut ...]\n${'😀'.repeat(2499)}>`);
  expect(errors).toBe(`<${'😀'.repeat(1249)}\n[... 195004 characters cut ...]\n${'😀'.repeat(1249)}>`);
  expect(await run('cat exact')).toBe('x'.repeat(10_000));
});

it('runs a low line unasked, asks about the rest, and never escalates', async () => {
  const root = workspace({ 'a b': 'one\ntwo\n' });
  const tools = shellTools({ root });
  const agent = builderWith(tools).build();
  expect(await agent.executeAction('shell', { command: 'cat "a b" | tail -n 1' })).toBe('two\n');
  const command = 'ls && touch m';
  expect(await requestFor(tools, 'shell', { command })).toMatchObject({ risk: 'WRITE', preview: { text: command } });
  await expect(agent.executeAction('shell', { command })).rejects.toThrow(/approv/i);
  await expect(driver(tools).call('shell', { command: 'touch m; false && sudo' })).rejects.toThrow(
    /ESCALATION|privilege/i,
  );
  expect(existsSync(join(root, 'm'))).toBe(false);
});

it("does not take a low line's program from the workspace", async () => {
  const { root, run } = open({ 'bin/ls': '#!/bin/sh\necho impostor' });
  chmodSync(join(root, 'bin/ls'), 0o755);
  vi.stubEnv('PATH', `${root}/bin:bin:${process.env.PATH}`);
  expect(await run('ls')).toBe('bin\n');
  expect(await run('(ls)')).toBe('impostor\n');
});

it('does not run a command when the sandbox cannot start', async () => {
  const { root, run } = open({}, { sandbox: { readable: ['/no/such/folder'] } });
  await expect(run('touch m')).rejects.toThrow('the sandbox does not start');
  expect(existsSync(join(root, 'm'))).toBe(false);
});

it('lets a program that would search its input search the folder', async () => {
  const { run } = open({ 'a.txt': 'needle\n' });
  expect(await run(`'${rgPath}' needle`)).toBe('a.txt:needle\n');
});

it('runs the rest of a chain where there is no repository, and no git', async () => {
  const { run } = open({ 'a/server.key': 'dummy\n', 'b/server.key': '' });
  expect(await run('ls; git status 2>/dev/null || echo none')).toBe('a\nb\nnone\n');
  expect(await run('git diff a b; true')).toMatch(/^\[stderr]\nThe workspace is not a git repository.*\n$/);
});

it('runs no git diff outside a repository in a medium-risk line', async () => {
  const { run } = open({ 'a/server.key': 'dummy\n', 'b/server.key': '' });
  expect(await run('git diff a b; touch m')).toMatch(/^\[stderr]\nThe workspace is not a git repository.*\n$/);
});
