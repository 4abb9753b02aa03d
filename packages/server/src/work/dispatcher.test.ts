import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { AgentServer, nameOf } from '@behalf/server';
import { expect, onTestFinished, test, vi } from 'vitest';
import { temporaryFolder } from '../../../../tests/support/folders.js';
import { http, obedient, puppet, range, serve, sqlite, until, write } from '../../test/harness.js';

const copy = (value) => JSON.parse(JSON.stringify(value));

/** Two servers and a worker with no listener, which share only a store and messages of JSON. */
async function apart(supplier, lose = (_notice) => false) {
  const [store, workspace] = [sqlite(), temporaryFolder()];
  const subscribers = new Set();
  const publish = (session, notice) => {
    for (const { name, listener } of subscribers) if (name === nameOf(session) && !lose(notice)) listener(copy(notice));
  };
  const worker = await AgentServer.builder()
    .llmClientSupplier(supplier)
    .store(store)
    .workspace(workspace)
    .openExecutor(publish);
  onTestFinished(() => worker.stop());
  const submitted = [];
  const dispatcher = {
    start: async () => {},
    stop: async () => {},
    publish,
    submit: async (session, command) => {
      submitted.push([session, command]);
      void worker.execute(copy(session), copy(command));
    },
    subscribe: async (session, listener) => {
      const subscriber = { name: nameOf(session), listener };
      subscribers.add(subscriber);
      return () => subscribers.delete(subscriber);
    },
    ready: async () => {},
    metrics: async () => [{ name: 'behalf_queue_depth', help: 'Jobs', value: 3 }],
  };
  const node = () => serve((builder) => builder.store(store).dispatcher(dispatcher), workspace);
  const resync = () => [...subscribers].map(({ listener }) => listener({ type: 'resync' }));
  return { a: await node(), b: await node(), worker, workspace, dispatcher, submitted, resync };
}

test('a turn that is sent to one server can be watched and cancelled through another', async () => {
  const model = puppet();
  const { a, b } = await apart(model.supplier);
  const [sender, watcher] = [await a.connect(), await b.connect()];
  sender.send('chat', { message: 'go' });
  (await model.next()).say('So far');
  expect((await watcher.ask('attach', {}, 'text-delta')).text).toBe('So far');
  watcher.send('cancel');
  expect((await sender.next('run-end')).result.status).toBe('interrupted');
  expect(sender.text()).toBe('So far');
});

test('commands that are delivered again change nothing and alarm nobody', async () => {
  const { a, b, worker, workspace, submitted } = await apart(obedient);
  const { pending } = await (await a.connect()).chat(write('a.txt'));
  const client = await b.connect();
  await client.decide(pending[0].approvalId, true);
  const frames = client.frames.length;
  for (const [session, command] of submitted) await worker.execute(session, { ...command, redelivered: true });
  await client.ask('ping', {}, 'pong');
  expect([client.frames.length - 1, existsSync(join(workspace, 'a.txt'))]).toEqual([frames, true]);
  expect(await worker.metrics()).toContain('behalf_tool_calls_total{outcome="ok"} 1');
});

test.each([2, 3, 5])(
  'every event and all text arrive once and in order when one notice in %i is lost',
  async (period) => {
    let count = 0;
    const { a, resync } = await apart(obedient, () => ++count % period === 0);
    const client = await a.connect();
    await client.ask('attach', {}, 'attached');
    for (const n of range(1, 6)) client.send('chat', { message: `turn ${n};` });
    await until(async () => expect((await a.api('GET', '/api/sessions/s')).json.seq).toBe(24));
    resync();
    await until(() => expect(client.seqs()).toEqual(range(1, 24)));
    expect(client.text()).toBe(
      range(1, 6)
        .map((n) => `You said turn ${n};`)
        .join(''),
    );
  },
);

test('each command is answered once after an outage that swallowed the answers', async () => {
  let away = true;
  const { a, worker, submitted, resync } = await apart(obedient, () => away);
  const client = await a.connect();
  client.send('chat', { message: 'taken', ref: 'taken' });
  client.send('approval_response', { approvalId: 'none', approved: true, ref: 'refused' });
  await until(() => expect([submitted.length, worker.running]).toEqual([2, 0]));
  away = false;
  resync();
  await client.next('error');
  resync();
  await client.chat('after');
  expect(client.frames.filter(({ ref }) => ref)).toMatchObject([
    { ref: 'taken', type: 'ack' },
    { ref: 'refused', code: 'UNKNOWN_APPROVAL' },
  ]);
  expect(client.text()).toBe('You said takenYou said after');
});

