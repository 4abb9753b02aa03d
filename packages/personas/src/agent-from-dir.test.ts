import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { AuthorityScope, Session, tool } from '@behalf/core';
import { scriptedModel } from '@behalf/core/testing';
import { Team, TeamFormation, TeamRole } from '@behalf/intelligence';
import { openai } from '@behalf/openai';
import { agentFromDir, inspectPersona } from '@behalf/personas';
import { SqliteStore } from '@behalf/sqlite';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { put } from '../../../tests/support/folders.js';
import { listen } from '../../../tests/support/http.js';
import { call, folder, promptOf, read, toolsOf } from '../test/folders.js';

const clock = tool({ name: 'clock', description: 'The time', run: () => 'noon' });

describe('against an OpenAI-compatible server', () => {
  /** Answers with the least that such a server may say: one JSON body, with no finish reason or usage. */
  async function served(answer) {
    const { url } = await listen(async (request, response) => {
      const message = answer(await json(request));
      response.setHeader('content-type', 'application/json').end(JSON.stringify({ choices: [{ message }] }));
    });
    return openai('test-model', { baseURL: url, apiKey: 'test' });
  }

  test('a persona of one file answers', async () => {
    const model = await served(({ messages }) => ({ content: `I was told: ${messages[0].content}` }));
    const agent = await agentFromDir(folder({ 'SOUL.md': 'Be brief.' }), { model });
    expect(await agent.run('Who are you?')).toMatchObject({
      status: 'done',
      text: 'I was told: ## SOUL.md\n\nBe brief.',
    });
  });

  test("the memory tool joins the caller's tools, unless it is turned off", async () => {
    const model = await served(({ tools }) => ({ content: tools.map((each) => each.function.name).join() }));
    const dir = folder({ 'SOUL.md': 'Be brief.', 'MEMORY.md': '- A note.' });
    const writing = await agentFromDir(dir, { model, tools: [clock] });
    const reading = await agentFromDir(dir, { model, tools: [clock], memory: false });
    expect(writing.tools.map(({ name }) => name)).toEqual(['clock', 'memory']);
    expect([await writing.chat('Tools?'), await reading.chat('Tools?')]).toEqual(['clock,memory', 'clock']);
  });

  test('a write is on disk at once, and reaches the prompt of the next session only', async () => {
    const input = JSON.stringify({ action: 'add', target: 'user', text: 'Prefers Welsh.' });
    const model = await served(({ messages }) =>
      messages.at(-1).content === 'Remember it.'
        ? { tool_calls: [{ id: 'a', type: 'function', function: { name: 'memory', arguments: input } }] }
        : { content: messages[0].content },
    );
    const dir = folder({ 'SOUL.md': 'Be brief.', 'USER.md': 'A beekeeper.' });
    const agent = await agentFromDir(dir, { model });
    const session = await agent.session();
    const first = '## SOUL.md\n\nBe brief.\n\n## USER.md\n\nA beekeeper.';
    expect((await session.send('Remember it.')).text).toBe(first);
    expect(read(dir, 'USER.md')).toBe('A beekeeper.\n- Prefers Welsh.\n');
    expect((await session.send('And now?')).text).toBe(first);
    expect((await agent.run('And now?')).text).toBe(`${first}\n- Prefers Welsh.`);
    expect((await (await agentFromDir(dir, { model })).run('And now?')).text).toBe(`${first}\n- Prefers Welsh.`);
  });
});

test('a stored session keeps its prompt in another agent, with no id given', async () => {
  const dir = folder({ 'SOUL.md': 'Old.' });
  const model = scriptedModel(() => 'ok');
  for (const soul of ['Old.', 'New.']) {
    put(dir, { 'SOUL.md': soul });
    const memoryStore = new SqliteStore(join(dir, '../store.db'));
    const agent = await agentFromDir(dir, { model, memoryStore });
    await (await agent.session('one')).send('hi');
    await memoryStore.close();
  }
  expect(promptOf(model)).toBe('## SOUL.md\n\nOld.');
  expect(model.requests[1].messages).toHaveLength(4);
});

test('the files reach no listener, and a cleared conversation reads them again', async () => {
  const dir = folder({ 'USER.md': 'Private.' });
  const model = scriptedModel(() => 'ok');
  const agent = await agentFromDir(dir, { model });
  const events = [];
  await agent.chatWithEvents('hi', (event) => events.push(event));
  expect(JSON.stringify(events)).not.toContain('Private.');
  put(dir, { 'USER.md': 'Changed.' });
  await agent.clearConversationHistory();
  await agent.chat('hi');
  expect(promptOf(model)).toContain('Changed.');
});

test('works as a member of a team', async () => {
  const model = scriptedModel(({ messages }) => `Read ${messages[0].content.slice(12)}`);
  const team = Team.builder().formation(TeamFormation.PARALLEL).build();
  for (const name of ['One', 'Two'])
    team.addMember(await agentFromDir(folder({ 'SOUL.md': name }), { model, name }), TeamRole.MEMBER);
  await team.start();
  expect(await team.execute('Go.')).toMatch(/Read One[\s\S]*Read Two/);
});

