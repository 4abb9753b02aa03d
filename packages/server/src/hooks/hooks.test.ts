import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { temporaryFolder } from '../../../../tests/support/folders.js';
import { calls, serve, write } from '../../test/harness.js';

const withHooks = async (yaml: string) => {
  const home = temporaryFolder({ 'hooks.yaml': yaml });
  const served = await serve((builder) => builder.hooks(join(home, 'hooks.yaml')));
  return { ...served, home, client: await served.connect() };
};

test('each event fires once for the tools that match, also around a pause', async () => {
  const events = ['PRE_TOOL_USE', 'POST_TOOL_USE', 'ON_START', 'ON_STOP', 'ON_ERROR'];
  const lines = events.map((event) => `  - { event: ${event}, log: seen }`);
  const { client, logs } = await withHooks(
    ['hooks:', ...lines, '  - { event: PRE_TOOL_USE, tool: "git_*", log: git }'].join('\n'),
  );
  await client.decide((await client.chat(write('a.txt'))).pending[0].approvalId, true);
  await client.chat(calls(['file_read', { path: 'missing.txt' }]));
  expect(logs.filter(({ event }) => event === 'hook').map(({ on, tool }) => `${on} ${tool ?? ''}`.trim())).toEqual([
    ...['ON_START', 'PRE_TOOL_USE file_write', 'POST_TOOL_USE file_write', 'ON_STOP'],
    ...['ON_START', 'PRE_TOOL_USE file_read', 'POST_TOOL_USE file_read', 'ON_ERROR file_read', 'ON_STOP'],
  ]);
});

test.each([
  ['fails', 'command: "echo no writes today >&2; exit 1"', 'no writes today'],
  ['hangs', 'command: sleep 30, timeout: 50ms', 'did not finish'],
  ['is missing', 'command: ./missing.sh', 'missing.sh'],
])('a command before a call that %s denies it', async (_, keys, reason) => {
  const { client, workspace } = await withHooks(`hooks:\n  - { event: PRE_TOOL_USE, tool: file_write, ${keys} }`);
  await client.ask('set_autonomy', { level: 'FULL_AUTO' }, 'autonomy_changed');
  const ended = await client.ask('chat', { message: write('a.txt') }, 'tool-call-end');
  expect(ended).toMatchObject({ outcome: 'denied', result: expect.stringContaining(reason) });
  expect(existsSync(join(workspace, 'a.txt'))).toBe(false);
});

test("a command gets values as data, and of the server's variables only those that it names", async () => {
  vi.stubEnv('PROVIDER_KEY', 'hidden').stubEnv('WEBHOOK', 'named');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { client, home, workspace } = await withHooks(
    'hooks:\n  - event: POST_TOOL_USE\n    env: [WEBHOOK]\n    command: cat > told.json; env > told.env; exit 3',
  );
  const path = '$(touch planted)`touch planted`"; touch planted';
  await client.chat(calls(['file_read', { path }]));
  expect(JSON.parse(readFileSync(join(home, 'told.json'), 'utf8'))).toMatchObject({
    tool: 'file_read',
    input: { path },
    outcome: 'failed',
    workspace,
  });
  const variables = readFileSync(join(home, 'told.env'), 'utf8');
  expect(variables.split('\n')).toEqual(
    expect.arrayContaining([
      'WEBHOOK=named',
      'BEHALF_HOOK_SESSION_ID=s',
      `BEHALF_HOOK_INPUT=${JSON.stringify({ path })}`,
    ]),
  );
  expect([variables.includes('hidden'), existsSync(join(home, 'planted'))]).toEqual([false, false]);
});

test('a file is read as people save it, and a fault in it stops the start with its line', async () => {
  const { client, logs } = await withHooks(
    '\ufeffhooks:\r\n\r\n  - event: pre-tool-use\r\n    tool: FILE_*\r\n    log: seen\r\n',
  );
  await client.chat(write('a.txt'));
  expect(logs.filter(({ event }) => event === 'hook')).toHaveLength(1);
  await expect(withHooks('hooks:\n  - event: PRE_TOOL_USE\n    comand: exit 1')).rejects.toThrow(
    /hooks.yaml:3.*comand/,
  );
  await expect(withHooks('hooks:\n  - { event: PRE_TOOL_USE, tool: "a|b", log: x }')).rejects.toThrow(/one tool name/);
});

test('a hooks file in the workspace is not picked up', async () => {
  const { connect } = await serve(
    undefined,
    temporaryFolder({ 'hooks.yaml': 'hooks:\n  - { event: PRE_TOOL_USE, command: exit 1 }' }),
  );
  expect((await (await connect()).chat(calls(['file_list', {}]))).receipt).toMatchObject([{ outcome: 'ok' }]);
});
