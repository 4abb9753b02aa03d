import {
  AgentBuilder,
  AuthorityScope,
  BehalfError,
  InMemoryStore,
  MemoryStore,
  RoleBuilder,
  RunError,
  setLogger,
  tool,
} from '@behalf/core';
import { scriptedModel } from '@behalf/core/testing';
import { afterEach, describe, expect, test } from 'vitest';
import { z } from 'zod';
import * as mini from 'zod/mini';
import { z as z3 } from 'zod3';
import { base, call, callThenSay, never, resultsIn, scripted, seen, spy } from '../../test/agents.js';

afterEach(() => setLogger());

function codesOf(builder) {
  try {
    builder.build();
    return [];
  } catch (error) {
    return error.findings.map(({ code }) => code);
  }
}

describe('build', () => {
  test('reports every error at once', () => {
    const builder = AgentBuilder.create()
      .model('gpt-4o')
      .maxSteps(0)
      .tools(spy('a'), spy('a'), spy('a.b'), { name: 'plain' })
      .actionKnowledge('gone', 'missing')
      .responseFormat(z.object({ when: z.date() }))
      .memoryStore(new MemoryStore({ ...new InMemoryStore().journal, persistent: true }));
    expect(codesOf(builder).sort().join(' ')).toBe(
      'DUPLICATE_TOOL ILLEGAL_TOOL_NAME INVALID_MODEL_ID INVALID_SCHEMA INVALID_SETTING MISSING_PRINCIPAL MISSING_ROLE MISSING_SCOPE NOT_A_TOOL UNKNOWN_ACTION UNKNOWN_KNOWLEDGE UNSTABLE_ID',
    );
  });

  test('names a role or tool that is undefined', () => {
    expect([base().tools(undefined), base().role(undefined)].flatMap(codesOf)).toEqual([
      'INVALID_SETTING',
      'INVALID_SETTING',
    ]);
  });

  test('can have checks relaxed, but not those for principal and scope', () => {
    const codes = new Set(['MISSING_ROLE', 'MISSING_PRINCIPAL', 'MISSING_SCOPE']);
    expect(codesOf(AgentBuilder.create().relaxValidation(codes))).toEqual(['MISSING_PRINCIPAL', 'MISSING_SCOPE']);
  });

  test('warns once of a confirmation tool with no filter', async () => {
    const logged = [];
    setLogger((_, { code }) => logged.push(code));
    const { principal, definition } = base().build();
    await AgentBuilder.create()
      .systemPrompt('x')
      .principal(principal)
      .authorityScope(definition.scope)
      .tools(spy('pay', { requiresConfirmation: true }))
      .build()
      .start();
    expect(logged).toEqual(['CONFIRMATION_WITHOUT_FILTER']);
  });

  test('warns of a bound on inputs that fits no tool, once the toolsets are known', async () => {
    const logged = [];
    setLogger((_, { message }) => logged.push(message));
    const small = z.object({ amount: z.number().max(100) });
    const { principal } = base().build();
    await AgentBuilder.create()
      .systemPrompt('x')
      .principal(principal)
      .authorityScope(AuthorityScope.of({ inputs: { refnud: small, 'bank_*': small } }))
      .tools(spy('refund'), { tools: () => [spy('bank_pay')] })
      .build()
      .start();
    expect(logged).toEqual([expect.stringContaining('the input of "refnud"')]);
  });

  test("checks a toolset's tools at start, and follows its changes", async () => {
    let tools = [spy('a')];
    const { model, builder } = scripted(() => 'ok');
    const agent = builder
      .tools(spy('a'))
      .dynamicTool({ tools: () => tools })
      .build();
    await expect(agent.start()).rejects.toThrow('Two tools are named "a"');
    tools = [spy('b')];
    await agent.chat('hi');
    tools = [spy('c')];
    await agent.chat('hi');
    expect(model.requests.map((request) => request.tools.map(({ name }) => name).join(''))).toEqual(['ab', 'ac']);
  });
});

describe('a tool', () => {
  const json = { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] };

  test.each([
    ['zod 4', z.object({ n: z.number() })],
    ['zod mini', mini.object({ n: mini.number() })],
    ['zod 3', z3.object({ n: z3.number() })],
    ['JSON Schema', json],
  ])('is the same in %s', async (_, input) => {
    const agent = base()
      .tools(tool({ name: 'double', description: '', input, run: ({ n }) => n * 2 }))
      .build();
    expect(agent.tools[0].parameters).toMatchObject(json);
    expect(await agent.executeAction('double', { n: 2 })).toBe(4);
    await expect(agent.executeAction('double', { n: 'two' })).rejects.toThrow(/Invalid input.*n: /);
  });

  test.each([z.string(), z.object({ when: z.date() }), {}])(
    'fails at its definition when its schema is unusable (%#)',
    (input) => {
      expect(() => tool({ name: 'bad', description: '', input, run: () => 1 })).toThrow(/tool "bad"/);
    },
  );
});

