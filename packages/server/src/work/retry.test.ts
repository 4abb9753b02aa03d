import { AgentBuilder, AuthorityScope, BehalfError, LocalIdentityProvider, tool } from '@behalf/core';
import { scriptedModel } from '@behalf/core/testing';
import { AgentServer, journalKeyOf } from '@behalf/server';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { obedient, puppet, range, serve, sqlite, until } from '../../test/harness.js';

const never = new Promise(() => {});
const ref = (id: string) => ({ tenant: '', user: 'owner', id });
const chat = (agentId = 'assistant') => ({ type: 'chat', message: 'go', requestId: 'r', agentId });
const RESUME = { type: 'resume' };
const agent = (model) =>
  AgentBuilder.create()
    .id('agent')
    .systemPrompt('Work.')
    .llm(model)
    .principalProvider(new LocalIdentityProvider())
    .authorityScope(AuthorityScope.unrestricted());

/** Workers that follow one another on a store. To the store, one that has died is silent, and its leases have run out. */
async function site(...ids: string[]) {
  const store = sqlite();
  const { api, server, workspace } = await serve((builder) => builder.store(store));
  for (const id of ids) await api('POST', '/api/sessions', { id });
  await server.stop();
  const { journal } = store;
  async function launch(configure) {
    const worker = { dead: false, outage: false, died: undefined, die: undefined };
    worker.died = new Promise((resolve) => {
      worker.die = () => {
        worker.dead = true;
        resolve('died');
        return never;
      };
    });
    const mortal =
      (operation) =>
      (...given) => {
        if (worker.outage) return Promise.reject(new BehalfError('STORE_UNAVAILABLE', 'Away.'));
        return worker.dead ? never : operation(...given);
      };
    const own = {
      ...journal,
      append: mortal(journal.append),
      release: mortal(journal.release),
      claim: mortal((key, writer) => journal.claim(key, writer, 1)),
      ledger: { ...journal.ledger, swap: mortal(journal.ledger.swap) },
    };
    const builder = AgentServer.builder()
      .store({ journal: own })
      .workspace(workspace)
      .drainTimeout('1h')
      .logLevel('silent');
    const executor = await configure(builder, worker.die).openExecutor(() => {});
    const run = (id: string, command = RESUME) =>
      Promise.race([worker.died, executor.execute(ref(id), command).then(() => 'ended')]);
    return Object.assign(worker, { executor, run });
  }
  const endOf = async (id: string) =>
    (await store.session(journalKeyOf(ref(id))).events()).findLast(({ type }) => type === 'run-end')?.result;
  return { launch, endOf, store };
}

test.each([
  ['is killed while it drains', (worker) => void worker.executor.stop()],
  ['is killed after a long while', () => vi.advanceTimersByTime(10 * 60_000)],
  [
    'loses its store for a moment',
    async (worker, reply) => {
      worker.outage = true;
      reply.end();
      await until(() => expect(worker.executor.running).toBe(0));
      worker.outage = false;
    },
  ],
])('a turn is not given up however often its process %s', async (_, mishap) => {
  const { launch, endOf, store } = await site('s');
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  for (const life of range(1, 6)) {
    const model = puppet();
    const worker = await launch((builder) => builder.llmClientSupplier(model.supplier));
    worker.run('s', life === 1 ? chat() : RESUME).catch(() => {});
    await mishap(worker, await model.next());
    await until(async () => expect((await store.journal.ledger.list('server/session/'))[0].value).not.toMatch(/tries/));
    worker.die();
  }
  await (await launch((builder) => builder.llmClientSupplier(obedient))).run('s');
  expect(await endOf('s')).toMatchObject({ status: 'done' });
});

test('a slow turn is not given up for a neighbour that crashes at one step after another', async () => {
  const { launch, endOf } = await site('slow', 'faulty');
  for (const life of range(1, 6)) {
    const worker = await launch((builder, die) => {
      const slow = { generate: () => never };
      const crash = tool({ name: 'crash', description: 'Crashes', input: z.object({ life: z.number() }), run: die });
      const faulty = scriptedModel(() => ({ toolCalls: [{ id: `c${life}`, name: 'crash', input: { life } }] }));
      return builder.agents({ slow: agent(slow).build(), faulty: agent(faulty).tools(crash).build() });
    });
    await Promise.any(['faulty', 'slow'].map((id) => worker.run(id, life === 1 ? chat(id) : RESUME)));
    expect(worker.dead).toBe(true);
  }
  await (await launch((builder) => builder.agents({ slow: agent(obedient()).build() }))).run('slow');
  expect(await endOf('slow')).toMatchObject({ status: 'done' });
});

test('a turn whose agent crashes as it is built is given up', async () => {
  const { launch, endOf } = await site('s');
  const ends = [];
  for (const life of range(1, 5)) {
    const worker = await launch((builder, die) => builder.llmClientSupplier(() => die() && obedient()));
    ends.push(await worker.run('s', { ...chat(), redelivered: life > 1 }));
  }
  expect(ends).toEqual(['died', 'died', 'died', 'died', 'ended']);
  expect((await endOf('s')).error.code).toBe('TURN_CRASHED');
});

test("a sink that crashes is left alone, and is offered its records again with the session's next turn", async () => {
  const { launch, store } = await site('s');
  const look = tool({ name: 'look', description: 'Looks', run: () => 'seen' });
  const audited = (builder, record) => {
    const model = scriptedModel(({ messages }) => (messages.length < 3 ? { toolCalls: [{ name: 'look' }] } : 'Done.'));
    return builder.agents({ clerk: agent(model).tools(look).liabilitySink({ record }).build() });
  };
  const refusing = await launch((builder) => audited(builder, () => Promise.reject(new Error('Away.'))));
  await refusing.run('s', chat('clerk'));
  const ends = [];
  for (const _ of range(1, 5)) ends.push(await (await launch(audited)).run('s'));
  expect(ends).toEqual(['died', 'died', 'died', 'ended', 'ended']);

  const records = [];
  const mended = await launch((builder) => audited(builder, (record) => void records.push(record.action)));
  await mended.run('s', { ...chat('clerk'), requestId: 'next', redelivered: true });
  expect([records, (await store.sessions())[0].status]).toEqual([['look'], 'idle']);
});