test('a watcher learns of a deletion that it did not hear of', async () => {
  const { a, b, resync } = await apart(obedient, ({ type }) => type === 'frame');
  const client = await a.connect();
  await client.chat('hello');
  await b.api('DELETE', '/api/sessions/s');
  resync();
  expect(await client.next('session_deleted')).toMatchObject({ sessionId: 's' });
});

test('an attached watcher is told of the settings that changed unheard, and of no others', async () => {
  const { a, b, resync } = await apart(obedient, ({ type }) => type === 'frame');
  const [watcher, other] = [await a.connect(), await b.connect()];
  await watcher.ask('attach', {}, 'attached');
  await watcher.ask('agent_add', { role: 'tester', ref: 'own' }, 'agents');
  await other.ask('set_autonomy', { level: 'MANUAL' }, 'autonomy_changed');
  await other.ask('document_add', { id: 'memo', text: 'Walrus' }, 'documents');
  await b.api('PATCH', '/api/sessions/s', { title: 'Zoo' });
  resync();
  await watcher.next('session_changed');
  expect(watcher.frames.slice(2)).toMatchObject([
    { type: 'autonomy_changed', level: 'MANUAL' },
    { type: 'documents', documents: [{ id: 'memo' }] },
    { type: 'session_changed', title: 'Zoo' },
  ]);
});

test('a server reads each entry of a session once, and notices when another server has begun it anew', async () => {
  const { a, b, worker } = await apart(obedient);
  const sender = await b.connect();
  for (const n of range(1, 5)) await sender.chat(`turn ${n}`);
  const read = vi.spyOn(worker.journal, 'read');
  const entriesRead = () => read.mock.settledResults.map(({ value }) => value.entries.length);
  expect((await a.api('GET', '/api/sessions/s')).json.seq).toBe(20);
  await sender.chat('turn 6');
  const watcher = await a.connect();
  await watcher.ask('attach', { afterSeq: 16 }, 'attached');
  expect([watcher.seqs(), watcher.text()]).toEqual([range(17, 24), 'You said turn 5You said turn 6']);
  expect(entriesRead()).toEqual([expect.any(Number), expect.toSatisfy((count) => count < entriesRead()[0] / 3)]);

  await b.api('DELETE', '/api/sessions/s');
  for (const n of range(1, 7)) await sender.chat(`again ${n}`);
  const later = await a.connect();
  await later.ask('attach', {}, 'attached');
  expect(later.events().flatMap(({ input }) => input ?? [])).toEqual(range(1, 7).map((n) => `again ${n}`));
});

test('an AG-UI run goes on when its command is delivered again', async () => {
  const model = puppet();
  const { a, submitted, dispatcher } = await apart(model.supplier);
  const messages = [{ role: 'user', content: 'go' }];
  const answer = a.api('POST', '/api/agui', { threadId: 's', runId: 'r', messages });
  const reply = await model.next();
  // What the worker that takes over from a dead one says of the same command.
  const [[session, { ticket }]] = submitted;
  dispatcher.publish(session, { type: 'answer', ticket, frames: [{ type: 'ack', repeat: true }] });
  reply.say('Done');
  reply.end();
  expect((await answer).text.trim().split('\n').at(-1)).toContain('RUN_FINISHED');
});

test('events that come while a socket subscribes do not get ahead of its catching up', async () => {
  const { a, b, dispatcher } = await apart(obedient);
  const sender = await a.connect();
  await sender.chat('first');
  const { subscribe } = dispatcher;
  dispatcher.subscribe = async (...given) => {
    const stop = await subscribe(...given);
    await sender.chat('second');
    return stop;
  };
  const watcher = await b.connect();
  await watcher.ask('attach', {}, 'attached');
  expect(watcher.seqs()).toEqual(range(1, 8));
});

test("readiness and metrics include the dispatcher's", async () => {
  const { a, dispatcher } = await apart(obedient);
  expect((await a.api('GET', '/metrics')).text).toContain('behalf_queue_depth 3');
  dispatcher.ready = () => Promise.reject(new Error('redis://:password@queue'));
  expect(await http(a.server, 'GET', '/health/ready')).toMatchObject({
    status: 503,
    text: expect.not.stringContaining('password'),
  });
});
