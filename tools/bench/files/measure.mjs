// Times one contender on one tree, checks every answer, and prints the medians as JSON.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cpuMs, median } from '../figures.mjs';
import { contenders } from './contenders.mjs';
import { pathOf, RARE } from './tree.mjs';

const [name, root, size] = process.argv.slice(2);
const files = Number(size);
const tools = await contenders[name](root);

/** Milliseconds of CPU, with that of finished children, which Linux counts in ticks of 10 ms. */
function cpu() {
  const own = cpuMs();
  const fields = readFileSync('/proc/self/stat', 'utf8').split(') ')[1].split(' ');
  return own + (Number(fields[13]) + Number(fields[14])) * 10;
}

const someFile = (call) => (call * 7919) % files;
const foundAll = (answer) => assert.equal(new Set(answer.match(/file\d+\.rare\.ts/g)).size, RARE.count);

const tasks = {
  'Read a file': [
    500,
    async (call) => assert.ok((await tools.read(pathOf(someFile(call), files))).includes(`value${someFile(call)}_19 `)),
  ],
  'Read 50 lines from the middle of 12 MB': [
    5,
    async () => assert.ok((await tools.read('large.ts', 100_000, 50)).includes('valueLarge_100020 ')),
  ],
  'Edit a file': [
    100,
    async (call) => {
      const path = pathOf(someFile(call), files);
      const line = `value${someFile(call)}_9 =`;
      await tools.edit(path, line, `${line} /*${process.pid}*/`);
      assert.ok(readFileSync(join(root, path), 'utf8').includes(`${line} /*${process.pid}*/`));
    },
  ],
  'Search all contents': [1, async () => foundAll(await tools.search(RARE.word))],
  'Find files by name': [1, async () => foundAll(await tools.find(`**/*${RARE.ending}`))],
};

const ROUNDS = 3;
/** Long enough for the ticks in which a child's CPU is counted to make little difference. */
const ROUND_MS = 500;
const SLOW_MS = 10_000;

async function time(fewest, run) {
  const rounds = [];
  let made = 0;
  // The first round only warms up, unless it is so slow that it has to stand for the rest.
  for (let round = 0; round <= ROUNDS && !(rounds[0]?.wall > SLOW_MS); round++) {
    const start = { cpu: cpu(), wall: performance.now() };
    let calls = 0;
    for (; calls < fewest || performance.now() - start.wall < ROUND_MS; calls++) await run(made++);
    rounds.push({ cpu: (cpu() - start.cpu) / calls, wall: (performance.now() - start.wall) / calls });
  }
  const kept = rounds.slice(-ROUNDS);
  return { cpu: median(kept.map((each) => each.cpu)), wall: median(kept.map((each) => each.wall)) };
}

const results = {};
for (const [task, [fewest, run]] of Object.entries(tasks)) {
  // A peer's incomplete answer gets no time. Behalf's fails the suite.
  results[task] = await time(fewest, run).catch((error) => {
    if (name === 'Behalf' || error.code !== 'ERR_ASSERTION') throw error;
    return null;
  });
}
console.log(JSON.stringify(results));
process.exit(0);
