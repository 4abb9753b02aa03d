/** @jsxImportSource @behalf/agent-jsx */
import {
  Agent,
  agentComponent,
  createAgent,
  createApp,
  knob,
  Model,
  Section,
  Tool,
  useSessionState,
  useStep,
} from '@behalf/agent-jsx';
import { AgentBuilder, AuthorityScope, LocalIdentityProvider, tool } from '@behalf/core';
import { scriptedModel } from '@behalf/core/testing';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { call, lastResult, named, opened, promptOf, prompts, toolsOf } from '../../test/apps.js';

test('<Agent> renders its parts in order, and passes on the model settings', async () => {
  const own = scriptedModel(['ok']);
  const settings = { temperature: 0, maxTokens: 50, topP: 0.9, providerOptions: { openai: { user: 'u' } } };
  const Rules = () => <p>Rules.</p>;
  const sections = [
    { id: 'day', content: 'Monday.' },
    { id: 'rules', content: <Rules />, audience: 'model' },
  ];
  const { session } = await opened(
    <Agent system="System." model={own} tools={[named('a')]} knobs={{ n: knob(1) }} sections={sections} {...settings}>
      <Section>Child.</Section>
      <Tool tool={named('b')} />
    </Agent>,
  );
  await session.send('hi');
  expect(prompts(own)[0]).toMatch(/^System.\n\nMonday.\n\nRules.\n\nChild.\n\n## Knobs/);
  expect(toolsOf(own)).toEqual([['a', 'b', 'set_knob']]);
  expect(own.requests[0]).toMatchObject(settings);
});

test('a later <Model> overrides only what it names, step by step', async () => {
  const second = scriptedModel(['From the second.']);
  const Root = () => (
    <Agent temperature={0.2} topP={0.5} tools={[named('a')]}>
      {useStep().step > 1 && <Model model={second} topP={1} />}
    </Agent>
  );
  const { session } = await opened(Root, [call('a')]);
  expect((await session.send('hi')).text).toBe('From the second.');
  expect(second.requests[0]).toMatchObject({ temperature: 0.2, topP: 1 });
});

const answer = { type: 'object', properties: { answer: { type: 'string' } }, required: ['answer'] };

test.each([
  [{ type: 'json' }, 'json'],
  [{ type: 'json_schema', schema: answer, name: 'response' }, 'json_schema'],
  [{ type: 'json_schema', schema: z.object({ answer: z.string() }) }, 'json_schema'],
  [z.object({ answer: z.string() }), 'json_schema'],
])('a response format is sent and enforced (%#)', async (responseFormat, type) => {
  const { session, model } = await opened(<Agent responseFormat={responseFormat} />, ['Yes.', '{"answer":"yes"}']);
  expect((await session.send('hi')).output).toEqual({ answer: 'yes' });
  expect(model.requests[0].responseFormat.type).toBe(type);
});

test('an inline tool is validated and filtered like any other', async () => {
  const input = z.object({ n: z.number() });
  const Root = () => <Tool name="twice" description="Doubles" input={input} run={({ n }) => n * 2} />;
  const script = [call('twice', { n: 'x' }), call('twice', { n: 13 }), call('twice', { n: 2 }), 'ok'];
  const { session, model } = await opened(Root, script, { filter: (c) => (c.input.n === 13 ? 'deny' : undefined) });
  expect((await session.send('go')).receipt.map(({ outcome }) => outcome)).toEqual(['failed', 'denied', 'ok']);
  expect(lastResult(model)).toBe('4');
});

test('a toolset in the tree is asked at each step, and closed when the app stops', async () => {
  const lists = [[named('a')], [named('b')]];
  const toolset = { tools: async () => lists.shift(), close: vi.fn() };
  const { app, session, model } = await opened(<Agent tools={[toolset, [named('c')]]} />, [call('a'), 'ok']);
  await session.send('go');
  await app.stop();
  await app.stop();
  expect([toolsOf(model).join(' '), toolset.close.mock.calls.length]).toEqual(['a,c b,c', 1]);
});

test('a toolset that each render makes anew is refused before it opens a connection', async () => {
  const tools = vi.fn(() => [named('a')]);
  const Files = () => <Agent tools={[{ tools, close() {} }]} />;
  const { error } = await (await opened(Files)).session.send('go');
  expect(error).toMatchObject({ code: 'RENDER_LOOP', message: expect.stringMatching(/<Files>.*outside/) });
  expect(tools).not.toHaveBeenCalled();
});

const Summary = ({ tone = 'plain' }) => <Agent system={`Summarise, ${tone}.`} />;

test.each([
  [agentComponent({ system: 'Summarise, short.' }), 'Summarise, short.'],
  [Summary, 'Summarise, plain.'],
  [<Summary tone="warm" />, 'Summarise, warm.'],
])('ctx.spawn takes components and elements (%#)', async (child, prompt) => {
  const input = { messages: [{ role: 'user', content: 'Text.' }] };
  const run = async (_, { spawn }) => (await spawn(child, input)).text;
  const { session, model } = await opened(<Agent tools={[named('sum', { run })]} />, [call('sum'), 'Gist.', 'ok']);
  await session.send('go');
  expect([prompts(model)[1], lastResult(model)]).toEqual([prompt, 'Gist.']);
});

test('spawning stops at a depth of ten', async () => {
  const Nest = () => (
    <Tool name="down" description="Down" run={async (_, { spawn }) => (await spawn(Nest, 'go')).text} />
  );
  const { session } = await opened(Nest, ({ messages }) => (messages.at(-1).role === 'user' ? call('down') : 'up'));
  const { receipt, status } = await session.send('go');
  expect([status, receipt.length, receipt.find(({ outcome }) => outcome !== 'ok')]).toMatchObject([
    'done',
    11,
    { outcome: 'failed', path: { length: 10 } },
  ]);
});

test("a tool can set state after it has waited for its child's approval", async () => {
  const Child = () => <Tool tool={named('pay', { requiresConfirmation: true })} />;
  const Root = () => {
    const [, set] = useSessionState('paid', '');
    return <Tool name="hand" description="Hands" run={async (_, { spawn }) => set((await spawn(Child, 'go')).text)} />;
  };
  const { session, values } = await opened(Root, [call('hand'), call('pay'), 'Paid.', 'ok']);
  const { pending } = await session.send('go');
  await session.decide(pending[0].approvalId, { approve: true });
  expect(await values()).toEqual({ paid: 'Paid.' });
});

test('is named for its component, and refuses what is no component', async () => {
  expect(createApp(Summary).name).toBe('Summary');
  expect(() => createApp({ system: 'Help.' })).toThrow('takes a component or an element');
  expect(await promptOf(Summary)).toBe('Summarise, plain.');
});

const principal = new LocalIdentityProvider().issue({ agentClass: 'A', systemPrompt: '', toolNames: [], model: '' });
const helper = createApp(Summary, { id: 'helper', principal });
const tools = [
  named('look'),
  named('fail', { run: () => Promise.reject(new Error('down')) }),
  named('pay', { risk: 'WRITE' }),
  named('wipe'),
  tool({ name: 'add', description: 'Adds', input: z.object({ n: z.number() }), run: ({ n }) => n + 1 }),
  helper.asTool(),
];
const long = 'word '.repeat(100);

test.each([
  { name: 'a conversation', script: ['a', 'b'], turns: 2 },
  { name: 'parallel calls', script: [{ toolCalls: [{ name: 'look' }, { name: 'fail' }] }, 'a'] },
  { name: 'bad calls', script: [call('fail'), call('add', { n: 'x' }), call('nope'), 'a'] },
  { name: 'an approval', script: [call('pay'), 'a'], approve: true },
  { name: 'a refusal', script: [call('pay'), 'a'], approve: false },
  { name: 'a call out of scope', script: [call('wipe'), 'a'] },
  { name: 'a child', script: [call('Summary', { prompt: 'x' }), 'gist', 'a'] },
  { name: 'the step limit', script: () => call('look') },
  { name: 'a model that fails', script: [new Error('no'), 'a'], turns: 2 },
  { name: 'a repaired output', script: ['no', '{"answer":"a"}'], format: z.object({ answer: z.string() }) },
  { name: 'trimming', script: () => long, turns: 8, budget: 900 },
])('$name gives the same journal as through the builder', async ({ script, turns = 1, approve, format, budget }) => {
  const scope = () => AuthorityScope.of({ actions: ['look', 'fail', 'pay', 'add', 'Summary'] });
  const models = [scriptedModel(script), scriptedModel(script)];
  const builder = AgentBuilder.create()
    .id('a')
    .name('A')
    .systemPrompt('Help.')
    .llm(models[0])
    .tools(tools)
    .maxSteps(10);
  builder.principal(principal).authorityScope(scope());
  if (format) builder.responseFormat(format);
  if (budget) builder.maxContextTokens(budget);
  const tokenBudget = budget && { maxTokens: budget, fill: 0.6 };
  const Root = () => (
    <Agent system="Help." model={models[1]} tools={tools} responseFormat={format} tokenBudget={tokenBudget} />
  );
  const journals = [];
  for (const agent of [builder.build(), createApp(Root, { id: 'a', name: 'A', principal, scope: scope() })]) {
    const session = await agent.session('s');
    for (let turn = 0; turn < turns; turn++) {
      const { pending } = await session.send(`turn ${turn}`);
      if (approve !== undefined) await session.decide(pending[0].approvalId, { approve });
    }
    const varying = ['at', 'expiresAt', 'approvalId'];
    const text = JSON.stringify(await session.entries(), (key, value) => (varying.includes(key) ? 0 : value));
    journals.push(JSON.parse(text.replace(/[0-9a-f]{8}-[0-9a-f-]{27}/g, 'id')));
  }
  expect(journals[1]).toEqual(journals[0]);
  expect(models[1].requests).toEqual(models[0].requests);
  expect(journals[0].some(({ type }) => type === 'compaction')).toBe(Boolean(budget));
});

test('a scope among the props ends the turn before the model is asked, and says where it belongs', async () => {
  const model = scriptedModel(['Done.']);
  const { error } = await createAgent({ model, scope: AuthorityScope.of({ actions: [] }) }).run('Go');
  expect(error).toMatchObject({ code: 'INVALID_SETTING', message: expect.stringContaining('second argument') });
  expect(model.requests).toEqual([]);
});

test('a misnamed guard is refused on a tool that shares its schema with a sound one', async () => {
  const tree = (
    <Agent model={scriptedModel(['Done.'])}>
      <Tool name="look" description="Looks" run={() => 1} />
      <Tool name="pay" description="Pays" needsApproval run={() => 1} />
    </Agent>
  );
  expect((await createApp(tree).run('Go')).error?.message).toContain('Name it "requiresConfirmation"');
});

test('a guard beside a ready-made tool is refused, since it would not apply', async () => {
  const { session, model } = await opened(<Tool tool={named('pay')} requiresConfirmation />, [call('pay'), 'Paid.']);
  expect((await session.send('Go')).error?.message).toMatch(/<Tool>.*"requiresConfirmation"/);
  expect(model.requests).toEqual([]);
});

test('a schema that is written in the component holds for its own step only', async () => {
  const Root = () => <Agent responseFormat={z.object({ refund: z.number().max(Number(useStep().task)) })} />;
  const app = createApp(Root, { model: scriptedModel(() => '{"refund":50}') });
  expect((await app.run('100')).output).toEqual({ refund: 50 });
  expect((await app.run('10')).error?.code).toBe('INVALID_OUTPUT');
});

test.each([
  ['refund', undefined],
  ['refnud', 'UNKNOWN_INPUT_RULE'],
])('a bound on the input of "%s" keeps a tool of the tree from running', async (name, code) => {
  const run = vi.fn();
  const scope = AuthorityScope.of({ inputs: { [name]: z.object({ amount: z.number().max(100) }) } });
  const tree = <Tool name="refund" description="Refunds" input={z.object({ amount: z.number() })} run={run} />;
  const { session } = await opened(tree, [call('refund', { amount: 500 }), 'ok'], { scope });
  const { error } = await session.send('Go');
  expect([error?.code, run.mock.calls]).toEqual([code, []]);
});
