import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { RunResult, ScopeRules } from '@behalf/core';
import type { Head } from '@behalf/core/spi';
import { expect, type TestContext, vi } from 'vitest';
import { temporaryFolder } from '../../support/folders.js';
import { type Kind, openStore } from './stores.js';

const WORKER = fileURLToPath(new URL('worker.mjs', import.meta.url));

interface WorkerOptions {
  readonly scope?: ScopeRules;
  /** Signals itself at the boundary of this number, or at the first whose name matches. */
  readonly halt?: { readonly at: number | string; readonly signal: 'SIGKILL' | 'SIGSTOP' };
  /** No file that it writes can grow past this. */
  readonly diskKiB?: number;
}

interface Note {
  readonly session: string;
  readonly effect?: string;
  readonly key?: string;
  readonly committed?: Head;
  readonly halted?: string;
}

/** A receipt as `['a ok', 'b unknown']`. */
export const linesOf = ({ receipt }: RunResult): string[] =>
  receipt.map(({ name, input, outcome }) => `${Object(input).label ?? name} ${outcome}`);

/** One store, the processes that share it, and a trace of what they really did. */
export function newWorld(kind: Kind, location: string, context: TestContext) {
  const folder = temporaryFolder({ trace: '' }, context);

  function start({ diskKiB, ...options }: WorkerOptions = {}) {
    const limit = diskKiB ? `ulimit -f ${diskKiB * 2};` : '';
    const args = [process.execPath, WORKER, JSON.stringify({ kind, location, folder, ...options })];
    const child = spawn('sh', ['-c', `${limit} exec "$0" "$@"`, ...args], { stdio: ['ignore', 1, 2, 'ipc'] });
    const ended = once(child, 'exit').then(([code, signal]) => signal ?? `exit ${code}`);
    const kill = () => child.kill('SIGKILL') && ended;
    context.onTestFinished(async () => void (await kill()));
    const answers: ((answer: { value: RunResult; failure?: string }) => void)[] = [];
    child.on('message', (answer: { id: number; value: RunResult }) => answers[answer.id]?.(answer));
    /** Rejects with the signal's name if the process ends first. */
    const ask = (command: string, session: string, ...args: unknown[]) =>
      new Promise<RunResult>((resolve, reject) => {
        const id = answers.push(({ value, failure }) => (failure ? reject(new Error(failure)) : resolve(value))) - 1;
        child.send({ id, command, session, args });
        ended.then((how) => reject(new Error(how)));
      });
    return { ask, kill, proceed: () => child.kill('SIGCONT') };
  }

  function trace(session = 's'): Note[] {
    const lines = readFileSync(join(folder, 'trace'), 'utf8').split('\n').slice(0, -1);
    return lines.map((line) => JSON.parse(line)).filter((note) => note.session === session);
  }

  const store = openStore(kind, location, context);
  return {
    start,
    trace,
    store,
    keyOf: (id = 's') => ({ tenant: '', agent: 'root', id }),
    effects: (session?: string) => trace(session).flatMap(({ effect }) => effect ?? []),
    /** Waits for a note with this field. */
    reached: (field: keyof Note) => vi.waitFor(() => expect(trace().some((note) => note[field])).toBe(true), 60_000),
    /** Lets the effect "held" end. */
    go: () => writeFileSync(join(folder, 'go'), ''),
  };
}
