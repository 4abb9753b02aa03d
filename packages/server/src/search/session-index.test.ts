import { execSync } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { registry } from '@behalf/core';
import { HybridIndex } from '@behalf/rag';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../../../tests/support/folders.js';
import { calls, obedient, range, serve, sqlite, until, write } from '../../test/harness.js';

const FILES = { 'docs/refunds.md': '# Refunds\r\n\r\nA refund takes five days.\r\n', '.env': 'REFUND_KEY=hunter2' };

const found = async (api, q: string, id = 's') =>
  (await api('GET', `/api/search?sessionId=${id}&q=${q}`)).json.results.map(
    ({ path, documentId }) => path ?? documentId,
  );

test('a folder is indexed with progress, searched on every turn, and its lines can be read', async () => {
  const model = obedient();
  const { api, connect, workspace } = await serve(
    (builder) => builder.llmClientSupplier(() => model),
    temporaryFolder(FILES),
  );
  const client = await connect();
  await client.ask('attach', {}, 'attached');
  const { json } = await api('POST', '/api/index', { sessionId: 's', path: workspace });
  expect(json).toMatchObject({ files: 1, chunks: 1, skipped: [{ path: '.env' }] });
  await until(() =>
    expect(client.frames.findLast(({ type }) => type === 'index_progress')).toMatchObject({ folder: workspace }),
  );
  expect((await client.next('session_changed')).folders).toEqual([workspace]);
  await client.chat('how long does a refund take');
  expect(JSON.stringify(model.requests[0].messages)).toContain('five days');
  const [{ documentId }] = client.events().find(({ type }) => type === 'knowledge').passages;
  const source = (id: string) => api('GET', `/api/sessions/s/source?documentId=${encodeURIComponent(id)}&from=3&to=9`);
  expect((await source(documentId)).json).toMatchObject({ from: 3, total: 3, lines: ['A refund takes five days.'] });

  await api('POST', '/api/index', { sessionId: 's', path: '.env' });
  expect((await source(join(workspace, '.env'))).status).toBe(404);
  rmSync(documentId);
  symlinkSync(join(workspace, '.env'), documentId);
  expect((await source(documentId)).status).toBe(404);
});

test('a turn reads the top five of folders and documents together, each passage once', async () => {
  const { api, connect } = await serve(undefined, temporaryFolder(FILES));
  const client = await connect();
  for (const path of ['.', 'docs']) await api('POST', '/api/index', { sessionId: 's', path });
  await client.ask('document_add', { id: 'note', text: 'A refund needs a receipt.' }, 'documents');
  expect(await found(api, 'refund')).toHaveLength(2);
  for (const n of range(1, 6)) await client.ask('document_add', { text: `Refund rule ${n}` }, 'documents');
  expect((await client.ask('chat', { message: 'refund' }, 'knowledge')).passages).toHaveLength(5);
});