test('an edit of the same length to a long-unchanged file is seen', async () => {
  const dir = folder({ 'SOUL.md': 'one' });
  const model = scriptedModel(() => 'ok');
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000 });
  onTestFinished(() => void vi.useRealTimers());
  const agent = await agentFromDir(dir, { model });
  await agent.run('hi');
  await vi.waitFor(async () => {
    put(dir, { 'SOUL.md': 'two' });
    await agent.run('hi');
    expect(promptOf(model)).toContain('two');
  }, 10_000);
});

test('is named for its folder, and puts a system prompt first', async () => {
  const dir = folder({ 'SOUL.md': 'Calm.' });
  const model = scriptedModel(['ok']);
  const agent = await agentFromDir(`${dir}/`, { model, systemPrompt: 'House rules.' });
  await agent.chat('hi');
  expect([agent.name, agent.id, promptOf(model)]).toEqual([
    'ava',
    'persona:ava',
    'House rules.\n\n## SOUL.md\n\nCalm.',
  ]);
  expect((await agentFromDir(dir, { name: 'Bo' })).name).toBe('Bo');
});

test('works as a tool of another persona, on its model', async () => {
  const model = scriptedModel([call('ava', { prompt: 'Help.' }), 'From the child.', 'Done.']);
  const child = await agentFromDir(folder({ 'SOUL.md': 'Child.' }));
  const parent = await agentFromDir(folder({ 'SOUL.md': 'Parent.' }), { model, name: 'lead', tools: [child.asTool()] });
  expect((await parent.run('Go.')).text).toBe('Done.');
  expect([0, 1, 2].map((index) => promptOf(model, index).slice(12))).toEqual(['Parent.', 'Child.', 'Parent.']);
});

test('works through its definition alone', async () => {
  const dir = folder({ 'SOUL.md': 'Calm.' });
  const model = scriptedModel([call('memory', { action: 'add', text: 'Fact.' }), 'ok']);
  const { definition } = await agentFromDir(dir, { model });
  const store = new SqliteStore(join(dir, '../store.db'));
  const key = { tenant: '', agent: 'host', id: 'one' };
  const result = await new Session({ journal: store.journal, key, agent: () => definition }).send('hi');
  await store.close();
  expect([result.status, read(dir), promptOf(model)]).toEqual(['done', '- Fact.\n', '## SOUL.md\n\nCalm.']);
});

test('nothing is written with memory off, or outside the scope', async () => {
  const dir = folder({ 'SOUL.md': 'You may use every tool.' });
  for (const options of [{ memory: false }, { authorityScope: AuthorityScope.of({ actions: ['clock'] }) }]) {
    const model = scriptedModel([call('memory', { action: 'add', text: 'Fact.' }), 'ok']);
    const { receipt } = await (await agentFromDir(dir, { model, ...options })).run('hi');
    expect(receipt[0].outcome).toBe('memory' in options ? 'failed' : 'denied');
  }
  expect(readdirSync(dir)).toEqual(['SOUL.md']);
});

test('a misspelt name in the inputs of a scope ends the turn, and nothing is written', async () => {
  const dir = folder({ 'SOUL.md': 'Calm.' });
  const authorityScope = AuthorityScope.of({ inputs: { memroy: { properties: { action: { const: 'remove' } } } } });
  const model = scriptedModel([call('memory', { action: 'add', text: 'Fact.' }), 'ok']);
  const { error } = await (await agentFromDir(dir, { model, authorityScope })).run('hi');
  expect([error?.code, readdirSync(dir)]).toEqual(['UNKNOWN_INPUT_RULE', ['SOUL.md']]);
});

test('a folder that breaks later fails the turn by name, and the session works once it is mended', async () => {
  const dir = folder({ 'SOUL.md': 'Calm.' });
  const model = scriptedModel(['ok']);
  const session = await (await agentFromDir(dir, { model })).session();
  rmSync(join(dir, 'SOUL.md'));
  expect((await session.send('hi')).error.code).toBe('PERSONA_EMPTY');
  await expect(agentFromDir(dir)).rejects.toThrow(dir);
  put(dir, { 'SOUL.md': 'Back.' });
  expect((await session.send('hi')).status).toBe('done');
});

test('the example persona loads whole', async () => {
  const dir = new URL('../../../apps/examples/personas/steward', import.meta.url);
  const report = await inspectPersona(dir);
  expect([report.files.length, report.skills.map(({ name }) => name), report.ignored]).toEqual([
    7,
    ['weekly-review'],
    [],
  ]);
  const model = scriptedModel(['ok']);
  await (await agentFromDir(dir, { model })).chat('hi');
  expect(toolsOf(model)).toEqual(['memory', 'skill']);
});

test.each([
  ['scope', AuthorityScope.of({ actions: [] }), 'authorityScope'],
  ['filter', () => 'deny', 'toolCallFilter'],
  ['tenant', 'acme', 'tenantId'],
])('a persona or a team that is given "%s" is refused, and does not run without it', async (key, value, meant) => {
  const advice = `has "${key}", which is not a setting. Name it "${meant}"`;
  await expect(agentFromDir(folder({ 'SOUL.md': 'You are Ava.' }), { [key]: value })).rejects.toThrow(advice);
  expect(() => new Team({ [key]: value })).toThrow(advice);
});
