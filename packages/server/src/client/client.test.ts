import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { fileURLToPath } from 'node:url';
import { BehalfError } from '@behalf/core';
import { httpSchemas } from '@behalf/server';
import { BehalfClient } from '@behalf/server/client';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder } from '../../../../tests/support/folders.js';
import { puppet, range, serve, sqlite, textOf, until, write } from '../../test/harness.js';

/** A TCP relay whose connections a test can cut, or make deaf to the server. */
async function relay(port: () => number) {
  const pairs = new Set();
  const server = createServer((near) => {
    const far = connect(port(), '127.0.0.1');
    const pair = { near, far };
    pairs.add(pair);
    near.pipe(far).pipe(near);
    for (const end of [near, far])
      end.on('error', () => {}).on('close', () => pairs.delete(pair) && [near.destroy(), far.destroy()]);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    cut: () => [...pairs].map(({ near }) => near.destroy()),
    deafen: () => [...pairs].map(({ near, far }) => far.unpipe(near).resume()),
  };
}

function open(url: string, token, options = {}) {
  const client = new BehalfClient({ url, token, ...options });
  onTestFinished(() => client.close());
  const session = client.session('s');
  const events = [];
  session.onEvent((event) => events.push(event));
  return { client, session, events, seqs: () => events.flatMap(({ seq }) => seq ?? []) };
}

test('chats, approves and keeps the state of a session current', async () => {
  const { server } = await serve();
  const { session } = open(server.url, server.token);
  const { pending } = await session.chat(write('a.txt'));
  expect(session.state).toMatchObject({
    status: 'pending',
    title: expect.stringContaining('do '),
    pending: [{ toolName: 'file_write' }],
  });
  expect((await session.decide(pending[0].approvalId, { approve: true })).text).toBe('Finished.');
  expect(session.state).toMatchObject({ status: 'idle', pending: [] });
  const refusal = await session.decide(pending[0].approvalId, { approve: true }).catch((error) => error);
  expect(BehalfError.is(refusal, 'UNKNOWN_APPROVAL')).toBe(true);
  expect((await Promise.all([session.chat('a'), session.chat('b')])).map(({ text }) => text)).toEqual([
    'You said a',
    'You said b',
  ]);
  expect((await session.setAutonomy('MANUAL')).autonomy).toBe('MANUAL');
  await session.addAgent({ role: 'tester' });
  expect((await session.switchAgent('tester')).activeAgentId).toBe('tester');
  await session.chat(write('b.txt'));
  await session.cancel();
  expect((await session.removeAgent('tester')).agents).toHaveLength(1);
});

test('wraps the HTTP API, whose answers fit their schemas', async () => {
  const { server } = await serve(undefined, temporaryFolder({ 'a.md': 'The walrus sleeps.' }));
  const client = new BehalfClient({ url: server.url, token: server.token });
  onTestFinished(() => client.close());
  const { id } = httpSchemas.session.parse(await client.createSession({ id: 'a/b %2F?é' }));
  expect(httpSchemas.info.parse(await client.info()).model).toBe('test:obedient');
  expect(httpSchemas.indexReport.parse(await client.index(id, '.')).files).toBe(1);
  const [{ documentId }] = await client.search(id, 'walrus');
  expect(httpSchemas.source.parse(await client.source(id, documentId)).lines).toEqual(['The walrus sleeps.']);
  expect(httpSchemas.audit.parse(await client.audit(id)).chain).toEqual({ status: 'unchained' });
  await client.renameSession(id, 'Zoo');
  expect(httpSchemas.sessionList.parse({ sessions: await client.listSessions() }).sessions).toMatchObject([
    { id, title: 'Zoo' },
  ]);
  await client.deleteSession(id);
  await expect(client.getSession(id)).rejects.toMatchObject({ code: 'NOT_FOUND' });
  expect(client.status).toBe('idle');
});

test('misses and doubles nothing when the connection is cut again and again in mid-stream', async () => {
  const model = puppet();
  const { server } = await serve((builder) => builder.llmClientSupplier(model.supplier).store(sqlite()));
  const link = await relay(() => server.port);
  const { session, events, seqs } = open(link.url, server.token);
  const turn = session.chat('go');
  const reply = await model.next();
  for (const n of range(1, 5)) {
    reply.say(`${n}a `);
    await until(() => expect(textOf(events)).toContain(`${n}a `));
    link.cut();
    reply.say(`${n}b `);
  }
  reply.end();
  expect((await turn).text).toBe('1a 1b 2a 2b 3a 3b 4a 4b 5a 5b ');
  expect([textOf(events), seqs()]).toEqual([(await turn).text, range(1, 4)]);
});

test('notices a silent connection, and does not repeat a turn whose answer it never heard', async () => {
  const { server } = await serve();
  const link = await relay(() => server.port);
  const { session, events } = open(link.url, server.token, { heartbeatMs: 300 });
  await session.ready();
  link.deafen();
  expect((await session.chat('once')).text).toBe('You said once');
  await session.chat('twice');
  expect(events.flatMap(({ input }) => input ?? [])).toEqual(['once', 'twice']);
});

test('carries a waiting approval, and a verdict given meanwhile, across a restart', async () => {
  const { server } = await serve((builder) => builder.store(sqlite()));
  const { client, session, events } = open((await relay(() => server.port)).url, server.token);
  const { pending } = await session.chat(write('a.txt'));
  await server.stop();
  await until(() => expect(client.status).toBe('reconnecting'));
  const decided = session.decide(pending[0].approvalId, { approve: true });
  await server.start();
  expect((await decided).status).toBe('done');
  expect(events.filter(({ type }) => type === 'approval-required')).toHaveLength(1);
});

test('gives the past once to a session that is detached and opened again at once', async () => {
  const { server } = await serve();
  const { client, session } = open(server.url, server.token);
  await session.chat('hello');
  session.detach();
  client.session('s').detach();
  const events = [];
  client.session('s').onEvent((event) => events.push(event));
  await client.session('s').chat('again');
  expect(textOf(events)).toBe('You said helloYou said again');
});

test('gives up on a wrong token, and says why', async () => {
  const { client, session } = open((await serve()).server.url, 'wrong');
  await expect(session.chat('hello')).rejects.toMatchObject({ code: 'UNAUTHORIZED' });
  expect(client.status).toBe('refused');
});

test('asks for a new token when the old one lapses, and loses no turn', async () => {
  let valid = 'first';
  let issuing = true;
  const { server } = await serve((builder) =>
    builder.authenticate(({ headers }) => (headers.authorization === `Bearer ${valid}` ? { user: 'ann' } : undefined)),
  );
  const token = async () => {
    if (issuing) return valid;
    issuing = true;
    throw new Error('The issuer is away.');
  };
  const { client, session, seqs } = open(server.url, token);
  const { pending } = await session.chat(write('a.txt'));
  [valid, issuing] = ['second', false];
  expect((await session.decide(pending[0].approvalId, { approve: true })).text).toBe('Finished.');
  expect([seqs(), issuing, (await client.info()).user]).toEqual([range(1, session.seq), true, 'ann']);
});

test('attaches to far more sessions than its rate of frames allows, and to all of them again after a cut', async () => {
  const { server } = await serve((builder) => builder.limits({ framesPerSecond: 20 }));
  const link = await relay(() => server.port);
  const { client } = open(link.url, server.token);
  const sessions = range(1, 300).map((n) => client.session(`s${n}`));
  await Promise.all(sessions.map((session) => session.ready()));
  const attached = sessions.map((session) => new Promise((resolve) => session.onFrame(resolve)));
  link.cut();
  expect(await Promise.all(attached)).toMatchObject(sessions.map(() => ({ type: 'attached' })));
  expect((await sessions.at(-1).chat('back')).text).toBe('You said back');
});

test('rejects a frame that is too large or too deep, and an id that is not valid, and goes on', async () => {
  const { server } = await serve((builder) => builder.limits({ frameBytes: 10_000 }));
  const { client, session } = open(server.url, server.token);
  const metadata = JSON.parse(`${'{"a":'.repeat(40)}1${'}'.repeat(40)}`);
  for (const document of [{ text: 'x'.repeat(20_000) }, { text: 'x'.repeat(2_000_000) }, { text: 'x', metadata }])
    await expect(session.addDocument(document)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  await expect(client.session('two\nlines').ready()).rejects.toMatchObject({ code: 'INVALID_MESSAGE' });
  expect((await session.chat('hello')).status).toBe('done');
});

test('rejects what waits when its session is deleted', async () => {
  const model = puppet();
  const { server } = await serve((builder) => builder.llmClientSupplier(model.supplier).store(sqlite()));
  const { client, session } = open(server.url, server.token);
  const turn = session.chat('go');
  const reply = await model.next();
  await client.deleteSession('s');
  expect([(await turn).status, reply.signal.aborted]).toEqual(['interrupted', true]);
  await expect(session.chat('again')).rejects.toMatchObject({ code: 'NOT_FOUND' });
  expect(await client.listSessions()).toEqual([]);
});

test('bundles for a browser with nothing of Node, zod or core', async () => {
  const entry = fileURLToPath(new URL('../client.ts', import.meta.url));
  const { metafile } = await build({
    entryPoints: [entry],
    bundle: true,
    platform: 'browser',
    write: false,
    metafile: true,
  });
  expect(
    Object.keys(metafile.inputs).filter((path) => !/src\/(client|protocol\/handshake)|ws\/browser/.test(path)),
  ).toEqual([]);
});
