import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { BehalfError } from '@behalf/core';
import { messageOf } from '@behalf/core/spi';
import { capture } from './capture.js';
import type { Environment } from './environment.js';

/** A program to run, with no shell in between. */
export interface Launch {
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly env: Environment;
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
  /** Standard input. It is closed after this, or at once. */
  readonly input?: string;
  /** For output that this package parses, which must not be cut as early as a model's. */
  readonly maxOutputChars?: number;
}

interface Finished {
  /** The exit code, the name of the signal that ended it, or `timeout`. */
  readonly status: number | string;
  readonly stdout: string;
  readonly stderr: string;
}

const OUTPUT_CHARS = 10_000;
const ERROR_CHARS = 5_000;
const DRAIN_MS = 100;
const GRACE_MS = 500;
const POLL_MS = 20;

/** False once the group has no process left. */
function signalGroup(leader: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(process.platform === 'win32' ? leader : -leader, signal);
  } catch {
    return false;
  }
}

async function endGroup(leader: number): Promise<void> {
  let alive = signalGroup(leader, 'SIGTERM');
  for (let waited = 0; alive && waited < GRACE_MS; waited += POLL_MS) {
    await sleep(POLL_MS);
    alive = signalGroup(leader, 0);
  }
  if (alive) signalGroup(leader, 'SIGKILL');
}

/** Runs a program in a process group of its own, and ends the whole group when it exits, times out or is aborted. */
export async function runProcess(launch: Launch): Promise<Finished> {
  const { onExit } = await import('signal-exit');
  const { argv, cwd, env, timeoutMs, signal } = launch;
  const [program = '', ...args] = argv;
  signal.throwIfAborted();
  const options = { cwd, env, detached: true, windowsHide: true };
  // Given an empty pipe and no path, a program such as rg would search the pipe and find nothing.
  const child =
    launch.input === undefined
      ? spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] })
      : spawn(program, args, options);
  const leader = child.pid;
  if (leader === undefined) {
    const [cause]: unknown[] = await once(child, 'error');
    const message = `"${program}" could not be started (${messageOf(cause)}). Check that it is installed.`;
    throw new BehalfError('PROGRAM_NOT_FOUND', message, { cause });
  }
  // In its own group the child would not get the Ctrl-C that ends this process.
  const forget = onExit(() => void signalGroup(leader, 'SIGKILL'));
  child.stdin?.on('error', () => undefined).end(launch.input);
  const stdout = capture(child.stdout, launch.maxOutputChars ?? OUTPUT_CHARS);
  const stderr = capture(child.stderr, ERROR_CHARS);
  const closed = new Promise((resolve) => child.once('close', resolve));
  // A background child can hold the pipes open for ever. The extra turn reads what a busy event loop has not yet.
  const drained = (): Promise<unknown> =>
    Promise.race([closed, sleep(DRAIN_MS, 0, { ref: false }).then(() => new Promise(setImmediate))]);

  const status = await new Promise<Finished['status']>((resolve) => {
    const finish = (outcome: Finished['status']): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
      resolve(outcome);
    };
    const abort = (): void => finish('aborted');
    const timer = setTimeout(finish, timeoutMs, 'timeout');
    signal.addEventListener('abort', abort);
    child.once('exit', (code, ending) => finish(code ?? String(ending)));
  });
  if (typeof status === 'number') await drained();
  await endGroup(leader);
  forget();
  await drained();
  child.stdout.destroy();
  child.stderr.destroy();
  signal.throwIfAborted();
  return { status, stdout: stdout(), stderr: stderr() };
}

/**
 * What a model is told. Anything but exit code 0 is thrown, so that the call is recorded as failed, or as of unknown
 * outcome when a command that `acts` was cut short.
 */
export function report(
  { status, stdout, stderr }: Finished,
  timeoutMs: number,
  kind: 'reads' | 'acts' = 'reads',
): string {
  const gap = stdout && !stdout.endsWith('\n') ? '\n' : '';
  const output = (stderr ? `${stdout}${gap}[stderr]\n${stderr}` : stdout) || '[no output]';
  if (status === 0) return output;
  if (status === 'timeout') {
    const message = `The command timed out after ${timeoutMs} ms. Run nothing that waits or serves.\n${output}`;
    throw new BehalfError(kind === 'acts' ? 'OUTCOME_UNKNOWN' : 'COMMAND_TIMEOUT', message);
  }
  const ending = typeof status === 'number' ? `exit code ${status}` : `signal ${status}`;
  throw new BehalfError('COMMAND_FAILED', `The command ended with ${ending}.\n${output}`);
}
