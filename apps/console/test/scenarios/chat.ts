import { Agent, createApp, useStep } from '@behalf/agent-jsx';
import { BehalfError, textOf, tool } from '@behalf/core';
import { scriptedModel } from '@behalf/core/testing';
import { expect, test } from 'vitest';
import { until } from '../model.js';
import { PROJECT } from '../project.js';
import { open } from '../world.js';

const ANSWER = `## The refund check

It compares the amount with **one fixed limit** &amp; nothing else:

\`\`\`ts
export function canRefund(order: Order, amount: number): boolean {
  return amount <= 500; // the order is never read
}
\`\`\`

| Paid | Asked | Allowed |
| --- | --- | --: |
| 20 | 400 | yes |

- [x] Limit is enforced
- [ ] \`order.paid\` is checked
`;

test('streams Markdown, folds reasoning, shows each call and ends with a receipt', async () => {
  const { page, model, say, see, button, inspect, box } = await open({ files: PROJECT });
  await box.waitFor();
  await inspect('welcome');
  await say('How are refunds checked?');
  const first = await model.next();
  first.think('The code should say.');
  await button('Thinking').waitFor();
  first.say('Let me **read');
  await page.locator('strong', { hasText: 'read' }).waitFor();
  first.end(' the code**.', ['file_read', { path: 'src/refund.ts' }], ['file_read', { path: 'missing.ts' }]);
  await model.reply(ANSWER);

  await page.locator('.hljs-keyword', { hasText: 'export' }).waitFor();
  await see('one fixed limit & nothing else');
  await page.getByRole('cell', { name: '400' }).waitFor();
  expect(await page.getByText('The code should say.').count()).toBe(0);
  await button(/missing\.ts.*Failed/).waitFor();
  await button(/2 tool calls.*1 failed.*2,560 tokens.*75% cached.*\$0\.0\d+/).click();
  await see('From cache');
  await page.locator('.receipt dl').scrollIntoViewIfNeeded();
  await inspect('chat');
  await button('Reasoning').click();
  await see('The code should say.');
  await button(/^file_read src\/refund\.ts.*Done/).click();
  await see('const REFUND_LIMIT = 500');
  await inspect('chat-unfolded');
});

test('stops a reply, and keeps what had streamed', async () => {
  const { page, model, say, see, button } = await open();
  await say('Count');
  const step = await model.next();
  step.say('One, two');
  await see('One, two');
  await button('Stop').click();
  await see('Stopped before it finished.');
  expect(step.signal.aborted).toBe(true);
  await page.reload();
  await see('Stopped before it finished.');
  expect(await page.locator('.markdown').allInnerTexts()).toEqual(['One, two']);
});

test('goes on after a reload in mid-stream, with nothing lost or repeated', async () => {
  const { page, model, say, see } = await open();
  await say('Count');
  const step = await model.next();
  step.say('One, ');
  await see('One,');
  const reloading = page.reload();
  step.say('two, ');
  await reloading;
  await see('One, two,');
  step.say('three');
  await see('One, two, three');
  step.end('.');
  await see('No tool calls');
  expect(await page.locator('.bubble, .markdown').allInnerTexts()).toEqual(['Count', 'One, two, three.']);
});

test('queues a message behind a running turn, and shows why a turn failed', async () => {
  const { page, model, say, see, inspect } = await open();
  await say('First');
  const step = await model.next();
  await see(/^Working$/);
  await say('Second');
  await see('Queued');
  step.fail(new BehalfError('MODEL_REFUSED', 'The key was turned down.'));
  await see('The key was turned down.');
  await model.reply('Here I am.');
  await see('Here I am.');
  expect(await page.locator('.bubble').allInnerTexts()).toEqual(['First', 'Second']);
  await inspect('error');
});

test('keeps HTML in a message, a file and a reply as text, and fetches no image', async () => {
  const html = '<img src="/seen.png" onerror="window.ran = 1"><script>window.ran = 1</script>';
  const { page, model, say, see, button, url } = await open({ files: { 'page.html': html } });
  const fetched: string[] = [];
  page.on('request', (request) => fetched.push(request.url()));
  await say(html);
  await model.reply('', ['file_read', { path: 'page.html' }]);
  await model.reply(
    `<div>${html}</div>\n\nInline ${html} ![chart](${url}/seen.png) [one](javascript:window.ran=1) [two](&#106;avascript:window.ran=1)`,
  );
  await see('Image not loaded');
  await button(/^file_read/).click();
  for (const place of ['.bubble', '.as-written', '.call-detail'])
    expect(await page.locator(place).innerText()).toContain(html);
  expect(await page.locator('.turn img, .turn script').count()).toBe(0);
  expect(await page.locator('.turn a').allInnerTexts()).toEqual(['chart']);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  expect(fetched.filter((address) => address.includes('seen'))).toEqual([]);
});

