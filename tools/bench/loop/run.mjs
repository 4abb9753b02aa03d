// The agent loop of Behalf beside its peers, against a scripted model. Each framework has a process of its own.
import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { median, printHead, printRow } from '../figures.mjs';
import { alone, compared, enlarged } from './workloads.mjs';

const PEERS = {
  pi: ['pi', '@earendil-works/pi-agent-core'],
  'openai-agents': ['OpenAI Agents', '@openai/agents'],
  vercel: ['Vercel AI SDK', 'ai'],
  mastra: ['Mastra', '@mastra/core'],
  langchain: ['LangChain', 'langchain'],
};

const USAGE = `npm run bench -- loop [options]
  --workloads a,b   ${Object.keys(compared).join(', ')}
                    and for Behalf alone: ${Object.keys(alone).join(', ')}
  --peers a,b       ${Object.keys(PEERS).join(', ')}; or none
  --floor           also a bare loop on node:http
  --rounds N        default 5
  --node PATH       Node 22 or newer, which the peers need; by default this one, or else .cache/node24
  --profile DIR     writes a CPU profile of each of Behalf's processes`;

/** Only this reaches the frameworks: no keys, no proxy, and every switch that stops telemetry. */
const QUIET = {
  NODE_ENV: 'production',
  DO_NOT_TRACK: '1',
  OTEL_SDK_DISABLED: 'true',
  OPENAI_AGENTS_DISABLE_TRACING: '1',
  MASTRA_TELEMETRY_DISABLED: '1',
  MASTRA_OFFLINE: '1',
  MASTRA_AUTO_REFRESH_PROVIDERS: 'false',
  LANGSMITH_TRACING: 'false',
  LANGCHAIN_TRACING_V2: 'false',
};

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

function quit(problem) {
  console.error(`${problem}\n\n${USAGE}`);
  process.exit(2);
}

function chosen(list, all) {
  const names = list === 'none' ? [] : (list?.split(',') ?? Object.keys(all));
  for (const name of names) if (!(name in all)) quit(`"${name}" is not known.`);
  return names;
}

const text = { type: 'string' };
const flag = { type: 'boolean' };
const { values: options } = parseArgs({
  options: { workloads: text, peers: text, rounds: text, node: text, profile: text, floor: flag, help: flag },
  strict: false,
});
if (options.help) quit('Measures the CPU that a framework adds to a model call.');
const workloads = chosen(options.workloads, { ...compared, ...alone });
const peers = chosen(options.peers, PEERS);
const rounds = Number(options.rounds ?? 5);
if (!(rounds >= 1)) quit('--rounds must be 1 or more.');
const recentEnough = Number.parseInt(process.versions.node, 10) >= 22;
const node = options.node ?? (recentEnough ? process.execPath : here('../../../.cache/node24/bin/node'));
if (!existsSync(node))
  quit('The peers need Node 22 or newer: micromamba create -y -p .cache/node24 -c conda-forge nodejs=24');

const home = mkdtempSync(join(tmpdir(), 'behalf-bench-'));
process.on('exit', () => rmSync(home, { recursive: true, force: true }));
const tls = workloads.includes('https') ? [join(home, 'key.pem'), join(home, 'cert.pem')] : [];
if (tls.length > 0) {
  const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=bench -addext subjectAltName=IP:127.0.0.1'.split(' ');
  execFileSync('openssl', [...request, '-keyout', tls[0], '-out', tls[1]], { stdio: 'pipe' });
}

/** A child that answers in messages. Its failure ends the benchmark. */
async function start(file, args, { env, execArgv = [] } = {}) {
  const child = fork(here(file), args, { execPath: node, execArgv, env: { ...QUIET, HOME: home, ...env } });
  const exited = once(child, 'exit').then(([status]) => status === 0 || process.exit(1));
  const next = async () => (await once(child, 'message'))[0];
  return {
    first: await next(),
    round: () => child.send('round') && next(),
    stop: () => child.disconnect() ?? exited,
  };
}

