import { AuthorityScope, InMemoryStore, MemoryStore, Session } from '@behalf/core';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { base, call, callThenSay, outcomes, scripted, spy } from '../../test/agents.js';

afterEach(() => vi.useRealTimers());

describe('the scope that a child is spawned with', () => {
  /** Runs a child that makes a free call and a gated one three times over, and approves all that it asks. */
  async function spawnWith(scope, idempotent, whileWaiting = () => {}) {
    let amount = 0;
    const step = () => ({
      toolCalls: ['free', 'pay'].map((name) => ({ name, input: { amount: ++amount } })),
      usage: { inputTokens: 100, outputTokens: 900 },
    });
    const tools = [spy('free'), spy('pay', { requiresConfirmation: true })];
    const child = scripted(({ messages }) => (messages.length < 8 ? step() : 'done'))
      .builder.tools(tools)
      .build();
    const hire = spy('hire', { idempotent, run: async (_, { spawn }) => (await spawn(child, 'go', { scope })).status });
    const agent = scripted(callThenSay(call('hire')))
      .builder.tools(hire)
      .build();
    let result = await agent.run('hi');
    while (result.status === 'pending') {
      whileWaiting();
      result = await agent.decide(result.pending[0].approvalId, { approve: true });
    }
    return tools.flatMap(({ runs }) => runs).length;
  }

  test.each([true, false])('is not refilled by a pause (idempotent: %s)', async (idempotent) => {
    expect(await spawnWith({ maxCalls: 3 }, idempotent)).toBe(3);
    expect(await spawnWith({ maxTokens: 2100 }, idempotent)).toBe(4);
  });

  test('expires during a pause', async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    expect(await spawnWith({ validFor: '1h' }, false, () => vi.setSystemTime(Date.now() + 3_600_000))).toBe(1);
  });
});

describe("a child's own scope", () => {
  const payer = (pay, rules) =>
    scripted(callThenSay(call('pay')))
      .builder.authorityScope(AuthorityScope.of(rules))
      .tools(pay)
      .build();
  /** Each call of what it gives is a restart: a new agent, with new scopes, on the same session. */
  function processes(makeTool) {
    const { journal } = new InMemoryStore();
    const store = new MemoryStore(Object.assign(journal, { persistent: true }));
    return () =>
      scripted(callThenSay(call('hire', { prompt: 'go' })))
        .builder.id('a')
        .memoryStore(store)
        .tools(makeTool())
        .build();
  }

  test.each([undefined, 'payer'])('is not refilled by a restart (id: %s)', async (id) => {
    const pay = spy('pay');
    const start = processes(() => payer(pay, { id, maxCalls: 4 }).asTool({ name: 'hire' }));
    const paid = [];
    for (const turns of [1, 2, 2]) {
      const agent = start();
      for (let turn = 0; turn < turns; turn++) await agent.chat('hi');
      paid.push(pay.runs.length);
    }
    expect(paid).toEqual([1, 3, 4]);
  });

  test('is not charged for another child of the same name', async () => {
    const pay = spy('pay');
    const pool = [1, 2].map(() => payer(pay, { maxCalls: 1 }));
    const agent = processes(() => spy('hire', { run: (_, { spawn }) => spawn(pool.pop(), 'go') }))();
    await agent.chat('hi');
    await agent.chat('hi');
    expect(pay.runs).toHaveLength(2);
  });

  test("that is made for one call is that call's alone, and a pause does not refill it", async () => {
    const pay = spy('pay', { requiresConfirmation: true });
    const twice = () =>
      scripted(({ messages }) => (messages.length < 8 ? call('pay') : 'done'))
        .builder.authorityScope(AuthorityScope.of({ maxCalls: 2 }))
        .tools(pay)
        .build();
    const start = processes(() => spy('hire', { idempotent: true, run: (_, { spawn }) => spawn(twice(), 'go') }));
    for (let turn = 0; turn < 2; turn++) {
      let result = await (await start().session('s')).send('hi');
      while (result.status === 'pending')
        result = await start().decide(result.pending[0].approvalId, { approve: true });
    }
    expect(pay.runs).toHaveLength(4);
  });
});

test('agents that share a session do not take on what the other has used', async () => {
  const pay = spy('pay');
  const agent = (id) =>
    scripted(callThenSay(call('pay')))
      .builder.id(id)
      .authorityScope(AuthorityScope.of({ maxCalls: 1 }))
      .tools(pay)
      .build();
  const agents = { a: agent('a'), b: agent('b') };
  const { journal } = new InMemoryStore();
  const session = new Session({
    journal,
    key: { tenant: '', agent: 'x', id: 's' },
    agent: (id) => agents[id].definition,
  });
  for (const agentId of ['a', 'b']) await session.send('hi', { agentId });
  expect(pay.runs).toHaveLength(2);
});

