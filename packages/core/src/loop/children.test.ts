import { AuthorityScope, InMemoryStore, RecordingLiabilitySink, tool } from '@behalf/core';
import { describe, expect, test } from 'vitest';
import { call, callThenSay, collect, never, outcomes, resultsIn, scripted, seen, spy } from '../../test/agents.js';

const child = (name, action, configure = (builder) => builder) =>
  configure(
    scripted(callThenSay(call(action.name), `${name} done`))
      .builder.name(name)
      .tools(action),
  ).build();

const both = { toolCalls: ['A', 'B'].map((name) => ({ name, input: { prompt: 'go' } })) };

describe('an agent as a tool', () => {
  test('answers its parent, and its usage, receipt and events reach the root', async () => {
    const { model, builder } = scripted(callThenSay(call('A', { prompt: 'go' })));
    const run = builder
      .tools(child('A', spy('look')).asTool())
      .build()
      .run('hi');
    const events = await collect(run);
    const result = await run;
    expect(resultsIn(model.requests[1])[0].content).toBe('A done');
    expect(result.receipt).toEqual([
      { name: 'A', input: { prompt: 'go' }, outcome: 'ok' },
      { name: 'look', input: {}, outcome: 'ok', path: ['A'] },
    ]);
    const own = events.find(({ type }) => type === 'child-end').result.usage;
    expect(result.usage.totalTokens).toBeGreaterThan(own.totalTokens);
    expect(events.filter(({ type }) => type === 'run-end')).toHaveLength(1);
    expect(events.find(({ type, path }) => type === 'text-delta' && path).path).toEqual(['A']);
    const numbers = events.flatMap(({ seq }) => seq ?? []);
    expect(numbers).toEqual(numbers.map((_, index) => index + 1));
  });

  test('approvals of two parallel children are answered in reverse order, each by a new agent on the store', async () => {
    const [a, b] = ['pay', 'post'].map((name) => spy(name, { requiresConfirmation: true }));
    const store = new InMemoryStore();
    const root = () =>
      scripted(callThenSay(both))
        .builder.id('root')
        .memoryStore(store)
        .tools(child('A', a).asTool(), child('B', b).asTool())
        .build();
    const paused = await root().run('hi');
    expect(paused.pending.map(({ name, path }) => [name, path])).toEqual([
      ['pay', ['A']],
      ['post', ['B']],
    ]);

    const half = await root().decide(paused.pending[1].approvalId, { approve: true });
    expect(half.pending).toEqual([paused.pending[0]]);
    expect([a.runs.length, b.runs.length]).toEqual([0, 1]);

    const done = await root().decide(paused.pending[0].approvalId, { approve: true });
    expect(outcomes(done)).toEqual(['A:ok', 'B:ok', 'pay:ok', 'post:ok']);
    expect([done.status, a.runs.length, b.runs.length]).toEqual(['done', 1, 1]);
  });

  test('a grandchild raises its approval to the root, and the record names the whole chain', async () => {
    const pay = spy('pay', { requiresConfirmation: true });
    const middle = scripted(callThenSay(call('B', { prompt: 'go' })))
      .builder.name('A')
      .tools(child('B', pay).asTool())
      .build();
    const sink = new RecordingLiabilitySink();
    const root = scripted(callThenSay(call('A', { prompt: 'go' })))
      .builder.liabilitySink(sink)
      .tools(middle.asTool())
      .build();
    const { pending } = await root.run('hi');
    expect(pending[0].path).toEqual(['A', 'B']);
    expect((await root.decide(pending[0].approvalId, { approve: true, approver: 'ops' })).status).toBe('done');
    expect(
      sink.records.map(({ action, delegationChain, approver }) => [action, delegationChain.length, approver]),
    ).toEqual([
      ['pay', 3, 'ops'],
      ['B', 2, undefined],
      ['A', 1, undefined],
    ]);
  });

  test('a child gives its own sink its records', async () => {
    const sink = new RecordingLiabilitySink();
    const helper = child('A', spy('look'), (builder) => builder.liabilitySink(sink));
    await scripted(callThenSay(call('A', { prompt: 'go' })))
      .builder.tools(helper.asTool())
      .build()
      .chat('hi');
    expect(sink.records.map(({ action, path }) => [action, path])).toEqual([['look', ['A']]]);
  });

  test('aborting the root closes the calls of its children', async () => {
    const hang = spy('hang', { run: never });
    const run = scripted([call('A', { prompt: 'go' })])
      .builder.tools(child('A', hang).asTool())
      .build()
      .run('hi');
    await expect.poll(() => hang.runs.length).toBe(1);
    run.abort();
    expect(outcomes(await run)).toEqual(['A:unknown', 'hang:unknown']);
  });

  test('ends when it is stopped, and does not run until it is started again', async () => {
    const look = spy('look', { run: () => (look.runs.length === 1 ? never() : 'seen') });
    const helper = child('A', look);
    const { model, builder } = scripted(callThenSay(call('A', { prompt: 'go' })));
    const root = builder.tools(helper.asTool()).build();
    const run = root.run('hi');
    await expect.poll(() => look.runs.length).toBe(1);
    await helper.stop();
    expect(outcomes(await run)).toEqual(['A:failed', 'look:unknown']);
    expect(outcomes(await root.run('hi'))).toEqual(['A:failed']);
    expect(resultsIn(model.requests.at(-1))[0].content).toContain('"A" is stopped');
    await helper.start();
    expect(outcomes(await root.run('hi'))).toEqual(['A:ok', 'look:ok']);
  });

  test('a message sent while a child waits denies its call, and the next turn works', async () => {
    const pay = spy('pay', { requiresConfirmation: true });
    const agent = scripted([call('A', { prompt: 'go' }), 'fine'])
      .builder.tools(child('A', pay).asTool())
      .build();
    const session = await agent.session();
    await session.send('hi');
    expect((await session.send('never mind')).text).toBe('fine');
    expect((await session.records()).map(({ outcome }) => outcome)).toEqual(['denied', 'failed']);
    expect(pay.runs).toEqual([]);
  });
});