const server = await start('server.mjs', tls);

function startWorker(contender, workload) {
  const root = workload.secure ? server.first.secure : server.first.plain;
  const baseURL = `${root}/${Buffer.from(JSON.stringify(workload.script)).toString('base64url')}/v1`;
  return start('worker.mjs', [JSON.stringify({ contender, workload, baseURL })], {
    env: workload.secure && { NODE_EXTRA_CA_CERTS: tls[1] },
    execArgv: options.profile && contender === 'behalf' ? ['--cpu-prof', `--cpu-prof-dir=${options.profile}`] : [],
  });
}

/** Each entry's median. Entries take turns within a round, so that a busy spell on the machine falls on all. */
async function measure(entries) {
  const workers = [];
  for (const [contender, workload] of entries) workers.push(workload.runs && (await startWorker(contender, workload)));
  const samples = entries.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < entries.length; turn++) {
      const index = (round + turn) % entries.length;
      const fresh = workers[index] ? undefined : await startWorker(...entries[index]);
      samples[index].push(fresh?.first ?? (await workers[index].round()));
      await fresh?.stop();
    }
  }
  for (const worker of workers) await worker?.stop();
  return samples.map((each, index) => {
    const { unit, per = 1 } = entries[index][1];
    const time = (median(each.map(({ ms }) => ms)) * { µs: 1000, ms: 1, s: 0.001 }[unit]) / per;
    return { time, megabytes: median(each.map(({ megabytes }) => megabytes)) };
  });
}

const figure = (value) => value.toLocaleString('en', { maximumSignificantDigits: 3 });

/** `floor` is left out for a workload with no HTTP. */
function comparison(title, [own, ...rest], target) {
  const others = rest.slice(0, peers.length);
  const floor = rest.at(peers.length);
  const ratio = Math.min(...others) / own;
  const verdict = target ? `${target}x, ${ratio >= target ? 'met' : '**missed**'}` : '';
  const cells = [own, ...others].map(figure);
  if (options.floor) cells.push(floor ? figure(floor) : '');
  printRow(title, ...cells, ...(others.length > 0 ? [`${ratio.toFixed(2)}x`, verdict] : []));
}

const version = execFileSync(node, ['--version'], { encoding: 'utf8' }).trim();
console.log(`Node ${version}, ${cpus().length} x ${cpus()[0].model}. Medians of ${rounds} interleaved rounds.`);

const shared = workloads.filter((name) => name in compared);
const { dependencies } = JSON.parse(readFileSync(here('package.json'), 'utf8'));
const peerTitles = peers.map((peer) => `${PEERS[peer][0]} ${dependencies[PEERS[peer][1]]}`);
if (shared.length > 0)
  printHead(
    'Measure',
    'Behalf',
    ...peerTitles,
    ...(options.floor ? ['Floor'] : []),
    ...(peers.length > 0 ? ['Best peer / Behalf', 'Target'] : []),
  );
for (const workload of shared.map((name) => compared[name])) {
  const { title, unit, cold, target, memoryTarget } = workload;
  const contenders = ['behalf', ...peers, ...(options.floor && !workload.inProcess ? ['floor'] : [])];
  const results = await measure(contenders.map((contender) => [contender, workload]));
  comparison(
    `${title}, ${cold ? 'wall' : 'CPU'} ${unit}`,
    results.map(({ time }) => time),
    target,
  );
  if (memoryTarget)
    comparison(
      `${title}, peak MB`,
      results.map(({ megabytes }) => megabytes),
      memoryTarget,
    );
}

const own = workloads.filter((name) => name in alone);
if (own.length > 0) printHead('Behalf alone, CPU ms', 'Usual size', 'Ten times', 'Growth');
for (const workload of own.map((name) => alone[name])) {
  const [usual, large] = await measure([workload, enlarged(workload)].map((each) => ['behalf', each]));
  printRow(workload.title, figure(usual.time), figure(large.time), `${(large.time / usual.time).toFixed(1)}x`);
}
await server.stop();
