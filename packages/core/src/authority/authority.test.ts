import {
  AuthorityScope,
  InMemoryStore,
  LocalIdentityProvider,
  ModelError,
  RecordingLiabilitySink,
  replayUnder,
  setLogger,
  TenantContext,
  verifyPrincipal,
} from '@behalf/core';
import { replayModel } from '@behalf/core/testing';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import {
  base,
  call,
  callThenSay,
  never,
  outcomes,
  principal,
  resultsIn,
  scripted,
  seen,
  spy,
} from '../../test/agents.js';

afterEach(() => {
  vi.useRealTimers();
  setLogger();
});

const pay = spy('pay', { target: ({ to }) => to });
const attempt = (scope, input = {}, store = new InMemoryStore()) =>
  base()
    .id('a')
    .memoryStore(store)
    .authorityScope(scope)
    .tools(pay)
    .build()
    .executeAction('pay', input)
    .catch(({ message }) => message);

describe('a principal', () => {
  const descriptor = { agentClass: 'A', systemPrompt: 'p', toolNames: ['a', 'b'], model: 'm' };

  test('has a did:key that vouches for its descriptor', () => {
    const issued = new LocalIdentityProvider().issue(descriptor);
    expect(issued.did).toMatch(/^did:key:z6Mk\w{44}$/);
    expect(verifyPrincipal(issued, { ...descriptor, toolNames: ['b', 'a'] })).toBe(true);
    expect(verifyPrincipal(issued, { ...descriptor, systemPrompt: 'other' })).toBe(false);
    expect(verifyPrincipal({ ...issued, id: principal.id, did: principal.did })).toBe(false);
    expect(verifyPrincipal({ ...issued, id: 'did:key:z0', did: 'did:key:z0' })).toBe(false);
  });

  test('is stable only with a secret', () => {
    const ids = (options) => new Set([1, 2].map(() => new LocalIdentityProvider(options).issue(descriptor).id)).size;
    expect([ids({ secret: 's' }), ids({})]).toEqual([1, 2]);
  });

  test('can come from a custom provider', async () => {
    const sink = new RecordingLiabilitySink();
    const provider = { issue: ({ toolNames }) => ({ id: `svc:${toolNames}` }) };
    await base()
      .principal(undefined)
      .principalProvider(provider)
      .tools(pay)
      .liabilitySink(sink)
      .build()
      .executeAction('pay');
    expect(sink.records[0].principal).toBe('svc:pay');
  });
});

