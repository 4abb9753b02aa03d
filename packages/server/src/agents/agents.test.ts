import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { AgentBuilder, AuthorityScope, LocalIdentityProvider, registry, tool, verifyPrincipal } from '@behalf/core';
import { scriptedModel } from '@behalf/core/testing';
import { AgentFactory } from '@behalf/server';
import { describe, expect, test, vi } from 'vitest';
import { temporaryFolder } from '../../../../tests/support/folders.js';
import { calls, obedient, serve, write } from '../../test/harness.js';

const useProvider = () =>
  registry.use({ name: 'acme', spi: 1, provides: { model: { acme: (name) => scriptedModel(() => `I am ${name}`) } } });

describe('AgentFactory', () => {
  test('gives each role its own goal and fitting tools, a principal, and a scope for a day', async () => {
    const model = obedient();
    const factory = new AgentFactory(() => model, temporaryFolder());
    const agents = ['assistant', 'developer', 'reviewer', 'architect', 'tester', 'poet'].map((role) =>
      factory.createAgent(`${role}-1`, role),
    );
    const [, developer, reviewer] = agents;
    expect(new Set(agents.map(({ description }) => description)).size).toBe(6);
    expect(developer.tools.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['file_write', 'shell', 'git_write']),
    );
    expect(reviewer.tools.map(({ name }) => name).sort()).toEqual([
      'file_list',
      'file_read',
      'file_search',
      'git_read',
    ]);
    expect(verifyPrincipal(developer.principal)).toBe(true);
    expect((developer.definition.scope.expiresAt - Date.now()) / 3_600_000).toBeCloseTo(24, 1);
    await agents[5].chat('hello');
    expect(model.requests[0].messages[0].content).toMatch(/work of a poet.*Domain: behalf-server/s);
  });

  test('builds agents that ask before they write, and stay in the workspace', async () => {
    const root = temporaryFolder({ 'ws/a.txt': 'a', 'outside.txt': 'b' });
    const agent = new AgentFactory(obedient, join(root, 'ws')).createAgent('dev', 'developer');
    expect((await agent.run(write('b.txt'))).status).toBe('pending');
    expect(existsSync(join(root, 'ws/b.txt'))).toBe(false);
    await expect(agent.executeAction('file_read', { path: '../outside.txt' })).rejects.toThrow('outside');
  });

  test('takes a goal, a domain, tools and any installed provider, which needs a model', async () => {
    useProvider();
    const supplier = vi.fn(obedient);
    const factory = new AgentFactory(supplier, temporaryFolder());
    const tools = [tool({ name: 'extra', description: 'More', run: () => 'ran' })];
    const agent = factory.createAgent('a', 'reviewer', {
      goal: 'Rhyme',
      domain: 'verse',
      provider: 'acme',
      model: 'big',
      tools,
    });
    expect([await agent.chat('hi'), await agent.executeAction('extra'), agent.description]).toEqual([
      'I am big',
      'ran',
      'Rhyme',
    ]);
    expect(supplier).not.toHaveBeenCalled();
    expect(() => factory.createAgent('b', 'reviewer', { provider: 'acme' })).toThrow('no model');
  });
});

