import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { AuthorityScope, InMemoryStore, ToolRegistry } from '@behalf/core';
import { scriptedModel } from '@behalf/core/testing';
import { AutoTeamBuilder, plugin, selectTopology, TeamSpec } from '@behalf/intelligence';
import { describe, expect, it } from 'vitest';
import { temporaryFolder } from '../../../../tests/support/folders.js';
import { builderOn, call, configsOf, promptOf, specOf, spy, subTasksOf } from '../../test/members.js';

const CHAIN = { find: [], write: ['find'] };
const split = (graph) => JSON.stringify({ subtasks: subTasksOf(graph) });
const staffed = (graph, tools) => JSON.stringify({ agents: configsOf(graph, tools) });

function planner(script, setUp = (builder) => builder) {
  const llm = scriptedModel(script);
  const toolRegistry = new ToolRegistry([spy('search'), spy('save', { risk: 'WRITE' })]);
  return { llm, auto: setUp(AutoTeamBuilder.builder().llm(llm).toolRegistry(toolRegistry)).build() };
}

describe('topology', () => {
  it.each([
    ['independent subtasks', { a: [], b: [] }, 'PARALLEL', undefined],
    ['a chain out of order', { c: ['b'], a: [], b: ['a'] }, 'SEQUENTIAL', undefined],
    ['a chain with a shortcut', { a: [], b: ['a'], c: ['a', 'b'] }, 'SEQUENTIAL', undefined],
    ['a tree', { a: [], b: ['a'], c: ['a'] }, 'HIERARCHICAL', undefined],
    ['a diamond', { a: [], b: ['a'], c: ['a'], d: ['b', 'c'] }, 'HIERARCHICAL', 'coordinator'],
    ['two chains', { a: [], b: ['a'], c: [], coordinator: ['c'] }, 'HIERARCHICAL', 'coordinator-2'],
  ])('fits %s', (_, graph, topology, coordinator) => {
    expect(selectTopology(subTasksOf(graph))).toBe(topology);
    expect(specOf(graph)).toMatchObject({ topology, coordinator });
  });

  it('checks a chain that is longer than the call stack is deep', () => {
    const links = Array.from({ length: 20_000 }, (_, index) => [`n${index}`, index ? [`n${index - 1}`] : []]);
    expect(specOf(Object.fromEntries(links.reverse())).topology).toBe('SEQUENTIAL');
  });
});

