import { AgentBuilder, type AgentEvent, AuthorityScope, LocalIdentityProvider, registry, tool } from '@behalf/core';
import { type ScriptedModel, scriptedModel } from '@behalf/core/testing';
import { plugin } from '@behalf/rag';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { temporaryFolder } from '../../../tests/support/folders.js';

registry.use(plugin);

const HANDBOOK = {
  'policy.md': '# Refunds\n\nA refund takes five days.\n\n# Shipping\n\nParcels leave each morning.\n',
  '.env': 'REFUND_KEY=hunter2',
};

const builderOn = (model: ScriptedModel) =>
  AgentBuilder.create()
    .llm(model)
    .systemPrompt('You answer customers.')
    .principal(
      new LocalIdentityProvider().issue({ agentClass: 'Support', systemPrompt: '', toolNames: [], model: 'x' }),
    )
    .authorityScope(AuthorityScope.unrestricted('1h'));

async function supportAgent() {
  const model = scriptedModel(() => ({ text: 'Noted.' }));
  const path = temporaryFolder(HANDBOOK);
  return { model, agent: builderOn(model).knowledge({ name: 'handbook', kind: 'direct', path }).build() };
}

test('an agent quotes the matching passage with its source, and reports it', async () => {
  const { model, agent } = await supportAgent();
  const events: AgentEvent[] = [];
  await agent.chatWithEvents('How long does a refund take?', (event) => void events.push(event));
  const sent = JSON.stringify(model.requests[0]?.messages);
  expect(sent).toMatch(/quoted material.*policy\.md:1-3.*five days/);
  expect(sent).not.toMatch(/Parcels|hunter2/);
  expect(events.filter(({ type }) => type === 'knowledge')).toMatchObject([
    { passages: [{ path: 'policy.md', lines: [1, 3] }] },
  ]);
});

test('later turns only append to the prompt, and do not repeat a passage', async () => {
  const { model, agent } = await supportAgent();
  for (const message of ['Why do volcanoes erupt?', 'Where is my refund?', 'And my other refund?']) {
    await agent.chat(message);
  }
  const [first = [], second = [], third = []] = model.requests.map(({ messages }) => messages);
  expect(JSON.stringify(first)).not.toContain('passage');
  expect(second.slice(0, first.length)).toEqual(first);
  expect(third.slice(0, second.length)).toEqual(second);
  expect(JSON.stringify(third).match(/five days/g)).toHaveLength(1);
});

test('an action gets the passages that match its input', async () => {
  const advise = tool({
    name: 'advise',
    description: 'Gives the rule for a case',
    input: z.object({ reason: z.string() }),
    run: (_input, { knowledge }) => knowledge.map(({ text }) => text).join(),
  });
  const agent = builderOn(scriptedModel([]))
    .tools(advise)
    .knowledge({ name: 'rules', kind: 'direct', path: temporaryFolder({ 'a.md': 'Damaged parcels earn a voucher.' }) })
    .actionKnowledge('advise', 'rules')
    .build();
  expect(await agent.executeAction('advise', { reason: 'It arrived damaged' })).toContain('voucher');
  expect(await agent.executeAction('advise', { reason: 'Wrong colour' })).toBe('');
});

test('an action gets a short text whole whatever its input, and a long one is searched', async () => {
  const refund = tool({
    name: 'refund',
    description: 'Refunds',
    input: z.object({ id: z.string() }),
    run: (_input, { knowledge }) => knowledge,
  });
  const agent = builderOn(scriptedModel([]))
    .tools(refund)
    .knowledge(
      { name: 'policy', kind: 'direct', text: 'Money goes back within 30 days.', chat: false },
      { name: 'manual', kind: 'direct', text: 'Parcels leave each morning. '.repeat(100) },
    )
    .actionKnowledge('refund', 'policy', 'manual')
    .build();
  expect(await agent.executeAction('refund', { id: 'X17' })).toMatchObject([
    { documentId: 'policy', text: 'Money goes back within 30 days.' },
  ]);
});