describe("a session's agents", () => {
  test('can be added, addressed, switched and removed, and every watcher is told', async () => {
    const { connect } = await serve();
    const [client, watcher] = [await connect(), await connect()];
    await watcher.ask('attach', {}, 'attached');
    const speaker = async (fields = {}) =>
      (await client.ask('chat', { message: 'hi', ...fields }, 'run-start')).agentId;
    await client.ask('agent_add', { role: 'reviewer' }, 'agents');
    const { agents } = await client.ask('agent_add', { role: 'reviewer' }, 'agents');
    expect(agents.map(({ id }) => id)).toEqual(['assistant', 'reviewer', 'reviewer-2']);
    expect([await speaker(), await speaker({ agentId: 'reviewer' })]).toEqual(['assistant', 'reviewer']);
    await client.ask('agent_switch', { agentId: 'reviewer-2' }, 'agents');
    expect(await speaker()).toBe('reviewer-2');
    await client.next('run-end');
    expect((await client.ask('agent_remove', { agentId: 'reviewer-2' }, 'agents')).activeAgentId).toBe('assistant');
    await client.chat(write('a.txt'));
    expect((await client.ask('agent_remove', { agentId: 'assistant' }, 'error')).message).toContain('middle of a turn');
    await watcher.next('approval-required');
    expect(watcher.frames.filter(({ type }) => type === 'agents')).toHaveLength(4);
  });

  test('use only the configured model and the allowed ones', async () => {
    useProvider();
    const client = await (await serve((builder) => builder.allowedModels('acme:small'))).connect();
    expect(
      (await client.ask('agent_add', { role: 'tester', provider: 'acme', model: 'big' }, 'error')).message,
    ).toContain('test:obedient, acme:small');
    await client.ask('agent_add', { role: 'tester', name: 'small', provider: 'acme', model: 'small' }, 'agents');
    await client.ask('agent_add', { role: 'tester', name: 'same', model: 'test:obedient' }, 'agents');
    expect((await client.chat('hi', { agentId: 'small' })).text).toBe('I am small');
    expect((await client.chat('hi', { agentId: 'same' })).text).toBe('You said hi');
  });
});

describe("a user's own agent", () => {
  const support = () =>
    AgentBuilder.create()
      .llm(obedient())
      .systemPrompt('Help')
      .principalProvider(new LocalIdentityProvider())
      .authorityScope(AuthorityScope.of({ actions: ['refund'] }))
      .tools(['refund', 'erase'].map((name) => tool({ name, description: name, risk: 'WRITE', run: () => 'done' })))
      .knowledge({ name: 'policy', kind: 'direct', text: 'A walrus is refunded in a week.' });

  test("is served under its own scope and knowledge, with the session's autonomy and index", async () => {
    const client = await (await serve((builder) => builder.agents({ support: support().build() }))).connect();
    await client.ask('document_add', { id: 'order', text: 'I bought a walrus.' }, 'documents');
    const { passages } = await client.ask('chat', { message: 'walrus' }, 'knowledge');
    expect(passages.map(({ documentId }) => documentId)).toEqual(['policy', 'order']);
    await client.next('run-end');
    const { pending } = await client.chat(calls(['refund', {}]));
    expect((await client.decide(pending[0].approvalId, true)).status).toBe('done');
    await client.ask('set_autonomy', { level: 'FULL_AUTO' }, 'autonomy_changed');
    expect((await client.chat(calls(['refund', {}], ['erase', {}]))).receipt).toMatchObject([
      { outcome: 'ok' },
      { outcome: 'denied' },
    ]);
  });

  test('keeps a stricter autonomy and its tenant, and with no supplier there is no other role', async () => {
    const agents = { careful: support().autonomy('MANUAL').build(), theirs: support().tenantId('acme').build() };
    const client = await (
      await serve((builder) => builder.llmClientSupplier(undefined).agents(agents).autonomy('FULL_AUTO'))
    ).connect();
    expect((await client.chat('hi', { agentId: 'theirs' })).error.code).toBe('TENANT_MISMATCH');
    expect((await client.chat(calls(['refund', {}]))).status).toBe('pending');
    expect((await client.ask('agent_add', { role: 'developer' }, 'error')).code).toBe('NOT_FOUND');
    expect((await client.ask('agent_list', {}, 'agents')).agents.map(({ id }) => id)).toEqual(['careful', 'theirs']);
  });

  test('is the only one with builtInAgents(false), which needs one', async () => {
    const agents = { support: support().build() };
    const client = await (await serve((builder) => builder.builtInAgents(false).agents(agents))).connect();
    expect((await client.ask('agent_add', { role: 'developer' }, 'error')).code).toBe('NOT_FOUND');
    expect((await client.ask('team', { task: 'Refund it' }, 'error')).code).toBe('TEAMS_OFF');
    expect((await client.ask('agent_list', {}, 'agents')).agents.map(({ id }) => id)).toEqual(['support']);
    await expect(serve((builder) => builder.builtInAgents(false))).rejects.toThrow(/leaves no agent/);
  });
});
