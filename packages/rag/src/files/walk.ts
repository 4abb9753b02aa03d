import type { Dirent, Stats } from 'node:fs';
import { lstat, readdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { BehalfError } from '@behalf/core';
import { isDue, pause } from '../scheduling/pace.js';
import { type IgnoreRules, ignoredBy, rulesAbove, rulesIn } from './ignore-rules.js';
import { isWithin, pathFrom, unreadable } from './paths.js';
import { reasonByName } from './skip-rules.js';

interface Skipped {
  readonly path: string;
  readonly reason: string;
}

/** The real paths of the files to read, and what was passed over. A skipped folder is named once. */
interface Survey {
  readonly files: string[];
  readonly skipped: Skipped[];
}

/** Lists a real path without reading any file but ignore files. */
export async function walk(root: string, maxFiles: number, signal?: AbortSignal): Promise<Survey> {
  const survey: Survey = { files: [], skipped: [] };
  const skip = (path: string, reason: string): unknown => survey.skipped.push({ path: pathFrom(root, path), reason });

  async function visit(folder: string, outer: IgnoreRules): Promise<void> {
    signal?.throwIfAborted();
    const entries = await readdir(folder, { withFileTypes: true });
    const names = entries.map(({ name }) => name);
    const rules = await rulesIn(folder, outer, names);
    for (const entry of entries) {
      if (isDue()) await pause(signal);
      const path = join(folder, entry.name);
      const reason = await reasonToSkip(root, path, entry, rules);
      if (reason) skip(path, reason);
      else if (entry.isDirectory()) await visit(path, rules).catch((error) => skip(path, reasonFor(error, signal)));
      else if (survey.files.push(path) > maxFiles) throw tooMany(root, maxFiles);
    }
  }

  const stats = await lstat(root);
  if (stats.isDirectory()) await visit(root, await rulesAbove(root));
  else {
    const reason = reasonByName(root, stats);
    if (reason) skip(root, reason);
    else survey.files.push(root);
  }
  return survey;
}

/** Whether `walk(root)` would list this file, found by going down to it alone. */
export async function isListed(root: string, file: string): Promise<boolean> {
  if (!isWithin(root, file)) return false;
  try {
    const stats = await lstat(file);
    if (!stats.isFile()) return false;
    if (file === root) return !reasonByName(file, stats);
    let rules = await rulesAbove(root);
    let path = root;
    for (const name of pathFrom(root, file).split('/')) {
      rules = await rulesIn(path, rules);
      path = join(path, name);
      if (await reasonToSkip(root, path, await lstat(path), rules)) return false;
    }
    return true;
  } catch {
    return false;
  }
}

async function reasonToSkip(
  root: string,
  path: string,
  entry: Dirent | Stats,
  rules: IgnoreRules,
): Promise<string | undefined> {
  const byName = entry.isSymbolicLink() ? await reasonForLink(root, path) : reasonByName(path, entry);
  if (byName) return byName;
  const ignoreFile = ignoredBy(rules, path, entry.isDirectory());
  return ignoreFile && `ignored by ${ignoreFile}`;
}

/** No link is followed. What one points to inside the root is judged, and indexed, under its own name. */
async function reasonForLink(root: string, link: string): Promise<string> {
  const target = await realpath(link).catch(() => undefined);
  if (target === undefined) return 'link that leads nowhere';
  return isWithin(root, target) ? `link to ${pathFrom(root, target)}` : 'link that leads outside the folder';
}

/** A folder that cannot be read is reported, but a limit or an abort ends the walk. */
function reasonFor(error: unknown, signal: AbortSignal | undefined): string {
  signal?.throwIfAborted();
  if (BehalfError.is(error, 'LIMIT_EXCEEDED')) throw error;
  return unreadable(error);
}

function tooMany(root: string, maxFiles: number): BehalfError {
  const advice = 'Index a smaller folder, list what to leave out in a .behalfignore file, or raise maxFiles.';
  return new BehalfError('LIMIT_EXCEEDED', `${root} has more than ${maxFiles} files to index. ${advice}`);
}
