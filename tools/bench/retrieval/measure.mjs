// Measures one engine in a process of its own, and prints JSON: `measure.mjs ENGINE quality`, or `ENGINE speed FILE`.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { cpuMs, median } from '../figures.mjs';
import { lookups } from './code-chunks.mjs';
import { COLLECTIONS, loadCollection, ndcgAt10 } from './collections.mjs';
import { engines } from './engines.mjs';

const QUERIES = 100;
/** Model-labelled. The first set guided Behalf's rule for unrelated queries; the second must never do so. */
const UNRELATED = ['unrelated.txt', 'unrelated-held-out.txt'];
const linesOf = (name) => readFileSync(new URL(name, import.meta.url), 'utf8').match(/.+/g);

const [engine, task, file] = process.argv.slice(2);
const build = await engines[engine]();

async function quality() {
  const scores = [];
  const unrelated = UNRELATED.map((name) => ({ questions: linesOf(name), answered: 0, asked: 0 }));
  for (const name of COLLECTIONS) {
    const { documents, queries } = loadCollection(name);
    const search = await build(documents);
    let sum = 0;
    for (const { text, gains } of queries) sum += ndcgAt10(await search(text), gains);
    scores.push(sum / queries.length);
    for (const set of unrelated) {
      set.asked += set.questions.length;
      for (const question of set.questions) if ((await search(question)).length > 0) set.answered++;
    }
  }
  return { scores, unrelated };
}

async function megabytes() {
  for (let round = 0; round < 3; round++) {
    globalThis.gc();
    await setTimeout(50);
  }
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return (heapUsed + arrayBuffers) / 1e6;
}

/** The median CPU time of a query, after a few others to warm up. */
async function medianMs(search, queries) {
  for (const query of queries.slice(QUERIES)) await search(query);
  const times = [];
  let answered = 0;
  for (const query of queries.slice(0, QUERIES)) {
    const [cpu, clock] = [cpuMs(), performance.now()];
    if ((await search(query)).length > 0) answered++;
    // CPU time includes the collector's threads and clock time includes other processes, so each is an upper bound.
    const [byCpu, byClock] = [cpuMs() - cpu, performance.now() - clock];
    times.push(byCpu > 0 ? Math.min(byCpu, byClock) : byClock);
  }
  assert(answered > QUERIES / 2, `${engine} answered only ${answered} of ${QUERIES} queries`);
  return median(times);
}

async function speed() {
  const documents = JSON.parse(readFileSync(file, 'utf8'));
  const questions = loadCollection('cosqa').queries.map(({ text }) => text);
  const before = await megabytes();
  const start = cpuMs();
  const search = await build(documents);
  const buildSeconds = (cpuMs() - start) / 1000;
  const memory = (await megabytes()) - before;
  const questionMs = await medianMs(search, questions.slice(0, QUERIES + 30));
  return { buildSeconds, memory, questionMs, lookupMs: await medianMs(search, lookups(documents, QUERIES + 30)) };
}

console.log(JSON.stringify(await { quality, speed }[task]()));
