import { expect, test } from 'vitest';
import { PROJECT } from '../project.js';
import { open } from '../world.js';

test('adds an agent, switches to it and removes it', async () => {
  const { page, model, say, see, button, go, pick, inspect } = await open();
  await go('Agents');
  await page.getByLabel('Role').fill('reviewer');
  await page.getByLabel('Name').fill('Second opinion');
  await button('Add agent').click();
  await button('Remove Second opinion').waitFor();
  await inspect('agents');
  await go('Chat');
  await pick(/^Agent: /, 'Second opinion');
  await button('Agent: Second opinion').waitFor();
  await say('Review this');
  await model.reply('Looks fine.');
  await see('Looks fine.');
  expect(await page.locator('.speaker').innerText()).toBe('Second opinion');
  await go('Agents');
  await button(/^Switch to/).click();
  await button('Switch to Second opinion').waitFor();
  await button('Remove Second opinion').click();
  await button('Remove Second opinion').waitFor({ state: 'detached' });
});

test('draws a team’s plan for approval, and then follows its members', async () => {
  const { page, model, say, see, button, go, inspect, approval, read } = await open({ files: PROJECT });
  await go('Agents');
  await go('Plan a team');
  await page.getByRole('button', { name: 'Team', pressed: true }).waitFor();
  await say('Check the refund code against the policy');
  const subtasks = [
    { name: 'policy', description: 'Summarise the refund policy.', dependencies: [] },
    { name: 'code', description: 'Describe what the code allows.', dependencies: [] },
    { name: 'compare', description: 'List where they differ.', dependencies: ['policy', 'code'] },
    { name: 'report', description: 'Write the findings down.', dependencies: ['compare'] },
  ];
  const roles = { policy: 'Analyst', code: 'Developer', compare: 'Reviewer', report: 'Writer' };
  const tools = { policy: ['file_read'], code: ['file_read'], compare: [], report: ['file_write'] };
  const agents = subtasks.map(({ name }) => ({
    name,
    role: roles[name],
    systemPrompt: 'Be brief.',
    tools: tools[name],
  }));
  await model.reply(JSON.stringify({ subtasks }));
  await model.reply(JSON.stringify({ agents }));

  const graph = page.getByRole('list', { name: 'Plan graph' });
  const node = (name: string, state: string) => graph.locator(`[title=${name}]`).getByText(state).waitFor();
  await node('compare', 'Reviewer');
  expect(await approval.locator('.arrow').count()).toBe(3);
  await approval.getByText('after policy, code').waitFor();
  await inspect('plan');
  await button('Approve').click();

  const member = (name: string) => model.next(`You are "${name}"`);
  (await member('policy')).end('Refunds stop at what was paid.');
  const code = await member('code');
  code.say('The code allows');
  await node('policy', 'Done');
  await node('code', 'Running');
  await node('compare', 'Queued');
  await inspect('team');
  code.end(' anything up to 500.');
  (await member('compare')).end('The code ignores what was paid.');
  (await member('report')).end('', ['file_write', { path: 'report.md', content: 'Fix it.' }]);
  await node('report', 'Needs approval');
  await approval.getByText('report wants to run').waitFor();
  await button('Approve').click();
  (await member('report')).end('The report is written.');
  await see('2 tool calls');
  await node('report', 'Done');
  expect(read('report.md')).toBe('Fix it.');
  await inspect('team-done');
  await go('Audit');
  for (const name of ['Timeline', 'Records'])
    await page.getByRole('region', { name }).getByText('report › file_write').waitFor();
});