test('sessions share the index of a folder, never their documents, and it goes with the last of them', async () => {
  let made = 0;
  class Counted extends HybridIndex {
    #scanned = false;
    override indexDirectory(path, options) {
      if (!this.#scanned) made++;
      this.#scanned = true;
      return super.indexDirectory(path, options);
    }
  }
  registry
    .reset()
    .setRoot(false)
    .use({ name: 'counted', spi: 1, provides: { retriever: { counted: { createIndex: () => new Counted() } } } });
  const { api, connect } = await serve(undefined, temporaryFolder(FILES));
  const index = (sessionId: string) => api('POST', '/api/index', { sessionId, path: '.' });
  await Promise.all([index('s'), index('t')]);
  await (await connect()).ask('document_add', { id: 'mine', text: 'The walrus password' }, 'documents');
  expect([await found(api, 'walrus'), await found(api, 'walrus', 't')]).toEqual([['mine'], []]);
  await api('DELETE', '/api/sessions/s');
  expect([await found(api, 'refund', 't'), made]).toEqual([['docs/refunds.md'], 1]);
  await api('DELETE', '/api/sessions/t');
  await index('u');
  expect(made).toBe(2);
});

test('what the agent writes, edits or removes is searched at once', async () => {
  const workspace = temporaryFolder(FILES);
  const { api, connect } = await serve((builder) => builder.indexFolders(workspace).autonomy('FULL_AUTO'), workspace);
  expect((await api('GET', '/api/search?q=refund')).json.results).toHaveLength(1);
  const client = await connect();
  await client.chat(write('zoo.md', 'The walrus sleeps.'));
  expect(await found(api, 'walrus')).toEqual(['zoo.md']);
  await client.chat(calls(['file_edit', { path: 'zoo.md', oldText: 'walrus', newText: 'pelican' }]));
  expect([await found(api, 'walrus'), await found(api, 'pelican')]).toEqual([[], ['zoo.md']]);
  await client.chat(calls(['shell', { command: 'rm zoo.md' }]));
  expect(await found(api, 'pelican')).toEqual([]);
});

test("a session's data is back after a restart, and nothing of it is left after a delete", async () => {
  const store = sqlite();
  const before = await serve((builder) => builder.store(store), temporaryFolder(FILES));
  const client = await before.connect();
  await client.chat(`  Where is\nmy ${'very '.repeat(30)}late order?`);
  await client.ask('document_add', { id: 'note', text: 'An otter', metadata: { by: 'me' } }, 'documents');
  await client.ask('document_add', { id: 'note', text: 'A walrus', metadata: { by: 'you' } }, 'documents');
  await client.ask('agent_add', { role: 'tester' }, 'agents');
  await client.ask('agent_switch', { agentId: 'tester' }, 'agents');
  await client.ask('set_autonomy', { level: 'MANUAL' }, 'autonomy_changed');
  await before.api('POST', '/api/index', { sessionId: 's', path: 'docs' });
  await before.server.stop();

  const { api, connect } = await serve((builder) => builder.store(store), before.workspace);
  expect((await api('GET', '/api/sessions/s')).json).toMatchObject({
    title: expect.stringMatching(/^Where is my (very )+very…$/),
    autonomy: 'MANUAL',
    activeAgentId: 'tester',
    documents: [{ id: 'note', characters: 8, metadata: { by: 'you' } }],
  });
  expect([await found(api, 'walrus'), await found(api, 'otter'), await found(api, 'refund')]).toEqual([
    ['note'],
    [],
    ['refunds.md'],
  ]);
  await api('PATCH', '/api/sessions/s', { title: 'Orders' });
  expect((await api('GET', '/api/sessions')).json.sessions).toMatchObject([
    { id: 's', title: 'Orders', status: 'idle' },
  ]);

  const watcher = await connect();
  await watcher.chat(write('a.txt'));
  await api('DELETE', '/api/sessions/s');
  await watcher.next('session_deleted');
  expect((await store.journal.ledger.list('')).map(({ key }) => key)).toEqual(['server/identity']);
  expect(await store.sessions()).toEqual([]);
  expect((await watcher.ask('chat', { message: 'walrus refund' }, 'run-start')).seq).toBe(1);
  expect(await found(api, 'walrus+refund')).toEqual([]);
});

test("no word of a deleted session's title or documents is left in a SQLite file or its log", async () => {
  const data = temporaryFolder();
  const { api, connect } = await serve((builder) => builder.store(sqlite(join(data, 'sessions.db'))));
  const client = await connect();
  await client.chat('About the pelican');
  await client.ask('document_add', { text: 'A walrus' }, 'documents');
  const onDisk = () => execSync('cat sessions.db*', { cwd: data, encoding: 'latin1', maxBuffer: 2 ** 26 });
  expect(onDisk()).toMatch(/walrus/);
  await api('DELETE', '/api/sessions/s');
  expect(/walrus|pelican/.exec(onDisk())?.[0]).toBeUndefined();
});

test('documents can be removed, and the limits on documents and files are stated', async () => {
  const store = sqlite();
  const { api, connect } = await serve(
    (builder) => builder.store(store).limits({ documents: 1, indexedFiles: 1 }),
    temporaryFolder({ 'a.md': 'a', 'b.md': 'b' }),
  );
  const client = await connect();
  await client.ask('document_add', { id: 'one', text: 'A walrus' }, 'documents');
  expect((await client.ask('document_add', { text: 'An otter' }, 'error')).code).toBe('LIMIT_EXCEEDED');
  expect(await found(api, 'walrus')).toEqual(['one']);
  expect((await client.ask('document_remove', { id: 'one' }, 'documents')).documents).toEqual([]);
  expect((await client.ask('document_remove', { id: 'one' }, 'error')).code).toBe('NOT_FOUND');
  expect(await found(api, 'walrus')).toEqual([]);
  await until(async () => expect(JSON.stringify(await store.journal.ledger.list(''))).not.toMatch(/otter|walrus/));
  expect((await api('POST', '/api/index', { sessionId: 's', path: '.' })).json.code).toBe('LIMIT_EXCEEDED');
  expect((await api('GET', '/api/sessions/s')).json.folders).toEqual([]);
});

test('without a retriever the server runs, and says that search is off', async () => {
  registry.reset().setRoot(false);
  const { api, connect } = await serve();
  const client = await connect();
  expect((await client.chat('hello')).status).toBe('done');
  expect((await api('GET', '/api/info')).json.search).toBe(false);
  expect((await client.ask('document_add', { text: 'x' }, 'error')).message).toContain('@behalf/rag');
  for (const answer of [
    api('GET', '/api/search?sessionId=s&q=x'),
    api('POST', '/api/index', { sessionId: 's', path: '.' }),
  ])
    expect(await answer).toMatchObject({ status: 501, json: { code: 'SEARCH_OFF' } });
});
