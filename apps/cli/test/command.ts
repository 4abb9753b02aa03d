import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { onTestFinished, vi } from 'vitest';
import { put, temporaryFolder } from '../../../tests/support/folders.js';

export const REPOSITORY = fileURLToPath(new URL('../../..', import.meta.url));
const LAUNCHER = join(REPOSITORY, 'apps/cli/bin/behalf.js');

/** Holds a port and hangs up on every caller, so that no test finds an Ollama, or anything else, of this machine. */
const deadEnd = createServer((socket) => socket.destroy())
  .listen(0, '127.0.0.1')
  .unref();
await once(deadEnd, 'listening');
export const DEAD_END = `127.0.0.1:${(deadEnd.address() as AddressInfo).port}`;

/** A process under test, and all that it has printed. */
export class Process {
  stdout = '';
  stderr = '';
  readonly exited: Promise<this & { status: number | null }>;
  #seen = 0;

  constructor(readonly child: ChildProcessWithoutNullStreams) {
    child.stdin.on('error', () => {});
    child.stdout.setEncoding('utf8').on('data', (text) => void (this.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => void (this.stderr += text));
    this.exited = once(child, 'close').then(([status]) => Object.assign(this, { status }));
    onTestFinished(async () => void (await this.stop()));
  }

  /** Waits for output that comes after whatever was last waited for. */
  sees(pattern: RegExp): Promise<RegExpExecArray> {
    return vi.waitFor(
      () => {
        const match = pattern.exec(stripVTControlCharacters(this.stdout).slice(this.#seen));
        if (!match) throw new Error(`No ${pattern} in:\n${this.stdout}\n${this.stderr}`);
        this.#seen += match.index + match[0].length;
        return match;
      },
      { timeout: 25_000, interval: 10 },
    );
  }

  type(keys: string): void {
    this.child.stdin.write(keys);
  }

  stop(): Process['exited'] {
    this.child.kill();
    return this.exited;
  }
}

/** A user with a workspace, a data folder, no keys, and an Ollama address at which nothing answers. */
export class User {
  readonly home = temporaryFolder();
  readonly workspace = join(this.home, 'project');
  readonly dataDir = join(this.home, 'data');
  readonly env: Record<string, string | undefined> = {
    PATH: process.env.PATH,
    HOME: this.home,
    BEHALF_DATA_DIR: this.dataDir,
    BEHALF_PORT: '0',
    OLLAMA_HOST: `http://${DEAD_END}`,
  };

  constructor(env: User['env'] = {}) {
    Object.assign(this.env, env);
    mkdirSync(this.workspace);
  }

  write(path: string, text: string): void {
    put(this.workspace, { [path]: text });
  }

  read(path: string): string {
    return readFileSync(join(this.workspace, path), 'utf8');
  }

  /** Standard input stays open. */
  start(...args: string[]): Process {
    return new Process(spawn(process.execPath, [LAUNCHER, ...args], { cwd: this.workspace, env: this.env }));
  }

  pipe(input: string | Buffer, ...args: string[]): Process['exited'] {
    const started = this.start(...args);
    started.child.stdin.end(input);
    return started.exited;
  }

  run(...args: string[]): Process['exited'] {
    return this.pipe('', ...args);
  }

  async json(...args: string[]) {
    const { stdout, stderr } = await this.run(...args, '--json');
    if (!stdout) throw new Error(stderr);
    return JSON.parse(stdout);
  }

  /** Runs the command on a pseudo-terminal, by util-linux's `script`. Both of its streams arrive as `stdout`. */
  terminal(...args: string[]): Process {
    const line = `exec ${[process.execPath, LAUNCHER, ...args].map((word) => `'${word}'`).join(' ')}`;
    const env = { TERM: 'xterm-256color', ...this.env };
    return new Process(spawn('script', ['-qfec', line, '/dev/null'], { cwd: this.workspace, env }));
  }

  async serve(...args: string[]) {
    const server = this.start('serve', ...args);
    return { server, ...(await addressOf(server)) };
  }
}

/** Reads the console link from a server's banner. */
export async function addressOf(server: Process): Promise<{ url: string; token: string }> {
  const [, link = ''] = await server.sees(/Console +(\S+).*Store [^\n]*\n/s);
  const { origin, hash } = new URL(link);
  return { url: origin, token: new URLSearchParams(hash.slice(1)).get('token') ?? '' };
}