describe('a scope', () => {
  test.each([
    [{ actions: ['p*y'] }, {}, 'pay ran'],
    [{ actions: ['pa'] }, {}, 'action "pay" is outside'],
    [{ actions: [] }, {}, 'allowed: none'],
    [{ targets: ['*.example.com'] }, { to: 'api.example.com' }, 'pay ran'],
    [{ targets: ['*.example.com'] }, { to: 'api.example.com.test' }, 'target "api.example.com.test" is outside'],
    [{ targets: ['a.b'] }, { to: 'axb' }, 'is outside'],
    [{ inputs: { pay: z.object({ amount: z.number().max(100) }) } }, { amount: 101 }, 'amount: Too big'],
    [{ inputs: { '*': { type: 'object', required: ['to'] } } }, {}, 'is outside'],
    [{ maxCalls: 0 }, {}, 'used up'],
    [{ validFor: 0 }, {}, 'expired'],
  ])('%# judges a call', async (rules, input, expected) => {
    expect(await attempt(AuthorityScope.of(rules), input)).toContain(expected);
  });

  test.each([
    { maxCall: 1 },
    { actions: 'pay' },
    { maxCalls: Number.NaN },
    { validFor: 'soon' },
    { delegable: { id: 'x' } },
  ])('refuses the rules %j', (rules) => {
    expect(() => AuthorityScope.of(rules)).toThrow(/not valid|not a duration/);
  });

  test('only narrows, shares its limit and takes its narrowings down with it', async () => {
    const wide = AuthorityScope.of({ targets: ['a', 'b'], maxCalls: 2 });
    const narrow = wide.narrow({ targets: ['b', 'c'], maxCalls: 9 });
    expect(await attempt(narrow, { to: 'c' })).toContain('outside');
    expect([await attempt(narrow, { to: 'b' }), await attempt(wide, { to: 'a' })]).toEqual(['pay ran', 'pay ran']);
    expect(await attempt(narrow, { to: 'b' })).toContain('used up');
    await wide.revoke();
    expect(await attempt(narrow.renew('1h'), { to: 'b' })).toContain('revoked');
  });

  test('holds its call limit under parallel calls, and tells the model why', async () => {
    const { model, builder } = scripted(
      callThenSay({ toolCalls: [1, 2, 3, 4, 5].map((amount) => ({ name: 'pay', input: { amount } })) }),
    );
    const result = await builder
      .authorityScope(AuthorityScope.of({ id: 'x', maxCalls: 2 }))
      .tools(pay)
      .build()
      .run('hi');
    expect(outcomes(result).filter((each) => each === 'pay:ok')).toHaveLength(2);
    expect(resultsIn(model.requests[1]).at(-1).content).toContain('limit of 2 tool calls');
  });

  test('with an id keeps its use and its revocation in the store', async () => {
    const store = new InMemoryStore();
    const scope = () => AuthorityScope.of({ id: 'desk', maxCalls: 1 });
    await attempt(scope(), {}, store);
    expect(await attempt(scope(), {}, store)).toContain('used up');
    await scope().keepIn(store).revoke();
    expect(await attempt(scope(), {}, store)).toContain('revoked');
  });

  test('without an id takes on what a session used before a restart, once', async () => {
    const store = new InMemoryStore();
    const turn = async (scope) =>
      outcomes(
        await (
          await scripted(callThenSay(call('pay')))
            .builder.id('a')
            .memoryStore(store)
            .authorityScope(scope)
            .tools(pay)
            .build()
            .session('s')
        ).send('hi'),
      )[0];
    await turn(AuthorityScope.of({ maxCalls: 3 }));
    const restarted = AuthorityScope.of({ maxCalls: 3 });
    expect([await turn(restarted.narrow({})), await turn(restarted.narrow({})), await turn(restarted)]).toEqual([
      'pay:ok',
      'pay:ok',
      'pay:denied',
    ]);
  });

  test('over random delegation trees, a call runs exactly when every agent above could grant it', async () => {
    const names = ['a', 'b', 'c'];
    const some = fc.option(fc.subarray(names), { nil: undefined });
    const { node } = fc.letrec((tie) => ({
      node: fc.record({
        does: some,
        grants: some,
        children: fc.oneof(
          { maxDepth: 3, depthSize: 'medium' },
          fc.constant([]),
          fc.array(tie('node'), { minLength: 1, maxLength: 2 }),
        ),
      }),
    }));
    await fc.assert(
      fc.asyncProperty(node, async (tree) => {
        const [ran, allowed] = [[], []];
        const build = ({ does, grants, children }, name, granted) => {
          const within = (list) => granted.filter((each) => list?.includes(each) ?? true);
          allowed.push(...within(does).map((action) => `${name}:${action}`));
          const tools = [
            ...names.map((action) => spy(action, { run: () => ran.push(`${name}:${action}`) })),
            ...children.map((child, index) => build(child, `${name}${index}`, within(grants ?? does)).asTool()),
          ];
          const scope = AuthorityScope.of({
            actions: does && [...does, 'n*'],
            delegable: grants && { actions: [...grants, 'n*'] },
          });
          const everything = { toolCalls: tools.map((each) => ({ name: each.name, input: { prompt: 'go' } })) };
          return scripted(callThenSay(everything)).builder.name(name).authorityScope(scope).tools(tools).build();
        };
        await build(tree, 'n', names).chat('go');
        expect(ran.sort()).toEqual(allowed.sort());
      }),
      { seed: 7, numRuns: 150 },
    );
  });
});

describe('a budget', () => {
  const price = { inputPerMTok: 3, outputPerMTok: 15 };

  test.each([undefined, 'shared'])(
    'of one dollar holds under eight parallel agents that use all they are allowed (id %s)',
    async (id) => {
      const scope = AuthorityScope.of({ id, spendCeilingUSD: 1 });
      let spent = 0;
      const greedy = async ({ messages, maxTokens }) => {
        const usage = { inputTokens: Math.ceil(JSON.stringify(messages).length / 4), outputTokens: maxTokens };
        spent += (usage.inputTokens * 3 + usage.outputTokens * 15) / 1e6;
        await new Promise((resolve) => setTimeout(resolve, 2));
        return { ...call('pay'), usage };
      };
      const results = await Promise.all(
        Array.from({ length: 8 }, () =>
          scripted(greedy, { price, maxOutputTokens: 3000 }).builder.authorityScope(scope).tools(pay).build().run('go'),
        ),
      );
      expect(new Set(results.map(({ status, error }) => `${status} ${error.code}`))).toEqual(
        new Set(['incomplete SPEND_LIMIT']),
      );
      expect(spent).toBeLessThanOrEqual(1);
      expect(spent).toBeGreaterThan(0.99);
      expect(results.reduce((sum, { usage }) => sum + (usage.costUSD ?? 0), 0)).toBeCloseTo(spent, 9);
    },
  );

  test('caps the output at what is left, and names the limit when that cuts the reply', async () => {
    const { model, builder } = scripted([{ text: 'Half', finish: 'length' }]);
    const { error } = await builder
      .authorityScope(AuthorityScope.of({ maxTokens: 200 }))
      .build()
      .run('hi');
    expect(model.requests[0].maxTokens).toBeLessThan(200);
    expect(error.code).toBe('TOKEN_LIMIT');
  });

  test('counts lost and aborted attempts, but not ones that were turned down', async () => {
    const scope = AuthorityScope.of({ maxTokens: 100_000 });
    const script = [
      new ModelError('MODEL_RATE_LIMITED', 'busy', { status: 429, retryAfterMs: 0 }),
      new ModelError('STREAM_LOST', 'lost', { retryAfterMs: 0, usage: { inputTokens: 500, outputTokens: 7 } }),
    ];
    const run = scripted(
      (_, { onDelta }) => script.shift() ?? [onDelta({ type: 'text-delta', text: 'x'.repeat(40) }), never()][1],
    )
      .builder.authorityScope(scope)
      .build()
      .run('hi');
    await seen(run, 'text-delta');
    run.abort();
    const { usage } = await run;
    expect(usage.outputTokens).toBe(17);
    expect((await scope.used()).tokens).toBe(usage.totalTokens);
  });

  test('takes listed prices, and refuses a model with none', async () => {
    const reply = { text: 'ok', usage: { inputTokens: 1000, outputTokens: 100 } };
    const run = (id) =>
      scripted([reply], { id })
        .builder.authorityScope(AuthorityScope.of({ spendCeilingUSD: 1 }))
        .build()
        .run('hi');
    expect((await run('openai:gpt-4o')).usage.costUSD).toBeCloseTo(0.0035);
    for (const id of ['openai:unheard-of', 'ollama:gpt-4o', undefined])
      expect((await run(id)).error.code).toBe('PRICE_UNKNOWN');
  });
});

