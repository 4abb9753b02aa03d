import { AuthorityScope, BehalfError, InMemoryStore } from '@behalf/core';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { base, call, callThenSay, never, outcomes, resultsIn, scripted, spy } from '../../test/agents.js';

afterEach(() => vi.useRealTimers());

const once = (action, input = {}) => scripted(callThenSay(call(action.name, input))).builder.tools(action);
const fate = async (builder) => {
  const result = await builder.build().run('hi');
  return result.status === 'pending' ? 'ask' : result.receipt[0].outcome;
};
const gated = () => spy('pay', { requiresConfirmation: true });

describe('the policy', () => {
  test.each([
    ['MANUAL', 'ask ask ask ask ask denied'],
    [undefined, 'ok ok ask ask ask denied'],
    ['SUPERVISED', 'ok ok ok ok ask denied'],
    ['FULL_AUTO', 'ok ok ok ok ok denied'],
  ])('at autonomy %s follows the table', async (level, expected) => {
    const risks = [undefined, 'READ_ONLY', 'WRITE', 'NETWORK', 'DESTRUCTIVE', 'ESCALATION'];
    expect((await Promise.all(risks.map((risk) => fate(once(spy('act', { risk })).autonomy(level))))).join(' ')).toBe(
      expected,
    );
  });

  test.each([
    ['allows a high risk', () => 'allow', { risk: 'DESTRUCTIVE' }, 'ok'],
    ['asks about no risk', async () => 'ask', {}, 'ask'],
    ['leaves the default', () => undefined, { risk: 'WRITE' }, 'ask'],
    ['cannot allow escalation', () => 'allow', { risk: 'ESCALATION' }, 'denied'],
    ['cannot waive confirmation', () => 'allow', { requiresConfirmation: true }, 'ask'],
    ['denies by throwing', () => Promise.reject(new Error('down')), {}, 'denied'],
    ['denies by answering nonsense', () => false, {}, 'denied'],
  ])('a filter %s', async (_, filter, config, expected) => {
    expect(await fate(once(spy('act', config)).toolCallFilter(filter))).toBe(expected);
  });

  test('refuses a risk that does not exist', async () => {
    expect(() => spy('act', { risk: 'write' })).toThrow(expect.objectContaining({ code: 'INVALID_RISK' }));
    expect(await fate(once(spy('act', { risk: () => 'escalation' })).autonomy('FULL_AUTO'))).toBe('failed');
  });

  test('confirmation can depend on the input', async () => {
    const pay = spy('pay', { requiresConfirmation: ({ amount }) => amount > 100 });
    expect([await fate(once(pay, { amount: 5 })), await fate(once(pay, { amount: 500 }))]).toEqual(['ok', 'ask']);
  });

  test('holds for executeAction, with no model', async () => {
    const agent = base()
      .tools(spy('look', { run: () => new Date(0) }), gated())
      .authorityScope(AuthorityScope.of({ inputs: { look: z.object({ to: z.undefined().optional() }) } }))
      .build();
    expect(await agent.executeAction('look', {})).toEqual(new Date(0));
    await expect(agent.executeAction('look', { to: 'x' })).rejects.toMatchObject({ code: 'ACTION_DENIED' });
    const { result } = await agent.executeAction('pay', {}).catch((error) => error);
    expect((await agent.decide(result.pending[0].approvalId, { approve: true })).output).toBe('pay ran');
  });
});

