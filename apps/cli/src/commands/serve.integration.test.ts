import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { startOllama } from '../../../../tools/services/ollama.mjs';
import { startPostgres } from '../../../../tools/services/postgres.mjs';
import { REPOSITORY, User } from '../../test/command.js';
import { reading, userWithModel } from '../../test/model.js';
import { connect } from '../../test/socket.js';

let ollama: { url: string; stop(): Promise<void> };

beforeAll(async () => {
  ollama = await startOllama({
    reader: { call: { name: 'file_read', input: { path: 'LICENSE' } }, text: 'Read.' },
    writer: { call: { name: 'file_write', input: { path: 'note.txt', content: 'hello' } }, text: 'Written.' },
  });
});
afterAll(() => ollama.stop());

it('reads a file of this repository on a real Ollama, and has the conversation after a restart', async () => {
  const user = new User({ OLLAMA_HOST: ollama.url });
  const args = ['--workspace', REPOSITORY, '--model', 'ollama:reader'];
  const first = await user.serve(...args);
  const client = await connect(first);
  client.send('chat', { message: 'Which licence?' });
  expect(await client.next('tool-call-end')).toMatchObject({
    outcome: 'ok',
    result: expect.stringContaining('MIT License'),
  });
  expect(await client.next('run-end')).toMatchObject({ result: { status: 'done', text: 'Read.' } });
  await first.server.stop();

  const later = await connect(await user.serve(...args));
  later.send('attach', { afterSeq: 0 });
  expect(await later.next('run-start')).toMatchObject({ input: 'Which licence?' });
  expect(await later.next('run-end')).toMatchObject({ result: { text: 'Read.' } });
});

it('holds a write for approval, across a restart', async () => {
  const user = new User({ OLLAMA_HOST: ollama.url, BEHALF_MODEL: 'ollama:writer' });
  const first = await user.serve();
  const client = await connect(first);
  client.send('chat', { message: 'Write a note.' });
  const { approvalId } = await client.next('approval-required');
  expect(await client.next('run-end')).toMatchObject({ result: { status: 'pending' } });
  await first.server.stop();

  const later = await connect(await user.serve());
  expect(existsSync(join(user.workspace, 'note.txt'))).toBe(false);
  later.send('approval_response', { approvalId, approved: true });
  expect(await later.next('run-end')).toMatchObject({ result: { status: 'done', text: 'Written.' } });
  expect(user.read('note.txt')).toBe('hello');
  expect((await user.run('audit')).stdout).toMatch(/first +assistant +file_write +ok/);
});

it('finds a model of a running Ollama, and says which', async () => {
  const { stdout } = await new User({ OLLAMA_HOST: ollama.url }).run('serve', '--idle-timeout', '50ms');
  expect(stdout).toMatch(/Model +ollama:(reader|writer):latest \(found in Ollama\)/);
});

it('keeps sessions in PostgreSQL, and its password to itself', async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.close());
  const url = new URL(postgres.url);
  url.password ||= 'not-for-output';
  const user = await userWithModel([reading('a.txt'), 'Done.'], { BEHALF_STORE: url.href });
  user.write('a.txt', 'a');
  await user.run('run', 'Read it');
  const outputs = await Promise.all([
    user.run('audit', 'verify'),
    user.run('doctor'),
    user.run('serve', '--idle-timeout', '50ms'),
  ]);
  expect(outputs[0].stdout).toContain('1 session checked, none at fault');
  expect(outputs[2].stdout).toContain(`postgres://${url.host}`);
  for (const { stdout, stderr } of outputs) expect(stdout + stderr).not.toContain(url.password);
});
