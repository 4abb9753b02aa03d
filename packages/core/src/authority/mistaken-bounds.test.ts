import { AuthorityScope, tool } from '@behalf/core';
import { expect, test } from 'vitest';
import { base, scripted, spy } from '../../test/agents.js';

test.each([
  { input: 1, output: 2 },
  { inputPerMTok: 1 },
  { inputPerMTok: Number.NaN, outputPerMTok: 1 },
  { inputPerMTok: 1, outputPerMTok: -1 },
  { inputPerMTok: 1, outputPerMTok: 1, cachedInputPerMTok: Number.NaN },
  2.5,
])('the price %o calls no model and leaves the ceiling whole', async (price) => {
  const scope = AuthorityScope.of({ spendCeilingUSD: 1 });
  const { model, builder } = scripted(['ok'], { id: 'local:mine', price });
  const { error } = await builder.authorityScope(scope).build().run('hi');
  expect(error).toMatchObject({ code: 'INVALID_SETTING', message: expect.stringContaining('price of local:mine') });
  expect([model.requests.length, (await scope.used()).usd]).toEqual([0, 0]);
});

test.each([-1, 0, Number.NaN])('an output limit of %d is capped at what the budget leaves', async (maxOutputTokens) => {
  const { model, builder } = scripted(['ok'], { maxOutputTokens });
  const agent = builder.authorityScope(AuthorityScope.of({ maxTokens: 1000 })).build();
  expect((await agent.run('hi')).status).toBe('done');
  expect(model.requests[0].maxTokens).toBeGreaterThan(0);
  expect(model.requests[0].maxTokens).toBeLessThan(1000);
});

test.each([[false], [null], [[]]])('delegable: %o is refused, since it would pass everything on', (delegable) => {
  expect(() => AuthorityScope.of({ delegable })).toThrow('delegable must be an object of rules');
});

test.each([
  ['targets', () => 'eve', 'target'],
  ['riskLevel', 'DESTRUCTIVE', 'risk'],
  ['execute', () => 'ok', 'run'],
])('a tool with "%s" is refused with the name that was meant', (key, value, meant) => {
  expect(() => tool({ name: 'pay', description: 'Pays', [key]: value })).toThrow(`Name it "${meant}"`);
});

test('tools in an object by name are refused with what to give instead', () => {
  const builder = base().tools({ pay: spy('pay') });
  expect(() => builder.build()).toThrow(/A value with no name is not a tool.*a list of those/);
});
