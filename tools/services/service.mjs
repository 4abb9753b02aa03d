import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A loopback port that nothing listens on. */
export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

export const serviceFolder = (name) => mkdtempSync(join(tmpdir(), `behalf-${name}-`));

/**
 * Runs a server as a child of this process, and resolves once it has printed `ready`.
 * `signals` names the one that shuts it down cleanly and the one that ends it as a crash would.
 */
export async function runService({ command, args, env = process.env, user, folder, ready, signals, install }) {
  let child;
  const running = () => child?.pid !== undefined && child.exitCode === null && child.signalCode === null;

  function start() {
    if (running()) return Promise.resolve();
    child = spawn(command, args, { ...user, cwd: folder, env: { ...env, LC_ALL: 'C' } });
    return new Promise((resolve, reject) => {
      let log = '';
      for (const stream of [child.stdout, child.stderr]) {
        stream.on('data', (chunk) => {
          log = `${log.slice(-4000)}${chunk}`;
          if (log.includes(ready)) resolve();
        });
      }
      child.on('error', (error) => reject(new Error(`${command} did not start (${error.message}). Run: ${install}`)));
      child.on('close', () => reject(new Error(`${command} ended before it was ready:\n${log}`)));
    });
  }

  async function stop({ crash = false } = {}) {
    if (!running()) return;
    child.kill(crash ? signals.crash : signals.stop);
    await once(child, 'close');
  }

  function discard() {
    process.off('exit', discard);
    if (running()) child.kill(signals.crash);
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }

  process.on('exit', discard);
  await start();
  return {
    folder,
    start,
    stop,
    restart: (options) => stop(options).then(start),
    close: () => stop({ crash: true }).then(discard),
  };
}
