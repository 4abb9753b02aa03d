import { realpath } from 'node:fs/promises';
import { basename, dirname, join, sep } from 'node:path';
import { codeOf, messageOf } from '@behalf/core/spi';

const asFolder = (path: string): string => (path.endsWith(sep) ? path : path + sep);

/** Whether `path` is `root` or lies under it. Both are absolute and normalised. */
export function isWithin(root: string, path: string): boolean {
  return path === root || path.startsWith(asFolder(root));
}

/** The way from `root` to a path within it, with forward slashes. A root that is a file goes by its name. */
export function pathFrom(root: string, path: string): string {
  return path === root ? basename(path) : path.slice(asFolder(root).length).replaceAll(sep, '/');
}

/** The real path of something that need not exist any more. */
export async function realPathOf(path: string): Promise<string> {
  const parent = dirname(path);
  return realpath(path).catch(async () => (parent === path ? path : join(await realPathOf(parent), basename(path))));
}

export function isMissing(error: unknown): boolean {
  return codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';
}

/** The reason to give for a file or folder that could not be read. */
export function unreadable(error: unknown): string {
  if (isMissing(error)) return 'unreadable: it is gone, or its name is not UTF-8';
  return `unreadable: ${codeOf(error) === 'EACCES' ? 'permission denied' : messageOf(error)}`;
}