describe('delegated authority', () => {
  const under = async (scope, configureChild?, configureRoot = (builder) => builder) => {
    const write = spy('write', { risk: 'READ_ONLY' });
    const builder = scripted(callThenSay(call('A', { prompt: 'go' }))).builder.authorityScope(scope);
    const result = await configureRoot(builder)
      .tools(child('A', write, configureChild).asTool())
      .build()
      .run('hi');
    return [...outcomes(result), ...result.pending.map(({ name }) => `${name}:pending`)];
  };

  test('a read-only agent cannot write through a child', async () => {
    expect(await under(AuthorityScope.of({ actions: ['read', 'A'] }))).toEqual(['A:ok', 'write:denied']);
  });

  test('a coordinator may delegate what it may not do', async () => {
    expect(await under(AuthorityScope.of({ actions: ['A'], delegable: { actions: ['write'] } }))).toEqual([
      'A:ok',
      'write:ok',
    ]);
  });

  test("a child spends its parent's calls", async () => {
    expect(await under(AuthorityScope.of({ maxCalls: 1, delegable: { maxCalls: 5 } }))).toEqual([
      'A:ok',
      'write:denied',
    ]);
  });

  test("a child's own filter cannot undo its parent's", async () => {
    const strict = (builder) => builder.toolCallFilter(({ name }) => (name === 'write' ? 'deny' : undefined));
    const lax = (builder) => builder.toolCallFilter(() => 'allow').autonomy('FULL_AUTO');
    expect(await under(AuthorityScope.unrestricted(), lax, strict)).toEqual(['A:ok', 'write:denied']);
  });

  test("a child's approver cannot answer what its parent's filter asks", async () => {
    const ask = (builder) => builder.toolCallFilter(({ name }) => (name === 'write' ? 'ask' : undefined));
    expect(await under(AuthorityScope.unrestricted(), (builder) => builder.approver(() => true), ask)).toEqual([
      'write:pending',
    ]);
  });

  test.each(['CAUTIOUS', undefined])("a child cannot raise its parent's autonomy of %s", async (level) => {
    const write = spy('write', { risk: 'WRITE' });
    const lax = child('A', write, (builder) => builder.toolCallFilter(() => 'allow').autonomy('FULL_AUTO'));
    const { status } = await scripted([call('A', { prompt: 'go' })])
      .builder.autonomy(level)
      .tools(lax.asTool())
      .build()
      .run('hi');
    expect([status, write.runs]).toEqual(['pending', []]);
  });
});

describe('ctx.spawn', () => {
  const spawning = (pay, effects) =>
    tool({
      name: 'job',
      description: 'job',
      async run(_, { spawn }) {
        effects.push('before');
        const { text } = await spawn(child('A', pay), 'go');
        effects.push('after');
        return text;
      },
    });

  test('a body that waits for its child carries on after the approval without running twice', async () => {
    const effects = [];
    const pay = spy('pay', { requiresConfirmation: true });
    const agent = scripted(callThenSay(call('job')))
      .builder.tools(spawning(pay, effects))
      .build();
    const { pending } = await agent.run('hi');
    expect(outcomes(await agent.decide(pending[0].approvalId, { approve: true }))).toEqual(['job:ok', 'pay:ok']);
    expect(effects).toEqual(['before', 'after']);
  });

  test('after a restart such a body is not run again, and its outcome is unknown', async () => {
    const effects = [];
    const store = new InMemoryStore();
    const pay = spy('pay', { requiresConfirmation: true });
    const agent = () =>
      scripted(callThenSay(call('job')))
        .builder.id('a')
        .memoryStore(store)
        .tools(spawning(pay, effects))
        .build();
    const { pending } = await agent().run('hi');
    expect(outcomes(await agent().decide(pending[0].approvalId, { approve: true }))).toEqual([
      'job:unknown',
      'pay:not-run',
    ]);
    expect(effects).toEqual(['before']);
  });

  test('a child that its tool leaves behind is stopped', async () => {
    const hang = spy('hang', { run: never });
    const job = spy('job', {
      async run(_, { spawn }) {
        spawn(child('A', hang), 'go');
        await expect.poll(() => hang.runs.length).toBe(1);
      },
    });
    expect(
      outcomes(
        await scripted(callThenSay(call('job')))
          .builder.tools(job)
          .build()
          .run('hi'),
      ),
    ).toEqual(['job:ok', 'hang:unknown']);
  });

  test('nesting stops at ten', async () => {
    const again = spy('again', { run: async (_, { spawn }) => (await spawn(agent, 'go')).text });
    const agent = scripted(callThenSay(call('again')))
      .builder.tools(again)
      .build();
    const run = agent.run('hi');
    const { result, path } = await seen(run, 'tool-call-end');
    expect([path.length, result]).toEqual([10, expect.stringContaining('10 deep')]);
    expect((await run).status).toBe('done');
  });
});
