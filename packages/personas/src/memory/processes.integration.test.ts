import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { folder, read } from '../../test/folders.js';

/** A writer that is loaded and waits for `go`. */
async function writer(...args) {
  const child = fork(new URL('../../test/writer.mjs', import.meta.url), args.map(String), { execArgv: [] });
  onTestFinished(() => void child.kill('SIGKILL'));
  const ended = once(child, 'exit').then(([code, signal]) => signal ?? code);
  await once(child, 'message');
  return { child, ended, go: () => child.send('go') && ended };
}

const notes = (label, count) => Array.from({ length: count }, (_, index) => `- ${label} ${index}\n`).join('');

test('200 additions from four processes at once all survive', async () => {
  const dir = folder({ 'SOUL.md': 'Calm.' });
  const labels = ['a', 'b', 'c', 'd'];
  const writers = await Promise.all(labels.map((label) => writer(dir, label, 50)));
  expect(await Promise.all(writers.map(({ go }) => go()))).toEqual([0, 0, 0, 0]);
  const expected = labels.map((label) => notes(label, 50)).join('');
  expect(read(dir).split('\n').sort()).toEqual(expected.split('\n').sort());
  expect(readdirSync(dir)).toEqual(['MEMORY.md', 'SOUL.md']);
});

test('a kill in the middle of a write leaves the old file, and those that wait for it lose nothing', async () => {
  const dir = folder({ 'MEMORY.md': '- old\n' });
  const labels = ['a', 'b', 'c'];
  const waiting = await Promise.all(labels.map((label) => writer(dir, label, 1)));
  expect(await (await writer(dir, 'lost', 1, 'SIGKILL')).go()).toBe('SIGKILL');
  expect(read(dir)).toBe('- old\n');
  await Promise.all(waiting.map(({ go }) => go()));
  expect(read(dir).split('\n').sort()).toEqual(['', '- a 0', '- b 0', '- c 0', '- old']);
  expect(readdirSync(dir)).toEqual(['MEMORY.md']);
});

test('a kill at any moment leaves a whole file with every acknowledged note', async () => {
  const old = notes('old', 100_000);
  for (const delay of [0, 3, 7, 12, 19]) {
    const dir = folder({ 'MEMORY.md': old });
    const { child, go, ended } = await writer(dir, 'new', 10_000);
    let acknowledged = 0;
    child.on('message', () => acknowledged++);
    go();
    await once(child, 'message');
    await sleep(delay);
    child.kill('SIGKILL');
    await ended;
    const now = read(dir);
    const added = now.slice(old.length).split('\n').length - 1;
    expect(now === old + notes('new', added)).toBe(true);
    expect(added).toBeGreaterThanOrEqual(acknowledged);
  }
});

test('a writer that was frozen does not undo the one that took over', async () => {
  const dir = folder({ 'MEMORY.md': '- old\n' });
  const [slow, quick] = await Promise.all([writer(dir, 'slow', 1, 'SIGSTOP'), writer(dir, 'quick', 1)]);
  slow.go();
  await once(slow.child, 'message');
  await quick.go();
  slow.child.kill('SIGCONT');
  expect(await slow.ended).toBe(0);
  expect(read(dir)).toBe('- old\n- quick 0\n- slow 0\n');
});