test('draws only the part of a long session that is in view, and leaves a reader who scrolled up in place', async () => {
  const { page, model, api, see, button, box } = await open();
  await box.waitFor();
  const session = api.session((await api.listSessions())[0].id);
  for (let turn = 1; turn <= 60; turn++) {
    const ended = session.chat(`Question ${turn}.`);
    await model.reply(`Answer ${turn}.`);
    await ended;
  }
  await page.reload();
  await see('Answer 60.');
  expect(await page.locator('.turn').count()).toBeLessThan(30);

  const ended = session.chat('One more');
  const step = await model.next();
  const scroller = page.getByRole('region', { name: 'Conversation' });
  const gap = () => scroller.evaluate((each) => each.scrollHeight - each.scrollTop - each.clientHeight);
  step.say(`${'A line.\n\n'.repeat(40)}So far.`);
  await see('So far.');
  await until(async () => expect(await gap()).toBeLessThan(3));
  await scroller.evaluate((each) => each.scrollTo({ top: 0 }));
  await see('Answer 1.');
  step.end('\n\nThe end.');
  await ended;
  await see('The end.');
  expect(await scroller.evaluate((each) => each.scrollTop)).toBe(0);
  await button('Go to the latest').click();
  await until(async () => expect(await gap()).toBeLessThan(3));
});

test('opens a long session at its end, and reads the earlier turns when the reader nears them', async () => {
  const llm = scriptedModel(({ messages }) => `Answer to ${textOf(messages.at(-1).content)}`);
  const { page, api, see, box } = await open({ configure: (builder) => builder.llmClientSupplier(() => llm) });
  await box.waitFor();
  const session = api.session((await api.listSessions())[0].id);
  for (let turn = 1; turn <= 150; turn++) await session.chat(`${turn}.`);
  let received = '';
  page.on('websocket', (socket) => socket.on('framereceived', ({ payload }) => (received += payload)));
  await page.reload();
  await see('Answer to 150.');
  expect(received).not.toContain('Answer to 1.');

  const scroller = page.getByRole('region', { name: 'Conversation' });
  await scroller.evaluate((each) => each.scrollTo({ top: 0 }));
  await page.getByText('Reading the earlier turns').waitFor({ state: 'detached' });
  await see('Answer to 51.');
  await see('Answer to 50.');
  const drawn = (await page.locator('.bubble').allInnerTexts()).filter((text) => /^(49|5[012])\.$/.test(text));
  expect(drawn).toEqual(['49.', '50.', '51.', '52.']);
  expect(await scroller.evaluate((each) => each.scrollTop)).toBeGreaterThan(0);
  await scroller.evaluate((each) => each.scrollTo({ top: 0 }));
  await see('Answer to 1.');
});

test('opens a session whose last turn is very long with all of that turn', async () => {
  const { page, model, say, see } = await open({ files: { 'a.txt': 'a' } });
  await say('Read it often');
  await model.reply(
    '',
    ...Array.from({ length: 210 }, (_, limit) => ['file_read', { path: 'a.txt', limit: limit + 1 }]),
  );
  await model.reply('All read.');
  await see('All read.');
  await page.reload();
  await see('All read.');
  expect(await page.locator('.bubble').allInnerTexts()).toEqual(['Read it often']);
});

const Desk = () =>
  Agent({
    tools: [tool({ name: 'ping', description: 'Pings', run: () => 'pong' })],
    sections: [
      { id: 'hours', audience: 'user', content: 'Open until **five**' },
      { id: 'step', audience: 'all', content: `Step ${useStep().step}` },
      { id: 'margin', content: 'Our margin is thin' },
    ],
  });

test('shows the sections that a JSX agent has for the user as they now stand, and not those for the model', async () => {
  const { page, model, say, see, inspect } = await open({
    configure: (builder, { model }) => builder.agents({ desk: createApp(Desk, { name: 'Desk', model: model.client }) }),
  });
  await see('Talk to Desk');
  await say('Hello');
  await see('Step 1');
  await see(/^Working$/);
  await model.reply('', ['ping', {}]);
  await model.reply('Good morning.');
  await page.reload();
  await see('Good morning.');
  expect(await page.getByRole('note').allInnerTexts()).toEqual(['Open until five', 'Step 2']);
  await inspect('sections');
});