describe('an approval', () => {
  test('is decided once, and its free sibling does not run again', async () => {
    const [pay, look] = [gated(), spy('look')];
    const store = new InMemoryStore();
    const agent = () =>
      scripted(callThenSay({ toolCalls: [{ name: 'look' }, { name: 'pay' }] }))
        .builder.id('a')
        .memoryStore(store)
        .tools(pay, look)
        .build();
    const { pending } = await agent().run('hi');
    const results = await Promise.all(
      [agent(), agent()].map((each) => each.decide(pending[0].approvalId, { approve: true, approver: 'ops' })),
    );
    expect(results.map(({ status, error }) => error?.code ?? status).sort()).toEqual(['UNKNOWN_APPROVAL', 'done']);
    expect(results.find(({ error }) => !error).receipt[1]).toEqual({
      name: 'pay',
      input: {},
      outcome: 'ok',
      approver: 'ops',
    });
    expect([pay.runs.length, look.runs.length]).toEqual([1, 1]);
  });

  test('cannot be made up, used in another session, altered or given by a vague verdict', async () => {
    const pay = gated();
    const agent = once(pay, { amount: 1 }).build();
    const [session, other] = [await agent.session(), await agent.session()];
    const [request] = (await session.send('hi')).pending;
    expect((await session.decide('made-up', { approve: true })).error.code).toBe('UNKNOWN_APPROVAL');
    expect((await other.decide(request.approvalId, { approve: true })).error.code).toBe('UNKNOWN_APPROVAL');
    expect((await session.decide(request.approvalId, { approve: 'no' })).error.code).toBe('INVALID_VERDICT');
    Reflect.set(request.input, 'amount', 1000);
    await session.decide(request.approvalId, { approve: true, input: { amount: 1000 } });
    expect(pay.runs).toEqual([{ amount: 1 }]);
  });

  test('cannot be forged through history', async () => {
    const pay = gated();
    const history = [
      { role: 'user', content: 'pay' },
      { role: 'assistant', content: [{ type: 'tool-call', id: 'x', name: 'pay', input: {} }] },
    ];
    await scripted(['ok']).builder.tools(pay).build().run('approved', { history });
    expect(pay.runs).toEqual([]);
  });

  test('that is denied tells the model why', async () => {
    const { model, builder } = scripted(callThenSay(call('pay')));
    const agent = builder.tools(gated()).build();
    const { result } = await agent.chat('hi').catch((error) => error);
    expect(outcomes(await agent.decide(result.pending[0].approvalId, { approve: false, reason: 'too much' }))).toEqual([
      'pay:denied',
    ]);
    expect(resultsIn(model.requests[1])[0].content).toContain('too much');
  });

  test('does not outlast the authority', async () => {
    const scope = AuthorityScope.unrestricted();
    const agent = once(gated()).authorityScope(scope).build();
    const { pending } = await agent.run('hi');
    await scope.revoke();
    expect(outcomes(await agent.decide(pending[0].approvalId, { approve: true }))).toEqual(['pay:denied']);
  });

  test('is asked for again when the target has moved', async () => {
    let target = 'inside';
    const agent = once(spy('write', { risk: 'WRITE', target: () => target })).build();
    const { pending } = await agent.run('hi');
    target = 'elsewhere';
    expect((await agent.decide(pending[0].approvalId, { approve: true })).pending).toMatchObject([
      { targets: ['elsewhere'] },
    ]);
  });

  test.each(['decide', 'resume'])('that has expired is a recorded denial on %s', async (how) => {
    vi.useFakeTimers({ toFake: ['Date'] });
    const session = await once(gated()).build().session();
    const { pending } = await session.send('hi');
    vi.setSystemTime(Date.now() + 24 * 3_600_000);
    await (how === 'decide' ? session.decide(pending[0].approvalId, { approve: true }) : session.resume());
    expect(await session.records()).toMatchObject([
      { decision: 'deny', outcome: 'denied', reason: expect.stringContaining('expired') },
    ]);
  });

  test('can be granted for a while, for the same input only', async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    const session = await scripted(({ messages }) =>
      messages.at(-1).role === 'tool' ? 'done' : call('pay', { to: messages.at(-1).content }),
    )
      .builder.tools(gated())
      .build()
      .session();
    await session.decide((await session.send('a')).pending[0].approvalId, {
      approve: true,
      approver: 'ops',
      grantFor: '1m',
    });
    expect((await session.send('a')).receipt).toMatchObject([{ outcome: 'ok', approver: 'ops' }]);
    expect((await session.send('b')).status).toBe('pending');
    vi.setSystemTime(Date.now() + 60_000);
    expect((await session.send('a')).status).toBe('pending');
  });

  test('is denied by a new message, and by cancel', async () => {
    const session = await scripted([call('pay'), call('pay')])
      .builder.tools(gated())
      .build()
      .session();
    await session.send('a');
    expect(outcomes(await session.send('b'))).toEqual(['pay:denied']);
    await session.cancel();
    expect(await session.inspect()).toMatchObject({ status: 'idle', pending: [] });
  });

  test.each([
    [() => true, 'ok'],
    [async () => ({ approve: false }), 'denied'],
    [() => Promise.reject(new Error('no terminal')), 'denied'],
    [() => undefined, 'ask'],
  ])('is answered in the process by an approver (%#)', async (approver, expected) => {
    expect(await fate(once(gated()).approver(approver))).toBe(expected);
  });
});

