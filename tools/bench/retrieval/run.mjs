// Ranking quality and cost of @behalf/rag beside the JavaScript search libraries.
// Options: --chunks 50000, --engines behalf,lunr,... and --only quality|speed. The full run takes several minutes.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { printHead, printRow } from '../figures.mjs';
import { codeChunks } from './code-chunks.mjs';
import { engines } from './engines.mjs';

const { values: options } = parseArgs({
  strict: false,
  options: {
    chunks: { type: 'string', default: '50000' },
    engines: { type: 'string', default: Object.keys(engines).join() },
    only: { type: 'string' },
  },
});
const names = options.engines.split(',');
const peers = names.filter((name) => !name.startsWith('behalf'));
const size = Number(options.chunks);

function refuse(message) {
  console.error(message);
  process.exit(2);
}
if (!process.env.BEHALF_TEST_DATA) refuse('Set BEHALF_TEST_DATA to the folder that holds retrieval/.');
if (!names.every((name) => name in engines)) refuse(`The engines are: ${Object.keys(engines).join(', ')}.`);
if (!(size >= 2000)) refuse('--chunks must be at least 2000.');

function measure(...words) {
  const script = fileURLToPath(new URL('measure.mjs', import.meta.url));
  const flags = ['--expose-gc', '--max-old-space-size=8192'];
  return JSON.parse(execFileSync(process.execPath, [...flags, script, ...words], { stdio: ['ignore', 'pipe', 2] }));
}

/** Each is a name, a measured value, and the least that it should be. */
const goals = [];

function compareQuality() {
  printHead('nDCG@10', 'Cranfield', 'CISI', 'CoSQA', 'Mean', 'Unrelated queries answered', 'The same, held out');
  const results = {};
  for (const name of names) {
    const { scores, unrelated } = measure(name, 'quality');
    const mean = scores.reduce((sum, score) => sum + score) / scores.length;
    results[name] = { mean, code: scores[2] };
    printRow(
      name,
      ...[...scores, mean].map((score) => score.toFixed(3)),
      ...unrelated.map(({ answered, asked }) => `${answered} of ${asked}`),
    );
  }
  if (!results.behalf) return;
  goals.push(['Mean nDCG@10', results.behalf.mean, Math.max(0.385, ...peers.map((name) => results[name].mean))]);
  goals.push(['nDCG@10 on code', results.behalf.code, 0.4]);
}

function compareSpeed(folder) {
  const documents = codeChunks(size);
  const [all, tenth] = [join(folder, 'all.json'), join(folder, 'tenth.json')];
  writeFileSync(all, JSON.stringify(documents));
  writeFileSync(tenth, JSON.stringify(documents.slice(0, size / 10)));
  printHead(`${size} code chunks`, 'Build, CPU s', 'Index, MB', 'Question, median ms', 'Look-up, median ms');
  const report = (label, name, file) => {
    const result = measure(name, 'speed', file);
    const { buildSeconds, memory, questionMs, lookupMs } = result;
    printRow(label, buildSeconds.toFixed(2), memory.toFixed(1), questionMs.toFixed(2), lookupMs.toFixed(2));
    return result;
  };
  const results = Object.fromEntries(names.map((name) => [name, report(name, name, all)]));
  const { behalf, 'behalf-keyword': keyword, lunr } = results;
  const small = behalf && report(`behalf, ${size / 10} chunks`, 'behalf', tenth);
  const lead = (name, slower, faster, figure, least) => {
    if (slower && faster) goals.push([name, slower[figure] / faster[figure], least]);
  };
  lead('Keyword build, times faster than lunr', lunr, keyword, 'buildSeconds', 10);
  lead('Keyword memory, times less than lunr', lunr, keyword, 'memory', 10);
  lead('Hybrid build, times faster than lunr', lunr, behalf, 'buildSeconds', 4);
  for (const [kind, figure] of Object.entries({ question: 'questionMs', 'look-up': 'lookupMs' })) {
    const [fastest] = peers.map((name) => results[name]).sort((a, b) => a[figure] - b[figure]);
    lead(`Keyword ${kind}, times faster than the fastest peer`, fastest, keyword, figure, 5);
    lead(`Hybrid ${kind}, times faster than lunr`, lunr, behalf, figure, 8);
  }
  for (const [cost, figure] of Object.entries({ build: 'buildSeconds', memory: 'memory', question: 'questionMs' })) {
    lead(`A tenth of the chunks, share of the ${cost} cost`, small, behalf, figure, 0.09);
  }
}

if (options.only !== 'speed') compareQuality();
if (options.only !== 'quality') {
  const folder = mkdtempSync(join(tmpdir(), 'behalf-bench-'));
  try {
    compareSpeed(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

printHead('Goal', 'Measured', 'At least', 'Met');
for (const [name, value, least] of goals) {
  printRow(name, value.toPrecision(3), Number(least.toPrecision(3)), value >= least ? 'yes' : 'no');
}
