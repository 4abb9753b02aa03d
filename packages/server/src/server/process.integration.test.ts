import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder } from '../../../../tests/support/folders.js';
import { connect, range, until } from '../../test/harness.js';

async function launch(...args: string[]) {
  const child = spawn(process.execPath, [fileURLToPath(new URL('../../test/process.mjs', import.meta.url)), ...args]);
  onTestFinished(() => void child.kill('SIGKILL'));
  const exited = once(child, 'exit');
  const [line] = await once(child.stdout, 'data');
  return { child, exited, ...JSON.parse(line) };
}

test('a turn that SIGKILL cut short ends by itself after the next start, and its call is not repeated', async () => {
  const workspace = temporaryFolder();
  const charges = () => readFileSync(join(workspace, 'charges'), 'utf8');
  const first = await launch(workspace, 'hang');
  const before = await connect(first);
  before.send('chat', { message: 'Charge it' });
  await until(() => expect(charges()).toBe('x'));
  first.child.kill('SIGKILL');
  await before.closed;

  const second = await launch(workspace);
  await until(async () => {
    const answer = await fetch(`${second.url}/api/sessions`, { headers: { authorization: `Bearer ${second.token}` } });
    expect((await answer.json()).sessions).toMatchObject([{ status: 'idle' }]);
  });
  const after = await connect(second);
  const { result } = await after.ask('attach', { afterSeq: before.seqs().at(-1) }, 'run-end');
  expect(result).toMatchObject({ status: 'done', text: 'Checked.', receipt: [{ name: 'charge', outcome: 'unknown' }] });
  expect([...before.seqs(), ...after.seqs()]).toEqual(range(1, after.seqs().at(-1)));
  expect(charges()).toBe('x');
});

test('a turn that kills the process each time is given up as an error, and one that died with it is not', async () => {
  const workspace = temporaryFolder();
  const first = await launch(workspace, 'fatal');
  const before = await connect(first);
  await before.ask('chat', { message: 'Hello', sessionId: 'bystander' }, 'step-start');
  before.send('chat', { message: 'Crash' });
  await first.exited;
  for (const mode of ['fatal', 'fatal-patient', 'fatal-patient']) await (await launch(workspace, mode)).exited;

  const last = await launch(workspace, 'fatal-patient');
  const endOf = async (sessionId: string) =>
    (await (await connect(last)).ask('attach', { sessionId }, 'run-end')).result;
  expect(await endOf('s')).toMatchObject({ status: 'error', error: { code: 'TURN_CRASHED' } });
  expect(await endOf('bystander')).toMatchObject({ status: 'done', text: 'Unharmed.' });
});

test.each(['SIGINT', 'SIGTERM'])(
  '%s ends running work, closes the sockets and lets the process exit',
  async (signal) => {
    const server = await launch(temporaryFolder(), 'hang');
    const client = await connect(server);
    await client.ask('chat', { message: 'Charge it' }, 'tool-call-start');
    server.child.kill(signal);
    expect(await client.closed).toBe(1001);
    expect(client.events().at(-1).result.status).toBe('interrupted');
    expect(await server.exited).toEqual([0, null]);
  },
);
