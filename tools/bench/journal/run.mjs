// What the journal costs on each store. PostgreSQL and Redis are real, on loopback, and sync every commit.
// `--sessions N` sets how many sessions the listing is measured among.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs, promisify } from 'node:util';
import { MemoryStore } from '@behalf/core';
import { startPostgres } from '../../services/postgres.mjs';
import { startRedis } from '../../services/redis.mjs';
import { median, printHead, printRow } from '../figures.mjs';
import { ACTION, agentOn, CHAT, copyInto, entriesOf, openStore } from './workload.mjs';

const { values } = parseArgs({ options: { sessions: { type: 'string', default: '100000' } }, strict: false });
const SESSIONS = Number(values.sessions);
const REOPEN = fileURLToPath(new URL('reopen.mjs', import.meta.url));

const count = (number) => Math.round(number).toLocaleString('en');
const millis = (ms) => `${Number(ms.toPrecision(3)).toLocaleString('en')} ms`;

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function repeat(times, measure) {
  const samples = [];
  while (samples.length < times) samples.push(await measure());
  return samples;
}

async function turn(session, input) {
  const { status, receipt } = await session.send(input);
  assert.deepEqual([status, receipt.map(({ outcome }) => outcome)], ['done', input === ACTION ? ['ok'] : []]);
}

const perTurn = (await entriesOf(ACTION, 2)).length - (await entriesOf(ACTION, 1)).length;
async function sessionOf(name, input, turns) {
  return { name, entries: await entriesOf(input, turns), messages: turns * (input === ACTION ? 4 : 2) };
}
const stored = [
  await sessionOf('100 entries', ACTION, Math.ceil(100 / perTurn)),
  await sessionOf('10,000 entries', ACTION, Math.ceil(10_000 / perTurn)),
  await sessionOf('100,000 entries', ACTION, Math.ceil(100_000 / perTurn)),
  await sessionOf('10,000 messages', CHAT, 5000),
  await sessionOf('100,000 messages', CHAT, 50_000),
];

async function* reopening({ kind, location }) {
  for (const { name, messages } of stored.slice(1)) {
    const samples = await repeat(5, async () => {
      const result = JSON.parse((await promisify(execFile)(process.execPath, [REOPEN, kind, location, name])).stdout);
      assert.equal(result.messages, messages);
      return result.ms;
    });
    yield [`Reopen ${name} in a new process`, millis(median(samples))];
  }
}

/** The sessions take turns, so that warm-up and noise fall on all of them alike. */
async function* stepping({ store }) {
  const agent = agentOn(store);
  const sessions = await Promise.all(stored.map(({ name }) => agent.session(name)));
  const rounds = await repeat(200, async () => {
    const round = [];
    for (const session of sessions) round.push(await timed(() => turn(session, ACTION)));
    return round;
  });
  for (const [index, { name }] of stored.entries()) {
    yield [`A step, from ${name} on`, millis(median(rounds.map((round) => round[index])) / 2)];
  }
}

async function* concurrency({ store }) {
  const agent = agentOn(store);
  const sessions = await Promise.all(Array.from({ length: 1000 }, () => agent.session()));
  const samples = await repeat(3, () => timed(() => Promise.all(sessions.map((session) => turn(session, ACTION)))));
  yield ['Turns with a tool call a second, 1,000 sessions at once', count(1e6 / median(samples))];
}

async function* listing({ store }) {
  const entries = stored[0].entries.slice(0, 1);
  for (let first = 0; first < SESSIONS; first += 1000) {
    const batch = Array.from({ length: 1000 }, (_, n) =>
      copyInto(store, `${first + n}`, entries, n ? 'idle' : 'running'),
    );
    await Promise.all(batch);
  }
  const running = Math.ceil(SESSIONS / 1000);
  for (const [name, query, length] of [
    [`the ${running} running`, { status: 'running' }, running],
    ["an agent's newest 50", { tenant: '', agent: 'desk', limit: 50 }, 50],
  ]) {
    const samples = await repeat(9, () =>
      timed(async () => assert.equal((await store.sessions(query)).length, length)),
    );
    yield [`List ${name} of ${count(SESSIONS)} sessions`, millis(median(samples))];
  }
}

/** What a turn asks of any store. The first turn also stores the prompt, so the second is measured. */
async function traffic({ journal }, name, input) {
  const commits = [];
  const append = (key, change) => {
    commits.push(change.entries);
    return journal.append(key, change);
  };
  const session = await agentOn(new MemoryStore({ ...journal, append })).session();
  await turn(session, input);
  commits.length = 0;
  await turn(session, input);
  const bytes = commits.flat().reduce((sum, entry) => sum + Buffer.byteLength(JSON.stringify(entry)) + 64, 0);
  return [name, commits.length, commits.flat().length, count(bytes)];
}

const folder = mkdtempSync(join(tmpdir(), 'behalf-bench-'));
const [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
const locations = { sqlite: join(folder, 'behalf.db'), postgres: postgres.url, redis: redis.url };
try {
  const table = new Map();
  for (const [kind, location] of Object.entries(locations)) {
    const store = await openStore(kind, location);
    for (const { name, entries } of stored) await copyInto(store, name, entries);
    for (const measure of [reopening, stepping, concurrency, listing]) {
      for await (const [row, cell] of measure({ kind, location, store }))
        table.set(row, [...(table.get(row) ?? []), cell]);
    }
    await store.close();
  }
  printHead('Median', 'SQLite', 'PostgreSQL', 'Redis');
  for (const [row, cells] of table) printRow(row, ...cells);

  const store = await openStore('sqlite', locations.sqlite);
  printHead('Turn', 'Synced commits', 'Entries', 'Bytes, with hashes');
  printRow(...(await traffic(store, 'A reply', CHAT)));
  printRow(...(await traffic(store, 'A tool call and a reply', ACTION)));
  await store.close();
} finally {
  await Promise.all([postgres.close(), redis.close()]);
  rmSync(folder, { recursive: true });
}
