import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { InMemoryStore } from '@behalf/core';
import { afterEach, expect, test, vi } from 'vitest';
import { base, call, never, scripted, seen, spy } from '../../test/agents.js';

afterEach(() => vi.useRealTimers());

test.each([
  [['start', 'stop'], 'stopped'],
  [['stop', 'start', 'stop'], 'stopped'],
  [['start', 'stop', 'start'], 'healthy'],
])('of %j, called without waiting, the last holds', async (calls, health) => {
  const agent = base().build();
  await Promise.all(calls.map((name) => agent[name]()));
  expect(agent.getHealthState()).toBe(health);
});

test('a toolset that opens after a stop in mid-start is closed', async () => {
  const log = [];
  let connect;
  const toolset = {
    async tools() {
      await new Promise((resolve) => (connect = resolve));
      log.push('open');
      return [];
    },
    close: () => void log.push('close'),
  };
  const agent = base().tools(toolset).build();
  const started = agent.start();
  await expect.poll(() => connect).toBeDefined();
  await agent.stop();
  connect();
  await started;
  expect(log.at(-1)).toBe('close');
});

test('an agent whose toolset fails to close says so, and can start again', async () => {
  const agent = base()
    .tools({ tools: () => [], close: () => Promise.reject(new Error('stuck')) })
    .build();
  await expect(agent.stop()).rejects.toMatchObject({ code: 'STOP_FAILED', message: 'stuck' });
  await agent.start();
  expect(agent.getHealthState()).toBe('healthy');
});

test('an agent whose store fails is degraded', async () => {
  const store = new InMemoryStore();
  store.journal.append = () => Promise.reject(new Error('disk full'));
  const agent = scripted(['ok']).builder.memoryStore(store).build();
  await agent.run('hi');
  expect(agent.getHealthState()).toBe('degraded');
});

test('an abort does not wait for a sink that hangs', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const run = scripted([call('wait')])
    .builder.tools(spy('wait', { run: never }))
    .liabilitySink({ record: never })
    .build()
    .run('hi');
  await seen(run, 'tool-call-start');
  run.abort();
  await vi.advanceTimersByTimeAsync(100);
  expect((await run).status).toBe('interrupted');
});

test('work that is stopped while it waits for another writer ends with a BehalfError', async () => {
  const builder = scripted(never).builder.id('a').memoryStore(new InMemoryStore());
  const [first, second] = await Promise.all([builder.build().session('s'), builder.build().session('s')]);
  const run = first.send('hi');
  await seen(run, 'step-start');
  const cleared = second.clear().catch(({ code }) => code);
  await second.close();
  run.abort();
  expect(await cleared).toBe('INTERRUPTED');
});

test.each([
  ['a function as middleware', (builder) => builder.use((_, next) => next())],
  ['a function as a sink', (builder) => builder.liabilitySink(() => {})],
  ['a journal as a store', (builder) => builder.memoryStore(new InMemoryStore().journal)],
  ['a model with no generate', (builder) => builder.llm({ chat() {} })],
  ['a bare JSON Schema as the response format', (builder) => builder.responseFormat({ type: 'object' })],
])('build refuses %s', (_, configure) => {
  expect(() => configure(base()).build()).toThrow('INVALID_SETTING');
});

test('a client whose reply has no parts is told the shape', async () => {
  const agent = base()
    .llm({ generate: async () => ({ content: 'hi', finish: 'stop' }) })
    .build();
  await expect(agent.chat('hi')).rejects.toThrow('generate() must resolve to');
});

test('a store keeps no agent alive, and still offers its conversation', async () => {
  setFlagsFromString('--expose-gc');
  const store = new InMemoryStore();
  async function talk() {
    const agent = scripted(['hello']).builder.memoryStore(store).build();
    await agent.chat('hi');
    return new WeakRef(agent);
  }
  const agent = await talk();
  await expect.poll(() => runInNewContext('gc()') ?? agent.deref() === undefined).toBe(true);
  expect(await store.getHistory()).toHaveLength(2);
});