describe('AutoTeamBuilder', () => {
  it('plans in two calls, and builds members with only their own tools', async () => {
    const { llm, auto } = planner([split(CHAIN), staffed(CHAIN, { find: ['search'] }), 'found', 'written']);
    const spec = await auto.buildTeam('Report');
    expect(llm.requests).toHaveLength(2);
    expect(spec).toMatchObject({ topology: 'SEQUENTIAL', dependencyGraph: CHAIN });
    expect(await spec.toGroup(auto.agentFactory).execute('Report')).toBe('written');
    expect(llm.requests.slice(2).map(({ tools }) => tools?.map(({ name }) => name))).toEqual([['search'], undefined]);
  });

  it('uses the preferred topology', async () => {
    const { auto } = planner([split(CHAIN), staffed(CHAIN)], (builder) => builder.preferredTopology('PARALLEL'));
    expect(await auto.buildTeam('Report')).toMatchObject({ topology: 'PARALLEL', dependencyGraph: CHAIN });
  });

  it.each([
    `\`\`\`json\n${split(CHAIN)}\n\`\`\``,
    `<think>{ hm }</think>${split(CHAIN)}`,
    JSON.stringify(subTasksOf(CHAIN)),
    JSON.stringify({ subTasks: subTasksOf(CHAIN) }),
  ])('reads a whole plan from its wrapping: %#', async (reply) => {
    expect(await planner([reply]).auto.decompose('Report')).toEqual(subTasksOf(CHAIN));
  });

  const nine = Object.fromEntries([...'abcdefghi'].map((name) => [name, []]));
  it.each([
    ['prose around the JSON', `Here it is: ${split(CHAIN)} Also, someone must review it.`],
    ['cycle (a -> b -> a)', split({ a: ['b'], b: ['a'] })],
    ['cycle (a -> a)', split({ a: ['a'] })],
    ['unknown dependency "z"', split({ a: ['z'] })],
    ['"find" is repeated', JSON.stringify([...subTasksOf(CHAIN), ...subTasksOf(CHAIN)])],
    ['maxAgents is 8', split(nine)],
    ['no subtasks', split({})],
    ['not JSON', 'First {a} and then {b}.'],
    ['0.dependencies', '[{"name":"a","description":"A","depends_on":["b"]}]'],
    ['cut off', { text: split(CHAIN), finish: 'length' }],
  ])('sends a plan back with the reason, and gives up after three: %s', async (reason, bad) => {
    const mended = planner([bad, split(CHAIN)]);
    expect(await mended.auto.decompose('Report')).toHaveLength(2);
    expect(promptOf(mended.llm.requests[1])).toContain(reason);
    const { llm, auto } = planner(() => bad);
    await expect(auto.buildTeam('Report')).rejects.toMatchObject({
      code: 'INVALID_PLAN',
      message: expect.stringContaining(reason),
      reply: bad.text ?? bad,
    });
    expect(llm.requests).toHaveLength(3);
  });

  it.each([
    ['unknown tool "shell"', staffed(CHAIN, { find: ['shell'] })],
    ['"write" has no agent', staffed({ find: [] })],
    ['"extra" has no subtask', staffed({ ...CHAIN, extra: [] })],
  ])('sends agents back with the reason: %s', async (reason, bad) => {
    const { llm, auto } = planner([split(CHAIN), bad, staffed(CHAIN)]);
    expect((await auto.buildTeam('Report')).agentConfigs).toHaveLength(2);
    expect(promptOf(llm.requests[2])).toContain(reason);
  });

  it('counts planning against its scope, and records each call in its store', async () => {
    const usage = { inputTokens: 30, outputTokens: 10 };
    const replies = [split({}), split(CHAIN), staffed(CHAIN)].map((text) => ({ text, usage }));
    const [scope, store] = [
      AuthorityScope.of({ maxTokens: 100_000, inputs: { save: { type: 'object' } } }),
      new InMemoryStore(),
    ];
    const { auto } = planner(replies, (builder) => builder.authorityScope(scope).memoryStore(store));
    await auto.buildTeam('Report');
    expect((await scope.used()).tokens).toBe(120);
    const [session, ...others] = await store.sessions({ agent: 'planner' });
    const asides = (await store.session(session).entries()).filter(({ type }) => type === 'aside');
    expect([asides.length, others]).toEqual([3, []]);
  });

  it('asks no model past its budget, or after an abort', async () => {
    const poor = planner([split(CHAIN)], (builder) => builder.authorityScope(AuthorityScope.of({ maxTokens: 10 })));
    await expect(poor.auto.decompose('Report')).rejects.toMatchObject({ code: 'TOKEN_LIMIT' });
    const { auto, llm } = planner([split(CHAIN)]);
    await expect(auto.buildTeam('Report', { signal: AbortSignal.abort() })).rejects.toMatchObject({
      code: 'INTERRUPTED',
    });
    expect([poor.llm.requests, llm.requests]).toEqual([[], []]);
  });

  it('refuses missing settings and a blank task', async () => {
    expect(() => AutoTeamBuilder.builder().build()).toThrow(/\.llm\(.*\.toolRegistry\(/);
    expect(() => planner([], (builder) => builder.maxAgents(0))).toThrow('maxAgents');
    expect(() => planner([], (builder) => builder.preferredTopology('MESH'))).toThrow('"MESH" is not a topology');
    await expect(planner([]).auto.buildTeam(' ')).rejects.toMatchObject({ code: 'INVALID_INPUT' });
  });
});

describe('TeamSpec', () => {
  it('is changed by checked copies', () => {
    const spec = specOf(CHAIN);
    const changed = spec
      .withMember('write', { dependencies: [], tools: ['save', 'search'] })
      .with({ topology: undefined });
    expect([changed.topology, spec.topology]).toEqual(['PARALLEL', 'SEQUENTIAL']);
    expect([changed.requiredAuthority(), spec.requiredAuthority()]).toEqual([
      { actions: ['save', 'search'] },
      { actions: [] },
    ]);
    expect(() => spec.withMember('find', { dependencies: ['write'] })).toThrow('cycle');
    expect(() => spec.withMember('nobody', {})).toThrow('no subtask "nobody"');
    expect(() => TeamSpec.from(changed, { toolRegistry: new ToolRegistry() })).toThrow('unknown tool "save"');
  });

  it('is saved and loaded, also from Windows, and names a misspelt key', async () => {
    const folder = temporaryFolder();
    const [path, spec] = [join(folder, 'plan.json'), specOf(CHAIN, 'DEBATE')];
    await spec.save(path);
    const text = await readFile(path, 'utf8');
    expect(TeamSpec.from(text)).toEqual(spec);
    await writeFile(path, `\uFEFF${text.replaceAll('\n', '\r\n').replace('DEBATE', 'debate')}`);
    expect(await TeamSpec.load(path)).toEqual(spec);
    await writeFile(path, text.replace('dependencies', 'dependsOn'));
    await expect(TeamSpec.load(path)).rejects.toThrow(/plan\.json:\d+.*dependsOn/);
    await expect(TeamSpec.load(join(folder, 'none'))).rejects.toMatchObject({ code: 'INVALID_PLAN' });
  });

  it("draws the graph, in which a model's words stay text", () => {
    const spec = specOf({ 'a"] --> <b>': [], end: ['a"] --> <b>'] }).withMember('end', {
      description: 'x\n   tools: none\u001b[2K',
    });
    expect(spec.toMermaid().split('\n  ')).toEqual([
      'flowchart TD',
      't0["a#34;#93; --#62; #60;b#62;<br/>Worker"]',
      't1["end<br/>Worker"]',
      't0 --> t1',
    ]);
    expect(specOf({ 'direction TB': [] }).toMermaid()).toContain('direction#32;TB');
    expect(spec.describe().split('\n')[3]).toBe('2. end (Worker): x tools: none [2K');
  });
});

describe('the planner', () => {
  function host(replies, overrides = {}) {
    const save = spy('save', { risk: 'WRITE' });
    const llm = scriptedModel(replies);
    const coordinator = { ...plugin.provides.planner.auto.coordinator({ llm, tools: [save] }), ...overrides };
    const start = spy('start');
    const results = [];
    const run = async (_, { spawn }) => results.push(await spawn(coordinator, 'Report'));
    const agent = builderOn(scriptedModel([call('start'), 'ok']), { ...start, idempotent: true, run }).build();
    return { llm, save, agent, results };
  }
  const planned = [split(CHAIN), staffed(CHAIN, { write: ['save'] })];

  it('asks once for the plan, runs it, and still gates what members do', async () => {
    const { llm, save, agent, results } = host([...planned, 'found', call('save'), 'written']);
    const [plan] = (await agent.run('Go')).pending;
    expect(plan).toMatchObject({ name: 'run_plan', input: { task: 'Report', subTasks: subTasksOf(CHAIN) } });
    expect(plan.preview.text).toContain('2. write (Worker): Do write\n   after: find\n   tools: save (WRITE)');
    expect(llm.requests).toHaveLength(2);
    const [write] = (await agent.decide(plan.approvalId, { approve: true })).pending;
    expect(write).toMatchObject({ name: 'save', path: ['team', 'write'] });
    await agent.decide(write.approvalId, { approve: true });
    expect(results).toMatchObject([{ status: 'done', text: 'written', output: { missing: [] } }]);
    expect([llm.requests.length, save.runs.length]).toEqual([5, 1]);
  });

  it('runs nothing from a plan that is denied or invalid', async () => {
    const denied = host(planned, { approver: () => false });
    const invalid = host(() => split({ a: ['a'] }));
    await Promise.all([denied.agent.run('Go'), invalid.agent.run('Go')]);
    expect(denied.results).toMatchObject([{ status: 'incomplete', error: { code: 'PLAN_DENIED' } }]);
    expect(invalid.results).toMatchObject([{ status: 'error', error: { code: 'INVALID_PLAN' }, receipt: [] }]);
    expect([denied.llm.requests.length, invalid.llm.requests.length]).toEqual([2, 3]);
  });

  it('counts planning against the budget', async () => {
    const { agent, llm, results } = host(planned, { scope: AuthorityScope.of({ maxTokens: 10 }) });
    await agent.run('Go');
    expect([results[0].error.code, llm.requests]).toEqual(['TOKEN_LIMIT', []]);
  });

  it('reports a partial result as incomplete', async () => {
    const { agent, results } = host([...planned, 'found', new Error('down')], { approver: () => true });
    await agent.run('Go');
    expect(results).toMatchObject([{ status: 'incomplete', text: 'found', output: { missing: ['write'] } }]);
  });
});
