import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pipeline, type Readable } from 'node:stream';
import { BehalfError } from '@behalf/core';
import { messageOf } from '@behalf/core/spi';

/** One run of the ripgrep that comes with this package. */
interface RipgrepRun {
  readonly args: readonly string[];
  readonly cwd: string;
  readonly signal?: AbortSignal;
  readonly input?: AsyncIterable<string>;
  /** What ends each record of the output. Default: a line break. */
  readonly separator?: string;
  readonly onDebug?: (line: string) => void;
}

const ERROR_CHARS = 2000;
const QUIET: readonly string[] = ['--no-config', '--no-messages', '--no-ignore-messages', '--path-separator=/'];

function eachRecord(stream: Readable, separator: string, take: (record: string) => void): void {
  let partial = '';
  stream.setEncoding('utf8').on('data', (text: string) => {
    const records = (partial + text).split(separator);
    partial = records.pop() ?? '';
    for (const record of records) take(record);
  });
}

function failure(errors: string, ending: unknown): BehalfError {
  if (!/regex|not allowed|pattern/.test(errors)) {
    return new BehalfError('SEARCH_FAILED', `Ripgrep failed (${ending ?? errors.trim()}). Try a narrower path.`);
  }
  return new BehalfError(
    'INVALID_PATTERN',
    `The pattern is not valid: ${errors.split('\n\n')[0]?.trim()}\nA pattern matches within one line and has ` +
      'no look-around. Escape ( ) [ ] { } . * + ? with a backslash, or set literal to true.',
  );
}

/** Calls `take` with each record of ripgrep's output, until it returns false. */
export async function ripgrep(run: RipgrepRun, take: (record: string) => boolean): Promise<void> {
  const { rgPath } = await import('@vscode/ripgrep').catch((cause: unknown) => {
    throw new BehalfError('PROGRAM_NOT_FOUND', `Ripgrep is not installed: ${messageOf(cause)}`, { cause });
  });
  const { args, cwd, signal, input } = run;
  const env = { HOME: process.env.HOME, XDG_CONFIG_HOME: process.env.XDG_CONFIG_HOME };
  const child = spawn(rgPath, [...QUIET, ...args], { cwd, env, signal });
  // It may stop reading before the input ends.
  if (input) pipeline(input, child.stdin, () => undefined);
  let errors = '';
  let enough = false;
  eachRecord(child.stderr, '\n', (line) => {
    if (line.startsWith('rg: DEBUG|')) run.onDebug?.(line);
    else errors = `${errors}${line}\n`.slice(0, ERROR_CHARS);
  });
  eachRecord(child.stdout, run.separator ?? '\n', (record) => {
    if (enough) return;
    enough = !take(record);
    if (enough) child.kill();
  });
  const [status, ending]: unknown[] = await once(child, 'close');
  // Status 2 with nothing said means that some files were unreadable.
  const isWhole = status === 0 || status === 1 || (status === 2 && (!errors || errors.includes('No files were')));
  if (!enough && !isWhole) throw failure(errors, ending);
}