describe('records', () => {
  const twoCalls = () =>
    scripted([call('pay', { to: 'a' }), call('pay', { to: 'b' }), 'done'])
      .builder.authorityScope(AuthorityScope.of({ targets: ['a'] }))
      .tools(pay);

  test('reach the sink for allowed and refused calls alike', async () => {
    const sink = new RecordingLiabilitySink();
    await twoCalls().tenantId('t').liabilitySink(sink).build().chat('hi');
    const common = {
      principal: principal.id,
      delegationChain: [principal.id],
      tenant: 't',
      action: 'pay',
      time: expect.stringMatching(/^\d{4}-/),
    };
    expect(sink.records).toMatchObject([
      { ...common, input: { to: 'a' }, decision: 'allow', outcome: 'ok' },
      { ...common, input: { to: 'b' }, decision: 'deny', rule: 'scope', outcome: 'denied' },
    ]);
  });

  test('that a sink refuses are offered again, in order', async () => {
    setLogger(() => {});
    let down = true;
    const got = [];
    const agent = twoCalls()
      .liabilitySink({ record: ({ input }) => (down ? Promise.reject(new Error('down')) : got.push(input.to)) })
      .build();
    expect(await agent.chat('hi')).toBe('done');
    expect(agent.getHealthState()).toBe('degraded');
    down = false;
    await expect.poll(() => got).toEqual(['a', 'b']);
    expect(agent.getHealthState()).toBe('healthy');
  });

  test('show which past calls a tighter scope would have refused', async () => {
    const session = await scripted([10, 500, 20, 30].map((amount) => call('pay', { amount })).concat('done'))
      .builder.tools(pay)
      .build()
      .session();
    await session.send('hi');
    const tighter = AuthorityScope.of({ inputs: { pay: z.object({ amount: z.number().max(100) }) }, maxCalls: 2 });
    expect((await replayUnder(tighter, await session.records())).map(({ record }) => record.input.amount)).toEqual([
      500, 30,
    ]);
  });

  test('turn a session into an offline test', async () => {
    const session = await twoCalls().build().session();
    await session.send('hi');
    const exported = (await session.entries()).map((entry) => JSON.stringify(entry)).join('\r\n');
    const replay = (input) =>
      base()
        .llm(replayModel(`\ufeff${exported}`))
        .tools(pay)
        .build()
        .run(input);
    expect(outcomes(await replay('hi'))).toEqual(['pay:ok', 'pay:ok']);
    expect((await replay('something else')).error.code).toBe('REPLAY_DIVERGED');
  });
});

describe('tenants', () => {
  test('stay apart across concurrent turns on one store', async () => {
    const store = new InMemoryStore();
    const who = spy('who', {
      run: (_, { tenantId }) =>
        new Promise((resolve) => setTimeout(() => resolve(`${tenantId} ${TenantContext.current()}`), 5)),
    });
    const agent = (tenant) =>
      scripted((request) => resultsIn(request).at(-1)?.content ?? call('who'))
        .builder.id('a')
        .memoryStore(store)
        .tenantId(tenant)
        .tools(who)
        .build();
    const [one, two] = [agent('t1'), agent('t2')];
    expect(await Promise.all([one.chat('secret'), two.chat('hi')])).toEqual(['t1 t1', 't2 t2']);
    expect(JSON.stringify(await two.getConversationHistory())).not.toContain('secret');
    expect(TenantContext.current()).toBeUndefined();
  });

  test("an agent with none of its own takes the caller's", async () => {
    const agent = scripted(() => 'ok').builder.build();
    await TenantContext.run('t1', () => agent.chat('secret'));
    expect(await TenantContext.run('t2', () => agent.getConversationHistory())).toEqual([]);
    expect(await TenantContext.run('t1', () => agent.getConversationHistory())).toHaveLength(2);
  });
});
