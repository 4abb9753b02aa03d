import { existsSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { BehalfError } from '@behalf/core';
import { z } from 'zod';
import { ripgrep } from '../process/ripgrep.js';
import { fileError } from '../workspace/file-error.js';
import type { Place } from '../workspace/workspace.js';

/** One run of ripgrep over part of a workspace. */
export interface Scan {
  readonly root: string;
  readonly place: Place;
  readonly glob: string | undefined;
  readonly options: readonly string[];
  readonly signal: AbortSignal;
  /** Files above `LARGE_BYTES` that are met in a folder are left out, and named to this. */
  readonly onLarge?: (path: string) => void;
}

/** The input that narrows a scan by name. */
export const globInput: z.ZodOptional<z.ZodString> = z
  .string()
  .max(500)
  .optional()
  .describe('Only matching files: "*.ts" at any depth, "src/**/*.{ts,tsx}", or "!*.md" for all others');

/** Ripgrep holds a whole line in memory, so only a file up to this size is safe to search unseen. */
export const LARGE_BYTES = 32_000_000;

/** Its debug log is the only place where ripgrep names the files that it leaves out for their size. */
const LEFT_OUT = /^rg: DEBUG\|ignore::walk\|\S+ ignoring \.\/(.+): \d+ bytes$/s;

async function globFilter({ glob, place }: Scan): Promise<(path: string) => boolean> {
  if (!glob) return () => true;
  const { default: picomatch } = await import('picomatch');
  const negated = glob.startsWith('!');
  const pattern = glob.replace(/^!?(\.?\/)?/, '').replace(/\/$/, '/**');
  const shape = picomatch.makeRe(glob.includes('/') ? pattern : `**/${pattern}`, { dot: true });
  const below = place.path === '.' ? 0 : place.path.length + 1;
  return (path) => negated !== (shape.test(path) || (below > 0 && shape.test(path.slice(below))));
}

function argumentsOf({ root, place, glob, options, onLarge }: Scan): string[] {
  // A name with a line break could pass itself off as another file in the output.
  const all = ['--hidden', '--glob=!.git', '--glob=!*\n*'];
  if (onLarge) all.push(`--max-filesize=${LARGE_BYTES}`, '--debug');
  if (!existsSync(join(root, '.git'))) all.push('--no-require-git');
  // Ripgrep's own globs override ignore files. A file type does not, and still spares opening the other files.
  const name = glob && !glob.startsWith('!') && !glob.endsWith('/') ? posix.basename(glob) : '';
  if (/^[\w.*?-]+(\{[\w.,-]+\})?$/.test(name)) all.push(`--type-add=wanted:${name}`, '--type=wanted');
  return [...all, ...options, '--', `./${place.path === '.' ? '' : place.path}`];
}

function checkScannable({ absolute, path }: Place): void {
  try {
    const stats = statSync(absolute);
    if (stats.isFile() || stats.isDirectory()) return;
    throw new BehalfError('NOT_A_FILE', `"${path}" is a pipe, socket or device. Name a folder or a regular file.`);
  } catch (error) {
    throw fileError(error, path);
  }
}

/**
 * Calls `take` with the path from the root, and what follows it, for each line of output, until it returns false.
 * Ignore files are respected, and links are not followed.
 */
export async function runScan(scan: Scan, take: (path: string, rest: string) => boolean): Promise<void> {
  checkScannable(scan.place);
  const wanted = await globFilter(scan);
  const { root: cwd, signal } = scan;
  const onDebug = (line: string): void => {
    const large = LEFT_OUT.exec(line)?.[1];
    if (large && wanted(large)) scan.onLarge?.(large);
  };
  await ripgrep({ args: argumentsOf(scan), cwd, signal, onDebug }, (line) => {
    const end = line.indexOf('\0');
    const path = line.slice('./'.length, end < 0 ? undefined : end);
    return !wanted(path) || take(path, end < 0 ? '' : line.slice(end + 1));
  });
}
