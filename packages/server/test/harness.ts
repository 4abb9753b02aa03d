import { once } from 'node:events';
import { request } from 'node:http';
import { join } from 'node:path';
import { registry, setLogger } from '@behalf/core';
import { scriptedModel } from '@behalf/core/testing';
import { plugin as rag } from '@behalf/rag';
import { AgentServer, type AgentServerBuilder, serverFrame } from '@behalf/server';
import { SqliteStore } from '@behalf/sqlite';
import { beforeEach, onTestFinished, vi } from 'vitest';
import WebSocket from 'ws';
import { temporaryFolder } from '../../../tests/support/folders.js';

beforeEach(() => {
  registry.reset().setRoot(false).use(rag);
  setLogger(() => {});
});

export const until = (check) => vi.waitFor(check, { timeout: 20_000, interval: 5 });

export function sqlite(file = join(temporaryFolder(), 'sessions.db')) {
  const store = new SqliteStore(file);
  onTestFinished(() => store.close());
  return store;
}

/** A message that has `obedient` make these calls in one step. */
export const calls = (...list: [string, object][]) => `do ${JSON.stringify(list)}`;
export const write = (path: string, content = 'hello') => calls(['file_write', { path, content }]);

/** Makes the calls that a message spells out, and echoes any other message. */
export const obedient = () =>
  scriptedModel(
    ({ messages }) => {
      if (messages.at(-1).role === 'tool') return 'Finished.';
      const said = messages.findLast(({ role, content }) => role === 'user' && !`${content}`.startsWith('Passages'));
      const text = `${said.content}`;
      if (!text.startsWith('do ')) return `You said ${text}`;
      return {
        toolCalls: JSON.parse(text.slice(3)).map(([name, input]) => ({ name, input, id: crypto.randomUUID() })),
      };
    },
    { id: 'test:obedient', price: { inputPerMTok: 1, outputPerMTok: 1 } },
  );

/** A model whose replies a test streams piece by piece. */
export function puppet() {
  const waiting = [];
  const model = {
    generate: (_, { onDelta, signal }) =>
      new Promise((resolve, reject) => {
        let text = '';
        waiting.push({
          signal,
          fail: reject,
          say(more: string) {
            text += more;
            onDelta({ type: 'text-delta', text: more });
          },
          end: () => resolve({ content: [{ type: 'text', text }], finish: 'stop' }),
        });
      }),
  };
  const next = async () => {
    await until(() => waiting[0].say);
    return waiting.shift();
  };
  return { supplier: () => model, next };
}

/** A plain WebSocket client that keeps every frame, and checks each against the published schema. */
export async function connect(server, headers: object = { authorization: `Bearer ${server.token}` }, options = {}) {
  const socket = new WebSocket(`${server.url.replace('http', 'ws')}/chat`, { headers, ...options });
  const frames = [];
  let read = 0;
  socket.on('message', (data) => frames.push(JSON.parse(`${data}`)));
  const closed = new Promise<number>((resolve) => socket.on('close', resolve));
  await once(socket, 'open');
  socket.on('error', () => {});
  onTestFinished(() => {
    socket.terminate();
    for (const frame of frames) serverFrame.parse(frame);
  });
  const send = (type: string, fields = {}) => socket.send(JSON.stringify({ v: 1, type, sessionId: 's', ...fields }));
  const events = () => frames.filter(({ type }) => type === 'event').map(({ event }) => event);
  /** The next unread frame of a type, or the next event of one. */
  const next = (type: string) =>
    until(() => {
      const index = frames.findIndex((frame, at) => at >= read && (frame.event ?? frame).type === type);
      if (index < 0) throw new Error(`No ${type} in ${JSON.stringify(frames.slice(read)).slice(0, 2000)}`);
      read = index + 1;
      return frames[index].event ?? frames[index];
    });
  const ask = (type: string, fields: object, answer: string) => {
    send(type, fields);
    return next(answer);
  };
  return {
    socket,
    frames,
    closed,
    send,
    next,
    ask,
    events,
    chat: async (message: string, fields = {}) => (await ask('chat', { message, ...fields }, 'run-end')).result,
    decide: async (approvalId: string, approved: boolean, fields = {}) =>
      (await ask('approval_response', { approvalId, approved, ...fields }, 'run-end')).result,
    text: () => textOf(events()),
    seqs: () => frames.flatMap(({ seq }) => seq ?? []),
  };
}

export const textOf = (events) => events.flatMap(({ type, text }) => (type === 'text-delta' ? text : [])).join('');
export const range = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, index) => from + index);

/** An HTTP request with exactly these headers. */
export function http(server, method: string, path: string, { body = undefined, headers = {} } = {}) {
  return new Promise((resolve, reject) => {
    const sent = request({ host: '127.0.0.1', port: server.port, path, method, headers, agent: false });
    sent.on('error', reject).on('upgrade', (response, socket) => {
      socket.destroy();
      resolve({ status: response.statusCode, headers: response.headers });
    });
    sent.on('response', async (response) => {
      const bytes = Buffer.concat(await response.toArray());
      const json = response.headers['content-type']?.includes('json') ? JSON.parse(`${bytes}`) : undefined;
      resolve({ status: response.statusCode, headers: response.headers, bytes, text: `${bytes}`, json });
    });
    sent.end(typeof body === 'object' ? JSON.stringify(body) : body);
  });
}

/** A started server on a free port, with the obedient model and a workspace of its own unless `configure` says otherwise. */
export async function serve(configure = (builder: AgentServerBuilder) => builder, workspace = temporaryFolder()) {
  const logs = [];
  const builder = AgentServer.builder()
    .llmClientSupplier(obedient)
    .port(0)
    .workspace(workspace)
    .logger((record) => logs.push(record));
  const server = configure(builder).build();
  onTestFinished(() => server.stop());
  await server.start();
  const api = (method: string, path: string, body?: object | string, token = server.token) =>
    http(server, method, path, { body, headers: { authorization: `Bearer ${token}` } });
  return { server, workspace, logs, api, connect: () => connect(server) };
}