describe('a scope that has ended', () => {
  const spent = async (scope, store = new InMemoryStore()) => {
    const { model, builder } = scripted(['hi']);
    const { status, error } = await builder.authorityScope(scope).memoryStore(store).fallback(model).build().run('hi');
    return [status, error?.code, model.requests.length];
  };

  test('by its expiry calls no model until it is renewed', async () => {
    const scope = AuthorityScope.unrestricted(0);
    expect(await spent(scope)).toEqual(['incomplete', 'SCOPE_EXPIRED', 0]);
    expect(await spent(scope.renew('1h'))).toEqual(['done', undefined, 1]);
  });

  test.each([undefined, 100_000])('by a revocation elsewhere calls no model (maxTokens: %s)', async (maxTokens) => {
    const store = new InMemoryStore();
    await AuthorityScope.of({ id: 'desk' }).keepIn(store).revoke();
    const scope = AuthorityScope.of({ id: 'desk', maxTokens });
    expect(await spent(scope, store)).toEqual(['incomplete', 'SCOPE_REVOKED', 0]);
    expect((await scope.used()).tokens).toBe(0);
  });
});

describe('a scope', () => {
  const attempt = async (scope, configure = (builder) => builder) =>
    outcomes(
      await configure(
        scripted(callThenSay(call('pay')))
          .builder.tools(spy('pay'))
          .authorityScope(scope),
      )
        .build()
        .run('hi'),
    );

  test('that is revoked while the filter thinks refuses the call', async () => {
    const scope = AuthorityScope.unrestricted();
    const filter = () => scope.revoke().then(() => 'allow');
    expect(await attempt(scope, (builder) => builder.toolCallFilter(filter))).toEqual(['pay:denied']);
  });

  const small = z.object({ amount: z.number().max(100) });
  const quiet = (builder) => builder.relaxValidation('UNUSED_INPUT_RULE');

  test("that bounds the input of nobody's tool runs no call", async () => {
    const pay = spy('pay');
    const agent = scripted([call('pay', { amount: 500 })])
      .builder.authorityScope(AuthorityScope.of({ inputs: { pya: small } }))
      .render((_, step) => ({ ...step, tools: [pay] }))
      .build();
    const result = await agent.run('hi');
    expect(result.error).toMatchObject({ code: 'UNKNOWN_INPUT_RULE', message: expect.stringContaining('"pya"') });
    expect([outcomes(result), pay.runs]).toEqual([['pay:not-run'], []]);
  });

  test("may bound another agent's tool, or one that its actions name", async () => {
    spy('wire');
    const scope = AuthorityScope.of({ actions: ['*', 'later'], inputs: { wire: small, later: small } });
    expect(await attempt(scope, quiet)).toEqual(['pay:ok']);
  });

  test('whose input check throws refuses the call', async () => {
    const inputs = { pay: z.any().refine(({ order }) => order.total < 100) };
    expect(await attempt(AuthorityScope.of({ inputs }))).toEqual(['pay:denied']);
  });

  test.each([
    ['a map of schemas', { type: z.string(), amount: z.number().max(100) }],
    ['a map of JSON Schemas', { amount: { maximum: 100 } }],
    ['a function', ({ amount }) => amount < 100],
    ['nothing', undefined],
  ])('does not take %s as a bound on inputs', (_, pay) => {
    expect(() => AuthorityScope.of({ inputs: { pay } })).toThrow('inputs.pay must be a schema');
  });
});

describe('a token limit', () => {
  test('holds when a client reports its usage under other names', async () => {
    const { builder } = scripted(() => ({ text: 'abc '.repeat(200), usage: { prompt: 10, completion: 200 } }));
    const agent = builder.authorityScope(AuthorityScope.of({ maxTokens: 1000 })).build();
    for (let run = 0; run < 5; run++) await agent.run('hi');
    expect((await agent.run('hi')).error.code).toBe('TOKEN_LIMIT');
  });

  test('holds when hidden reasoning comes back as input', async () => {
    let hidden = 0;
    const { builder } = scripted(({ maxTokens }) => {
      const usage = { inputTokens: 50 + hidden, outputTokens: Math.min(maxTokens, 3000) };
      hidden += usage.outputTokens;
      return { ...call('look'), reasoning: 'A summary.', usage };
    });
    const { usage, error } = await builder
      .tools(spy('look'))
      .authorityScope(AuthorityScope.of({ maxTokens: 8000 }))
      .build()
      .run('hi');
    expect([error.code, usage.totalTokens <= 8000]).toEqual(['TOKEN_LIMIT', true]);
  });
});

test('a scope with no rules, or a duration of another type, is a BehalfError', () => {
  expect(() => AuthorityScope.of()).toThrow(expect.objectContaining({ code: 'INVALID_SCOPE' }));
  expect(() => base().authorityScope(AuthorityScope.unrestricted({ hours: 1 }))).toThrow(
    expect.objectContaining({ code: 'INVALID_DURATION' }),
  );
});
