import { randomUUID } from 'node:crypto';
import { accessSync, constants, readdirSync, renameSync, rmSync, type Stats, statSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '@behalf/core/spi';
import { readExact, unchanged } from '../folder/text-file.js';

/*
 * A writer's draft is also its lock. It makes an empty draft beside the file, goes on only if it then sees no other,
 * and commits by renaming it. To take over from a dead writer is to delete its draft, so a writer that was merely slow
 * fails to rename and starts again. proper-lockfile lacks that fence, and loses writes when several take over at once.
 */

const ABANDONED_MS = 2_000;
const LONGEST_PAUSE_MS = 20;

const statOf = (path: string): Stats | undefined => statSync(path, { throwIfNoEntry: false });

const draftPrefix = (path: string): string => `.${basename(path).toLowerCase()}.draft-`;

/** Whether another writer is at work. Drafts that have been abandoned are deleted. */
function contested(path: string, own?: string): boolean {
  const prefix = draftPrefix(path);
  return readdirSync(dirname(path)).some((name) => {
    if (!name.startsWith(prefix) || name === own) return false;
    const draft = join(dirname(path), name);
    if (Math.abs(Date.now() - (statOf(draft)?.mtimeMs ?? 0)) < ABANDONED_MS) return true;
    rmSync(draft, { force: true });
    return false;
  });
}

async function fill(draft: FileHandle, text: string, like: Stats | undefined): Promise<void> {
  if (like) {
    // Only the superuser may give a file away.
    await draft.chown(like.uid, like.gid).catch(() => undefined);
    await draft.chmod(like.mode);
  }
  await draft.writeFile(text);
  await draft.sync();
}

/** Makes a rename durable. Windows and some network disks cannot do this, and the rename has happened regardless. */
async function syncFolder(dir: string): Promise<void> {
  const folder = await open(dir, 'r').catch(() => undefined);
  await folder?.sync().catch(() => undefined);
  await folder?.close();
}

/** False means that another writer came between, and nothing was changed. */
async function attempt(path: string, change: (text: string) => string, signal: AbortSignal): Promise<boolean> {
  const name = draftPrefix(path) + randomUUID();
  const draftPath = join(dirname(path), name);
  const draft = await open(draftPath, 'wx');
  try {
    if (contested(path, name)) return false;
    const seen = statOf(path);
    const before = seen ? readExact(path) : '';
    const after = change(before);
    if (after === before) return true;
    // A rename would replace a read-only file without complaint.
    if (seen) accessSync(path, constants.W_OK);
    await fill(draft, after, seen);
    signal.throwIfAborted();
    // A person's editor takes no lock.
    if (!unchanged(seen, statOf(path))) return false;
    renameSync(draftPath, path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return false;
    throw error;
  } finally {
    rmSync(draftPath, { force: true });
    await draft.close();
  }
  await syncFolder(dirname(path));
  return true;
}

/**
 * Replaces a file's text with `change(text)`: whole or not at all, on disk when it resolves, and never from a stale
 * read. An absent file reads as empty. `change` may be called more than once.
 */
export async function rewrite(path: string, change: (text: string) => string, signal: AbortSignal): Promise<void> {
  for (let tries = 1; contested(path) || !(await attempt(path, change, signal)); tries++) {
    await sleep(Math.random() * Math.min(2 ** tries, LONGEST_PAUSE_MS), undefined, { signal });
  }
}