describe('roles', () => {
  test('make one stable prompt, and bring their actions and their own model', async () => {
    const own = scriptedModel(['from the role']);
    const support = RoleBuilder.create()
      .name('Support')
      .goal('Help')
      .domain('billing')
      .duty('Answer')
      .mustAlways('Be kind')
      .mustNever(['Guess'])
      .build();
    const writer = RoleBuilder.create()
      .name('Writer')
      .llm(own)
      .action(spy('draft', { run: (_, { ask }) => ask('Write') }))
      .build();
    const { model, builder } = scripted(callThenSay(call('draft')));
    await builder.role(support).roles([writer]).build().chat('hi');
    expect(model.requests[0].messages[0].content).toBe(
      'Help.\n\n# Role: Support\nGoal: Help\nDomain: billing\nDuties:\n- Answer\nYou must always:\n- Be kind\nYou must never:\n- Guess\n\n# Role: Writer',
    );
    expect(resultsIn(model.requests[1])[0].content).toBe('from the role');
  });

  test('lend their model to an agent that has none', async () => {
    expect(
      await base()
        .role(
          RoleBuilder.create()
            .name('R')
            .llm(scriptedModel(['ok']))
            .build(),
        )
        .build()
        .chat('hi'),
    ).toBe('ok');
  });
});

describe('structured output', () => {
  const schema = z.object({ n: z.string().transform(Number) });

  test.each([
    '{"n":"1"}',
    '```json\n{"n":"1"}\n```',
    '<think>{"n":"0"}</think>\n{"n":"1"}',
    'Here it is: {"n":"1"}. Enjoy [1].',
  ])('is read from %j', async (text) => {
    expect((await scripted([text]).builder.responseFormat(schema).build().run('hi')).output).toEqual({ n: 1 });
  });

  test('is asked for again with the errors, a bounded number of times', async () => {
    const { model, builder } = scripted(['{}', '{"n":"2"}']);
    expect((await builder.responseFormat(schema).build().run('hi')).output).toEqual({ n: 2 });
    expect(model.requests[1].messages.at(-1).content).toMatch(/n: .*string/);
    expect(
      await scripted(() => 'no')
        .builder.responseFormat(schema)
        .build()
        .run('hi'),
    ).toMatchObject({ turns: 3, text: 'no', error: { code: 'INVALID_OUTPUT' } });
  });

  test('comes in a call of its own where a format would suppress tools', async () => {
    const { model, builder } = scripted([call('look'), 'It is one.', '{"n":"1"}'], { formatExcludesTools: true });
    expect((await builder.tools(spy('look')).responseFormat(schema).build().run('hi')).output).toEqual({ n: 1 });
    expect(model.requests.map(({ tools, responseFormat }) => [!!tools, !!responseFormat])).toEqual([
      [true, false],
      [true, false],
      [false, true],
    ]);
    expect(model.requests[2].messages.at(-1).content).toContain('"required":["n"]');
  });
});

describe('the life cycle', () => {
  test('stop aborts work, closes toolsets once, and start revives', async () => {
    let closed = 0;
    const hang = [spy('hang', { run: never })];
    const agent = scripted([call('hang'), 'back'])
      .builder.tools({ tools: () => hang, close: () => closed++ })
      .build();
    const run = agent.run('hi');
    await seen(run, 'tool-call-start');
    await Promise.all([agent.stop(), agent.stop()]);
    expect([(await run).status, closed, agent.getHealthState()]).toEqual(['interrupted', 1, 'stopped']);
    await expect(agent.chat('hi')).rejects.toMatchObject({ code: 'AGENT_STOPPED' });
    await agent.start();
    expect(await agent.chat('hi')).toBe('back');
  });

  test('an idle agent is suspended, and wakes with its conversation', async () => {
    const { model, builder } = scripted(['a', new Error('down'), 'c']);
    const agent = builder.idleTimeoutMs(10).build();
    await agent.chat('one');
    await expect.poll(() => agent.getHealthState()).toBe('suspended');
    await expect(agent.chat('two')).rejects.toThrow('down');
    expect(agent.getHealthState()).toBe('degraded');
    await agent.chat('three');
    expect([agent.getHealthState(), model.requests[2].messages.length]).toEqual(['healthy', 5]);
  });

  test('the default store keeps fewer runs when they are large, but always the latest', async () => {
    const agent = scripted(() => 'ok').builder.build();
    const ids = [];
    for (const megabytes of [1, 1, 20]) ids.push((await agent.run('x'.repeat(megabytes * 2 ** 20))).sessionId);
    expect(await Promise.all(ids.map(async (id) => (await (await agent.session(id)).history()).length))).toEqual([
      0, 0, 2,
    ]);
  });

  test('the default store keeps the last thousand finished runs, and every one that waits', async () => {
    const agent = scripted(({ messages }) => (messages.at(-1).content === 'pay' ? call('pay') : 'ok'))
      .builder.tools(spy('pay', { requiresConfirmation: true }))
      .build();
    const waiting = await agent.run('pay');
    const ids = [];
    for (let count = 0; count < 1001; count++) ids.push((await agent.run('hi')).sessionId);
    expect(
      await Promise.all(ids.slice(0, 2).map(async (id) => (await (await agent.session(id)).history()).length)),
    ).toEqual([0, 2]);
    expect((await agent.decide(waiting.pending[0].approvalId, { approve: true })).status).toBe('done');
  });
});

test('RunError.is tells an error that has a result from any other', async () => {
  const thrown = await base()
    .build()
    .chat('hi')
    .catch((error) => error);
  expect([RunError.is(thrown), RunError.is(thrown, thrown.code), RunError.is(thrown, 'OTHER')]).toEqual([
    true,
    true,
    false,
  ]);
  expect(RunError.is(new BehalfError('OTHER', 'No run'))).toBe(false);
});
