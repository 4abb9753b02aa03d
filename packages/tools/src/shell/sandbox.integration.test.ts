import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type SandboxOptions, shellTools } from '@behalf/tools';
import { expect, it } from 'vitest';
import { put } from '../../../../tests/support/folders.js';
import { serve } from '../../test/site.js';
import { driver, read, repository, workspace } from '../../test/workspace.js';

function sandboxed(root: string, sandbox: true | SandboxOptions = true) {
  const { call } = driver(shellTools({ root, sandbox }));
  return (command: string, timeoutMs?: number) => call('shell', { command, timeoutMs });
}

it('lets a command work in the root, and neither see nor change what is beside it', async () => {
  const root = workspace({ '../beside/a.txt': 'outside' });
  const run = sandboxed(root);
  await run(`node -e "fs.writeFileSync('made.txt', 'inside')"; touch ../m || true`);
  expect(read(root, 'made.txt')).toBe('inside');
  expect(existsSync(join(root, '../m'))).toBe(false);
  await expect(run('cat ../beside/a.txt')).rejects.toThrow('No such file');
  expect(await run(`test -e /proc/${process.pid}/environ || echo hidden`)).toBe('hidden\n');

  const reading = sandboxed(root, { readable: [join(root, '../beside')] });
  expect(await reading('cat ../beside/a.txt')).toBe('outside');
  await expect(reading('touch ../beside/m')).rejects.toThrow('Read-only');
});

it('has a network only when given one', async () => {
  const site = await serve((_, response) => response.end('reached'));
  const command = `node -e "fetch('${site.url}').then((r) => r.text(), () => 'no network').then(console.log)"`;
  expect(await sandboxed(workspace())(command)).toBe('no network\n');
  expect(await sandboxed(workspace(), { network: true })(command)).toBe('reached\n');
});

it('reads a repository but cannot plant a hook in it', async () => {
  const root = repository({ a: '1' });
  put(root, { a: '2' });
  const run = sandboxed(root);
  expect(await run('git status --short')).toBe(' M a\n');
  expect(await run('echo 3 > a && git diff')).toContain('+3');
  await expect(run('touch .git/hooks/pre-commit')).rejects.toThrow('Read-only');
});

it('ends even a child that left the process group', async () => {
  const root = workspace();
  const holder = "setsid flock lock sh -c 'touch held; sleep 60' & until [ -e held ]; do sleep 0.05; done";
  await sandboxed(root)(holder);
  expect(await sandboxed(root)('flock -w 20 lock echo free')).toBe('free\n');
});
