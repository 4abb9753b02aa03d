// What a cluster adds to a turn, how fast it takes over, and what a turn and a session cost it. PostgreSQL, Redis, the
// servers and the workers are separate processes on this machine, and PostgreSQL syncs its commits. It needs Linux.
// `--only latency,takeover,turns,sessions` picks among them.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { order, Site, until } from '../../../packages/cluster/test/site.mjs';
import { startPostgres } from '../../services/postgres.mjs';
import { startRedis } from '../../services/redis.mjs';
import { printTable } from '../figures.mjs';
import { readMeters, usedPer } from './meters.mjs';

const [postgres, redis] = await Promise.all([startPostgres(), startRedis({ appendonly: 'no' })]);
const sites = [];

async function newSite() {
  sites.push(new Site(await postgres.createDatabase(), redis.url));
  return sites.at(-1);
}

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const quantile = (numbers, share) => numbers.toSorted((a, b) => a - b)[Math.floor((numbers.length - 1) * share)];
const figure = (number) => Number(number.toPrecision(3)).toLocaleString('en');

async function turn(session, what) {
  const { status, receipt } = await session.chat(order(what));
  assert.deepEqual([status, receipt.map(({ outcome }) => outcome)], ['done', what?.pay ? ['ok'] : []]);
}

async function firstToken(session) {
  await session.ready();
  let first;
  const stop = session.onEvent(({ type }) => {
    if (type === 'text-delta') first ??= performance.now();
  });
  const start = performance.now();
  await turn(session);
  stop();
  // The turn's tail is not the next one's cost.
  await sleep(10);
  return first - start;
}

async function latency() {
  const [single, cluster] = [await newSite(), await newSite()];
  const [alone, server] = await Promise.all([
    single.start('alone'),
    ...['server', 'worker', 'worker'].map((role) => cluster.start(role)),
  ]);
  const clients = [single.client(alone), cluster.client(server)];
  const rows = [];
  for (const [name, idOf] of [
    ['Warming up', (round) => `warm${round % 20}`],
    ['A new session', (round) => `new${round}`],
    ['One session, turns 1 to 300', () => 'long'],
  ]) {
    const samples = [[], []];
    for (let round = 0; round < 300; round++)
      for (const [side, client] of clients.entries()) samples[side].push(await firstToken(client.session(idOf(round))));
    const [one, many] = samples.map((each) => quantile(each, 0.5));
    rows.push([name, ...[one, many, many - one, quantile(samples[1], 0.95)].map((ms) => `${figure(ms)} ms`)]);
  }
  printTable(['First token, median', 'One server on PostgreSQL', 'Cluster', 'Added', 'Cluster, p95'], rows.slice(1));
}

async function takeover() {
  const site = await newSite();
  let [server, worker] = await Promise.all([site.start('server'), site.start('worker')]);
  const client = site.client(server);
  const rows = [];
  for (const count of [1, 200]) {
    const samples = [];
    for (let round = 0; round < 3; round++) {
      const ref = `${count}-${round}-`;
      const release = site.hold(ref);
      const turns = times(count, (index) => client.session().chat(order({ pay: { ref: ref + index, hold: ref } })));
      await until('every call has started', () => site.effects(ref).length === count);
      const heir = await site.start('worker');
      await sleep(round * 330);
      const start = performance.now();
      await worker.end();
      for (const { status, receipt } of await Promise.all(turns))
        assert.deepEqual([status, receipt[0].outcome], ['done', 'unknown']);
      samples.push((performance.now() - start) / 1000);
      assert.equal(site.effects(ref).length, count);
      release();
      worker = heir;
    }
    rows.push([count, ...[0.5, 1].map((share) => `${figure(quantile(samples, share))} s`)]);
  }
  printTable(['Turns on the killed worker', 'Until the last has ended elsewhere, median of 3', 'Slowest'], rows);
}

async function metered(concurrency) {
  const site = await newSite();
  const [server, worker] = await Promise.all([site.start('server'), site.start('worker', { concurrency })]);
  return {
    site,
    server,
    client: site.client(server),
    read: () => readMeters({ postgres, redis, site, server, worker }),
  };
}

const USE = {
  commits: 'PostgreSQL commits',
  wal: 'WAL bytes',
  stored: 'Stored bytes',
  postgresCpu: 'PostgreSQL CPU, ms',
  redisBytes: 'Redis traffic, bytes',
  redisCpu: 'Redis CPU, ms',
  workerCpu: 'Worker CPU, ms',
  serverCpu: 'Server CPU, ms',
};

const useRows = (columns) =>
  Object.entries(USE).map(([key, name]) => [name, ...columns.map((use) => figure(use[key]))]);

async function turns() {
  const { client, read } = await metered();
  const columns = [];
  for (const what of [
    { pay: { ref: 'warm' } },
    { words: 200 },
    { words: 200, pay: { ref: 'x' } },
    { words: 200, wordMs: 20 },
  ]) {
    const sessions = times(what.wordMs ? 500 : 50, () => client.session());
    const rounds = what.wordMs ? 2 : 20;
    await Promise.all(sessions.map((session) => turn(session)));
    const before = await read();
    await Promise.all(
      sessions.map(async (session) => {
        for (let round = 0; round < rounds; round++) await turn(session, what);
      }),
    );
    columns.push(usedPer(sessions.length * rounds, before, await read()));
  }
  printTable(
    ['For each turn of 200 words', 'A reply', 'A call and a reply', 'A reply streamed over 4 s'],
    useRows(columns.slice(1)),
  );
}

async function sessions() {
  const [IDLE, RUNNING, SECONDS] = [10_000, 1_000, 10];
  const { site, client, read } = await metered(RUNNING);
  const empty = await read();
  const all = [];
  while (all.length < IDLE) {
    all.push(...times(200, () => client.session()));
    await Promise.all(all.slice(-200).map((session) => session.ready()));
  }
  const attached = await read();
  const running = all
    .slice(0, RUNNING)
    .map((session, index) => turn(session, { pay: { ref: `${index}`, ms: 30_000 } }));
  await until('every call has started', () => site.effects().length === RUNNING);
  await sleep(2_000);
  const before = await read();
  await sleep(SECONDS * 1000);
  const after = await read();
  await Promise.all(running);
  const perSecond = usedPer((RUNNING * (after.at - before.at)) / 1000, before, after);
  printTable(['For each running turn', 'Each second'], useRows([perSecond]));
  const [idle, busy] = [usedPer(IDLE, empty, attached), usedPer(RUNNING, attached, after)];
  printTable(
    ['Memory, bytes', 'An attached session', 'A running turn, besides'],
    [
      ['Redis', figure(idle.redisMemory), figure(busy.redisMemory)],
      ['Server', figure(idle.serverMemory), ''],
      ['Worker', '', figure(busy.workerMemory)],
    ],
  );
}

const PARTS = { latency, takeover, turns, sessions };
const { values } = parseArgs({
  options: { only: { type: 'string', default: Object.keys(PARTS).join() } },
  strict: false,
});
try {
  for (const part of values.only.split(',')) {
    assert(PARTS[part], `There is no part "${part}". The parts are: ${Object.keys(PARTS).join(', ')}.`);
    await PARTS[part]().finally(() => Promise.all(sites.splice(0).map((site) => site.close())));
  }
} finally {
  await Promise.all([postgres.close(), redis.close()]);
}
