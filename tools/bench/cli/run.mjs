// Start-up of the `behalf` command beside bare Node, and time to the server's first answer, on a model that answers at once.
// Options: --rounds=9 --files=100,1000,10000
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import WebSocket from 'ws';
import { median, printHead, printRow } from '../figures.mjs';

const options = { rounds: { type: 'string', default: '9' }, files: { type: 'string', default: '100,1000,10000' } };
const { values } = parseArgs({ options, strict: false });
const launcher = fileURLToPath(new URL('../../../apps/cli/bin/behalf.js', import.meta.url));
const root = mkdtempSync(join(tmpdir(), 'behalf-bench-cli-'));
const ANSWER = 'Forty-two.';

const model = createServer(async (request, response) => {
  await text(request);
  const choices = [{ index: 0, delta: { content: ANSWER }, finish_reason: 'stop' }];
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(`data: ${JSON.stringify({ choices })}\n\ndata: [DONE]\n\n`);
}).listen(0, '127.0.0.1');
await once(model, 'listening');

const env = {
  PATH: process.env.PATH,
  BEHALF_DATA_DIR: join(root, 'data'),
  BEHALF_MODEL: 'openai:instant',
  BEHALF_BASE_URL: `http://127.0.0.1:${model.address().port}`,
  BEHALF_PORT: '0',
};
const start = (args, cwd) => spawn(process.execPath, args, { cwd, env, stdio: ['ignore', 'pipe', 'ignore'] });

function workspaceOf(files) {
  const workspace = join(root, `${files}`);
  for (let file = 0; file < files; file++) {
    const folder = join(workspace, `part${file % 50}`);
    const lines = Array.from(
      { length: 40 },
      (_, line) => `export const limit${file}x${line} = retry(${line}, 'order');\n`,
    );
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `module${file}.ts`), lines.join(''));
  }
  return workspace;
}

async function timeToExit(args, cwd, expected) {
  const began = performance.now();
  const child = start(args, cwd);
  const [printed, [status]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
  assert.equal(status, 0);
  assert.ok(printed.includes(expected), printed);
  return performance.now() - began;
}

async function timeServer(cwd) {
  const began = performance.now();
  const child = start([launcher, 'serve'], cwd);
  const exited = once(child, 'exit');
  try {
    let link;
    for await (const line of createInterface({ input: child.stdout })) {
      link = URL.parse(/http\S+/.exec(line)?.[0]);
      if (link) break;
    }
    assert.ok((await fetch(new URL('/health', link))).ok);
    const listening = performance.now() - began;
    const headers = { authorization: `Bearer ${link.hash.split('=')[1]}` };
    const socket = new WebSocket(`ws://${link.host}/chat`, { headers });
    await once(socket, 'open');
    socket.send(
      JSON.stringify({ v: 1, type: 'chat', sessionId: crypto.randomUUID(), message: 'Where is the retry limit?' }),
    );
    const result = await new Promise((resolve, reject) => {
      socket.on('message', (data) => {
        const { type, message, event } = JSON.parse(data);
        if (type === 'error') reject(new Error(message));
        if (event?.type === 'run-end') resolve(event.result);
      });
    });
    assert.equal(result.text, ANSWER);
    socket.terminate();
    return { listening, answered: performance.now() - began };
  } finally {
    child.kill();
    await exited;
  }
}

try {
  const sizes = values.files.split(',').map(Number);
  const workspaces = sizes.map(workspaceOf);
  const times = new Map();
  const note = (name, ms) => times.set(name, [...(times.get(name) ?? []), ms]);
  for (let round = 0; round < Number(values.rounds); round++) {
    note('Bare Node', await timeToExit(['-e', ''], root, ''));
    note('`behalf --help`', await timeToExit([launcher, '--help'], root, 'Examples:'));
    note('`behalf run`, to its exit', await timeToExit([launcher, 'run', 'What is it?'], workspaces[0], ANSWER));
    for (const [index, files] of sizes.entries()) {
      const { listening, answered } = await timeServer(workspaces[index]);
      note(`\`behalf serve\` on ${files.toLocaleString('en')} files: /health answers`, listening);
      note(`\`behalf serve\` on ${files.toLocaleString('en')} files: the first turn ends`, answered);
    }
  }
  const medianOf = (name) => median(times.get(name));
  console.log(`Elapsed milliseconds from starting the process; the median of ${values.rounds} interleaved rounds.`);
  printHead('Measure', 'Time', 'Over bare Node');
  for (const name of times.keys())
    printRow(name, medianOf(name).toFixed(0), (medianOf(name) - medianOf('Bare Node')).toFixed(0));
} finally {
  model.close();
  rmSync(root, { recursive: true, force: true });
}