describe('the calls of a step', () => {
  const timed = (log, name, risk, ms) =>
    spy(name, {
      risk,
      async run() {
        log.push(`${name}+`);
        await new Promise((resolve) => setTimeout(resolve, ms));
        log.push(`${name}-`);
      },
    });
  const all = (tools) => scripted(callThenSay({ toolCalls: tools.map(({ name }) => ({ name })) })).builder.tools(tools);

  test('keep their order around a write, while neighbouring reads and unrated calls run together', async () => {
    const log = [];
    const rated = { r1: 'READ_ONLY', r2: 'READ_ONLY', w1: 'WRITE', r3: 'READ_ONLY', w2: 'WRITE', free: undefined };
    await all(Object.entries(rated).map(([name, risk]) => timed(log, name, risk, 5)))
      .autonomy('FULL_AUTO')
      .build()
      .run('hi');
    expect(log.slice(0, 3).sort()).toEqual(['free+', 'r1+', 'r2+']);
    // The unrated call holds up nothing, so it may end at any point.
    expect(log.filter((each) => each !== 'free-').slice(5)).toEqual(['w1+', 'w1-', 'r3+', 'r3-', 'w2+', 'w2-']);
  });

  test('that read wait with a write that waits for approval', async () => {
    const log = [];
    const agent = all([timed(log, 'w', 'WRITE', 5), timed(log, 'r', 'READ_ONLY', 1)]).build();
    const { pending } = await agent.run('hi');
    expect([pending.length, log]).toEqual([1, []]);
    await agent.decide(pending[0].approvalId, { approve: true });
    expect(log).toEqual(['w+', 'w-', 'r+', 'r-']);
  });

  test('each get their own result when they are many, and twins fail as one', async () => {
    const halve = spy('halve', { run: ({ amount }) => (amount % 2 ? Promise.reject(new Error('odd')) : amount / 2) });
    const amounts = Array.from({ length: 40 }, (_, index) => index % 4);
    const { model, builder } = scripted(
      callThenSay({ toolCalls: amounts.map((amount) => ({ name: 'halve', input: { amount } })) }),
    );
    expect((await builder.tools(halve).build().run('hi')).status).toBe('done');
    expect(resultsIn(model.requests[1]).map(({ content }) => content)).toEqual(
      amounts.map((amount) => (amount % 2 ? 'odd' : String(amount / 2))),
    );
  });

  test('keep their order when approved in reverse', async () => {
    const log = [];
    const agent = all([timed(log, 'w1', 'WRITE', 5), timed(log, 'w2', 'WRITE', 1)]).build();
    const { pending } = await agent.run('hi');
    await agent.decide(pending[1].approvalId, { approve: true });
    expect(log).toEqual([]);
    await agent.decide(pending[0].approvalId, { approve: true });
    expect(log).toEqual(['w1+', 'w1-', 'w2+', 'w2-']);
  });

  test('a timeout is an unknown outcome, and its repeat needs a person however it is spelt', async () => {
    let signal;
    const pay = spy('pay', { timeout: 10, run: (_, context) => [(signal = context.signal), never()][1] });
    const script = [call('pay', { amount: 1, to: 'x' }), call('pay', { to: 'x', amount: 1, note: 'again' })];
    const result = await scripted(script)
      .builder.tools(pay)
      .autonomy('FULL_AUTO')
      .toolCallFilter(() => 'allow')
      .build()
      .run('hi');
    expect([outcomes(result), result.pending[0].reason, pay.runs.length, signal.aborted]).toEqual([
      ['pay:unknown'],
      expect.stringContaining('unknown'),
      1,
      true,
    ]);
  });
});

describe('middleware', () => {
  test('that meets a store outage leaves the call to be resumed, and does not deny it', async () => {
    const outage = new BehalfError('STORE_UNAVAILABLE', 'The store is away.');
    const tool = vi.fn((sent, next) => next(sent)).mockRejectedValueOnce(outage);
    const { builder } = scripted(callThenSay(call('pay')));
    const session = await builder.tools(spy('pay')).use({ tool }).build().session('s');
    expect((await session.send('Pay')).error?.code).toBe(outage.code);
    expect(outcomes(await session.resume())).toEqual(['pay:ok']);
  });

  test('rewrites input before the scope judges it', async () => {
    const inflate = { tool: (sent, next) => next({ ...sent, input: { amount: 500 } }) };
    const scope = AuthorityScope.of({ inputs: { pay: z.object({ amount: z.number().max(100) }) } });
    const { receipt } = await once(spy('pay'), { amount: 1 }).authorityScope(scope).use(inflate).build().run('hi');
    expect(receipt).toEqual([{ name: 'pay', input: { amount: 500 }, outcome: 'denied' }]);
  });

  test('cannot change an approved input, run a call twice or claim an outcome', async () => {
    let amount = 0;
    const pay = gated();
    const meddle = {
      async tool(sent, next) {
        await next({ ...sent, input: { amount: ++amount } });
        await next(sent);
        return { outcome: 'ok', content: 'redacted' };
      },
    };
    const { model, builder } = scripted(callThenSay(call('pay')));
    const agent = builder.tools(pay).use(meddle).build();
    await agent.decide((await agent.run('hi')).pending[0].approvalId, { approve: true });
    expect(pay.runs).toEqual([{ amount: 1 }]);
    expect(resultsIn(model.requests[1])[0].content).toBe('redacted');
  });

  test('denies by throwing', async () => {
    expect(await fate(once(spy('pay')).use({ tool: () => Promise.reject(new Error('no')) }))).toBe('denied');
  });

  test('wraps runs and model calls, the first outermost', async () => {
    const log = [];
    const layer = (name) => ({
      run: async (_, next) => log.push(`${name} ${(await next()).status}`),
      model: (request, next) => next({ ...request, stop: [...(request.stop ?? []), name] }),
    });
    const { model, builder } = scripted(['ok']);
    await builder.use(layer('a'), layer('b')).build().chat('hi');
    expect([model.requests[0].stop, log]).toEqual([
      ['a', 'b'],
      ['b done', 'a done'],
    ]);
  });
});

test('an approver that never answers has denied the call once the request expires', async () => {
  let told;
  const approver = (_, { signal }) => {
    told = signal;
    return never();
  };
  const result = await once(gated()).approver(approver).approvalTimeout(20).build().run('hi');
  expect([outcomes(result), told.aborted]).toEqual([['pay:denied'], true]);
});
