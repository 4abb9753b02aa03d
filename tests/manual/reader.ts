import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { openai } from '@behalf/openai';
import { AgentServer } from '@behalf/server';
import { transform } from 'esbuild';
import { root, workspaces } from '../../tools/checks/workspaces.mjs';
import { startPostgres } from '../../tools/services/postgres.mjs';
import { startRedis } from '../../tools/services/redis.mjs';
import { startVendors } from './vendors.js';

const dependencies = Object.fromEntries(workspaces.map(({ name }) => [name, '*']));
const PROJECT = {
  'package.json': JSON.stringify({ type: 'module', dependencies }),
  'README.md': '# A shop\n',
  'handbook/refunds.md': '# Refunds\n\nA refund takes five days.\n',
};
const COMPILER = { target: 'node20', jsx: 'automatic', jsxImportSource: '@behalf/agent-jsx' };

/** Runs a command to its end. A server is stopped as its user would stop it, once it has printed its address. */
async function execute([command, ...args], options, isServer) {
  const child = spawn(command, args, {
    ...options,
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: 120_000,
    killSignal: 'SIGKILL',
  });
  const output = { stdout: '', stderr: '' };
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  child.stdout.setEncoding('utf8').on('data', (text) => {
    output.stdout += text;
    if (isServer && !child.killed && output.stdout.includes('http://')) child.kill();
  });
  const [status, signal] = await once(child, 'close');
  return { ...output, status: signal === 'SIGTERM' ? 0 : (status ?? signal) };
}

/** A reader's machine: the built packages, a model, a Behalf server, PostgreSQL and Redis. */
export async function startReader() {
  const home = mkdtempSync(join(tmpdir(), 'behalf-manual-'));
  symlinkSync(join(root, 'node_modules'), join(home, 'node_modules'));
  const [vendors, postgres, redis] = await Promise.all([startVendors(), startPostgres(), startRedis()]);
  const model = openai('scripted', { baseURL: vendors.env.OPENAI_BASE_URL });
  const workspace = mkdtempSync(join(home, 'served-'));
  const builder = AgentServer.builder()
    .llmClientSupplier(() => model)
    .workspace(workspace);
  const server = builder.port(0).handleSignals(false).logLevel('warn').build();
  await server.start();

  const environment = async (code) => ({
    ...vendors.env,
    PATH: [dirname(process.execPath), join(root, 'node_modules/.bin'), process.env.PATH].join(delimiter),
    HOME: home,
    NODE_OPTIONS: `--import=${new URL('confine.mjs', import.meta.url)}`,
    MANUAL_PORTS: [vendors, postgres, redis, server].map(({ port }) => port).join(),
    PORT: '0',
    BEHALF_MODEL: 'openai:scripted',
    BEHALF_URL: server.url,
    BEHALF_TOKEN: server.token,
    ...(code.includes('DATABASE_URL') && { DATABASE_URL: await postgres.createDatabase() }),
    ...(code.includes('REDIS_URL') && { REDIS_URL: await redis.createDatabase() }),
  });

  return {
    /** Runs a block in a small project of its own, beside the files of its page. */
    async run({ kind, language, code }, page) {
      const cwd = mkdtempSync(join(home, 'project-'));
      const files = { ...PROJECT };
      for (const block of page.blocks) if (block.file) files[block.file] = block.code;
      if (kind === 'program') files['main.js'] = (await transform(code, { ...COMPILER, loader: language })).code;
      for (const [file, text] of Object.entries(files)) {
        mkdirSync(dirname(join(cwd, file)), { recursive: true });
        writeFileSync(join(cwd, file), text);
      }
      const command = kind === 'program' ? ['node', 'main.js'] : ['bash', '--norc', '-eo', 'pipefail', '-c', code];
      return execute(command, { cwd, env: await environment(code) }, code.includes('process.env.PORT'));
    },
    async close() {
      await Promise.all([server.stop(), vendors.close(), postgres.close(), redis.close()]);
      rmSync(home, { recursive: true });
    },
  };
}
