import { lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { BehalfError, type Risk } from '@behalf/core';
import { codeOf, isSecretsFile } from '@behalf/core/spi';
import { fileError } from './file-error.js';

/** Where a toolkit works. */
export interface RootOptions {
  /** An existing folder. Default: the process's working folder. */
  readonly root?: string;
}

/** A path inside the root, with every link resolved. It need not exist. */
export interface Place {
  readonly absolute: string;
  /** From the root, with `/`. The root itself is `.`. */
  readonly path: string;
  /** It is a secrets file, by the name it was asked for or by its real one. */
  readonly secret: boolean;
}

const LONGEST_PATH = 4096;
const MOST_LINKS = 40;

/** The real path of the root. Throws `INVALID_ROOT` unless it is a folder. */
export function realRoot(root: string = process.cwd()): string {
  if (statSync(root, { throwIfNoEntry: false })?.isDirectory()) return realpathSync.native(root);
  throw new BehalfError('INVALID_ROOT', `The root "${root}" is not a folder. Create it, or give another root.`);
}

/** Joins without collapsing `..`, which the system applies only after following the link before it. */
const from = (folder: string, path: string): string => (isAbsolute(path) ? path : folder + sep + path);

/** Where opening or creating `path` would land, also through a link whose target does not exist yet. */
function follow(path: string, budget = { links: MOST_LINKS }): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT' || dirname(path) === path || budget.links < 0) throw error;
  }
  const parent = follow(dirname(path), budget);
  const last = join(parent, basename(path));
  if (!lstatSync(last, { throwIfNoEntry: false })?.isSymbolicLink()) return last;
  budget.links--;
  return follow(from(parent, readlinkSync(last)), budget);
}

/** `/proc/self/cwd` and its like lead to one place for this process and to another for a program that it starts. */
function passesThroughProc(path: string): boolean {
  const names = path.split(sep).reverse();
  let folder: string = sep;
  let links = 0;
  for (let name = names.pop(); name !== undefined; name = names.pop()) {
    const next = join(folder, name);
    if (next === '/proc' || links > MOST_LINKS) return true;
    if (lstatSync(next, { throwIfNoEntry: false })?.isSymbolicLink()) {
      const target = readlinkSync(next);
      names.push(...target.split(sep).reverse());
      if (isAbsolute(target)) folder = sep;
      links++;
    } else folder = next;
  }
  return false;
}

/** The way from `folder` down to `path`, with `/`, or `undefined` if `path` is not in it. */
export function pathWithin(folder: string, path: string): string | undefined {
  const way = relative(folder, path);
  if (isAbsolute(way) || way === '..' || way.startsWith(`..${sep}`)) return undefined;
  return way.replaceAll(sep, '/') || '.';
}

/** Resolves a path that a model gave, from the folder `base`. Throws `OUTSIDE_ROOT` if it leaves the root. */
export function locate(root: string, given: string, base: string = root): Place {
  if (given.length > LONGEST_PATH || /\p{Cc}/u.test(given)) {
    throw new BehalfError('INVALID_PATH', `A path is one line of at most ${LONGEST_PATH} printable characters.`);
  }
  const typed = from(base, given);
  let absolute: string;
  let shifts: boolean;
  try {
    absolute = follow(typed);
    shifts = absolute !== typed && process.platform === 'linux' && passesThroughProc(typed);
  } catch (error) {
    throw fileError(error, given);
  }
  const path = pathWithin(root, absolute);
  if (path === undefined || shifts || given === '~' || given.startsWith('~/')) {
    throw new BehalfError(
      'OUTSIDE_ROOT',
      `"${given}" is outside the workspace, or goes through a link that leaves it. Use a path inside ${root}.`,
    );
  }
  return { absolute, path, secret: isSecretsFile(path) || isSecretsFile(relative(root, resolve(base, given))) };
}

/** Reading is low risk, except for a secrets file. */
export const readRisk = (place: Place): Risk => (place.secret ? 'UNKNOWN' : 'READ_ONLY');

/** Writing is medium risk, except for a secrets file and git's own folder, whose files name programs to run. */
export const writeRisk = (place: Place): Risk =>
  place.secret || /(^|\/)\.git(\/|$)/i.test(place.path) ? 'DESTRUCTIVE' : 'WRITE';
