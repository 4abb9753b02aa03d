import { readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { BehalfError } from '@behalf/core';
import { codeOf, isSecretsFile, messageOf } from '@behalf/core/spi';

/** The largest file that a persona reads. */
export const MAX_FILE_BYTES: number = 2 * 1024 * 1024;

/** File times are coarse, so a file that changed this recently could change again without a trace. */
const SETTLED_MS = 2_000;

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** Whether two looks at a path saw the same content. */
export const unchanged = (a: Stats | undefined, b: Stats | undefined): boolean =>
  a?.ino === b?.ino && a?.size === b?.size && a?.mtimeMs === b?.mtimeMs && a?.ctimeMs === b?.ctimeMs;

const unreadable = (path: string, why: string, cause?: unknown): BehalfError =>
  new BehalfError('PERSONA_FILE_UNREADABLE', `"${path}" cannot be read: ${why}.`, { cause });

function failure(path: string, error: unknown): BehalfError {
  if (BehalfError.is(error)) return error;
  if (codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA')
    return unreadable(path, 'it is not UTF-8 text. Save it as UTF-8', error);
  if (codeOf(error) === 'ENOENT')
    return unreadable(path, 'it is gone, or is a broken link. Restore or remove it', error);
  return unreadable(path, messageOf(error), error);
}

/** A file's text exactly as it is stored, with any byte order mark. */
export function readExact(path: string): string {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw unreadable(path, 'it is a folder or a special file. Make it a text file');
    if (isSecretsFile(realpathSync.native(path)))
      throw unreadable(path, 'it is a secrets file or a link to one, and those are never shown to a model');
    if (stats.size <= MAX_FILE_BYTES) return utf8.decode(readFileSync(path));
    throw new BehalfError(
      'PERSONA_FILE_TOO_LARGE',
      `"${path}" has ${stats.size} bytes, and the limit is 2 MiB. Nothing is cut: shorten it, or move reference material to the agent's knowledge.`,
    );
  } catch (error) {
    throw failure(path, error);
  }
}

/** A file's text for a model: the same whichever editor saved it. */
export const readText = (path: string): string =>
  readExact(path)
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n')
    .trimEnd()
    .replace(/^\s*\n/, '');

/** Makes a function that gives `load(path)`, and calls it again only for a file that may have changed. */
export function whileUnchanged<Value>(load: (path: string) => Value): (path: string) => Value {
  const known = new Map<string, { readonly stats: Stats; readonly value: Value }>();
  return (path) => {
    let stats: Stats;
    try {
      stats = statSync(path);
    } catch (error) {
      throw failure(path, error);
    }
    const before = known.get(path);
    if (before && unchanged(before.stats, stats)) return before.value;
    const settled = Date.now() - stats.ctimeMs > SETTLED_MS;
    const value = load(path);
    if (settled) known.set(path, { stats, value });
    return value;
  };
}
