// Teams on seeded random graphs against their critical path; the CPU cost of large teams; resuming; approvals.
// Options: --seeds=5 --sizes=50,500,5000
import assert from 'node:assert/strict';
import { parseArgs } from 'node:util';
import { tool } from '@behalf/core';
import { scriptedModel } from '@behalf/core/testing';
import { Team } from '@behalf/intelligence';
import { killAndResume } from '../../../packages/intelligence/test/kill-and-resume.mjs';
import { cpuMs, median, printHead, printRow } from '../figures.mjs';
import { boundsOf, MERGE_MS, memberOn, randomGraph, teamFor } from './graphs.mjs';

const ALLOWED = 0.05;
const { values } = parseArgs({
  options: { seeds: { type: 'string', default: '5' }, sizes: { type: 'string', default: '50,500,5000' } },
  strict: false,
});
async function measure(graph, options) {
  const { team, tally } = teamFor(graph, options);
  await team.start();
  globalThis.gc?.();
  const [cpu, start] = [cpuMs(), performance.now()];
  await team.execute('Do the work.');
  const elapsed = performance.now() - start;
  const used = cpuMs() - cpu;
  assert.equal(tally.asked.size, graph.length);
  assert.ok(tally.merges <= 1);
  return { elapsed, cpu: used, merge: tally.merges * MERGE_MS };
}

await measure(randomGraph(0, 50), { instant: true });
console.log('Milliseconds, with no concurrency limit. Both bounds include the final merge.');
printHead(
  'Members',
  'Graphs',
  'Critical path (median)',
  'Level by level (median)',
  'Measured (median)',
  'Worst excess',
);
let worst = 0;
for (const size of [8, 50, 500]) {
  const runs = [];
  for (let seed = 1; seed <= Number(values.seeds); seed++) {
    const graph = randomGraph(seed, size);
    const { critical, byLevels } = boundsOf(graph);
    const { elapsed, merge } = await measure(graph, { maxConcurrency: Infinity });
    runs.push({ critical: critical + merge, byLevels: byLevels + merge, elapsed });
  }
  const excess = Math.max(...runs.map(({ elapsed, critical }) => elapsed / critical - 1));
  worst = Math.max(worst, excess);
  const medians = ['critical', 'byLevels', 'elapsed'].map((field) => Math.round(median(runs.map((run) => run[field]))));
  printRow(size, runs.length, ...medians, `${(excess * 100).toFixed(1)}%`);
}

console.log('\nCPU with models that answer at once, default settings, median of five graphs.');
printHead('Members', 'ms for the team', 'µs a member');
for (const size of values.sizes.split(',').map(Number)) {
  const runs = [];
  for (let seed = 1; seed <= 5; seed++) runs.push((await measure(randomGraph(seed, size), { instant: true })).cpu);
  printRow(size, median(runs).toFixed(1), Math.round((median(runs) * 1000) / size));
}

const [killed, resumed] = killAndResume();
const repeated = resumed.lines.filter((line) => killed.lines.includes(line));
assert.deepEqual([killed.signal, resumed.lines.at(-1), repeated], ['SIGKILL', 'done: h done', []]);
const finished = killed.lines.filter((line) => line.startsWith('answer')).length;
console.log(
  `\nKilled with ${finished} of 8 members finished, and resumed: ${repeated.length} answers or effects repeated.`,
);

for (const order of [
  ['a', 'b'],
  ['b', 'a'],
]) {
  const ran = [];
  const team = new Team();
  for (const name of ['a', 'b']) {
    const gated = tool({ name, description: name, risk: 'WRITE', run: () => ran.push(name) });
    team.addMember(
      memberOn(scriptedModel([{ toolCalls: [{ name }] }, 'done']).generate)
        .tools(gated)
        .build(),
    );
  }
  let result = await team.run('Go');
  for (const name of order)
    result = await team.decide(result.pending.find((each) => each.name === name).approvalId, { approve: true });
  assert.deepEqual([result.status, ran], ['done', order]);
  console.log(`Approvals answered in the order ${order.join(', ')}: each call ran once, in that order.`);
}

assert.ok(worst <= ALLOWED, `A graph took ${(worst * 100).toFixed(1)}% longer than its critical path.`);
