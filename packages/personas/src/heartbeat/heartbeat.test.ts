import { tool } from '@behalf/core';
import { scriptedModel } from '@behalf/core/testing';
import { agentFromDir, startHeartbeat } from '@behalf/personas';
import { expect, test, vi } from 'vitest';
import { put } from '../../../../tests/support/folders.js';
import { call, folder, promptOf } from '../../test/folders.js';

async function beating(script, options = {}) {
  const dir = folder({ 'HEARTBEAT.md': '- Check the disk.' });
  const model = scriptedModel(script);
  const agent = await agentFromDir(dir, { model, ...options });
  const seen = { reports: [], errors: [], millis: 0, cancelled: false };
  const clock = {
    every(millis, tick) {
      Object.assign(seen, { millis, tick });
      return () => Object.assign(seen, { cancelled: true });
    },
  };
  const heartbeat = startHeartbeat(agent, {
    every: '5m',
    clock,
    onReport: (result) => seen.reports.push(result),
    onError: (error) => seen.errors.push(error.message),
  });
  return { dir, model, agent, heartbeat, seen };
}

test('is silent on HEARTBEAT_OK, and reports anything more', async () => {
  const replies = ['HEARTBEAT_OK', '**HEARTBEAT_OK**.\n', 'Disk full.', 'HEARTBEAT_OK, but the disk is filling.'];
  const { seen, model } = await beating(replies);
  expect([seen.millis, model.requests.length]).toEqual([300_000, 0]);
  for (const _ of replies) await seen.tick();
  expect(seen.reports.map(({ text }) => text)).toEqual(replies.slice(2));
  expect(model.requests.at(-1).messages).toHaveLength(2);
});

test('reads the file as it is now, and calls no model while it has no task', async () => {
  const { dir, seen, model } = await beating(() => 'HEARTBEAT_OK');
  put(dir, { 'HEARTBEAT.md': '# Checks\r\n\r\n<!-- none yet -->\r\n- [ ]\r\n' });
  await seen.tick();
  expect(model.requests).toHaveLength(0);
  put(dir, { 'HEARTBEAT.md': '- Water the plants.' });
  await seen.tick();
  expect(promptOf(model)).toContain('Water the plants.');
});

test('never overlaps, and stopping aborts the beat under way', async () => {
  const { seen, model, heartbeat } = await beating(() => new Promise(() => {}));
  const ticks = [seen.tick()];
  await expect.poll(() => model.requests).toHaveLength(1);
  ticks.push(seen.tick(), heartbeat.beat());
  await heartbeat.stop();
  await Promise.all([...ticks, heartbeat.beat()]);
  expect(model.requests).toHaveLength(1);
  expect(seen).toMatchObject({ cancelled: true, reports: [], errors: [] });
});

test('goes on after a failure', async () => {
  const { seen } = await beating([new Error('No route.'), 'Back.']);
  await seen.tick();
  await seen.tick();
  expect(seen).toMatchObject({ errors: [expect.stringContaining('No route.')], reports: [{ text: 'Back.' }] });
});

const pay = tool({ name: 'pay', description: 'Pays', risk: 'WRITE', run: () => 'paid' });

test('asks for an approval once, and beats again when it is answered', async () => {
  const { seen, agent } = await beating([call('pay', {}), 'Paid.', 'Next.'], { tools: [pay] });
  await seen.tick();
  await seen.tick();
  expect(seen.reports).toMatchObject([{ status: 'pending' }]);
  await agent.decide(seen.reports[0].pending[0].approvalId, { approve: true });
  await seen.tick();
  expect(seen.reports[1].text).toBe('Next.');
});

test('an approval that expires does not hold it up', async () => {
  const { seen } = await beating([call('pay', {}), 'Not paid.'], { tools: [pay], approvalTimeout: 1 });
  await vi.waitFor(async () => {
    await seen.tick();
    expect(seen.reports.at(-1)).toMatchObject({ text: 'Not paid.', receipt: [{ outcome: 'denied' }] });
  }, 10_000);
});

test('runs on the system clock, can be stopped from a report, and refuses an interval that cannot work', async () => {
  const agent = await agentFromDir(folder({ 'HEARTBEAT.md': 'Check.' }), { model: scriptedModel(['News.']) });
  const text = await new Promise((resolve) => {
    const heartbeat = startHeartbeat(agent, {
      every: 5,
      onReport: (r) => heartbeat.stop().then(() => resolve(r.text)),
    });
  });
  expect(text).toBe('News.');
  for (const every of [0, '30d', 'often']) expect(() => startHeartbeat(agent, { every })).toThrow(String(every));
});
