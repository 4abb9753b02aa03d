import { BehalfError } from '@behalf/core';
import { codeOf, messageOf } from '@behalf/core/spi';

const REASONS: Readonly<Record<string, readonly [code: string, advice: string]>> = {
  ENOENT: ['FILE_NOT_FOUND', 'does not exist. Paths start at the workspace root; list the folder to find the name.'],
  ENOTDIR: ['INVALID_PATH', 'goes through a file as if it were a folder. Check each part of the path.'],
  ELOOP: ['INVALID_PATH', 'is a link that never reaches a file. Use the real path.'],
  ENAMETOOLONG: ['INVALID_PATH', 'has a name that is too long. Use a shorter one.'],
  EACCES: ['FILE_ACCESS_DENIED', 'has permissions that forbid this. Ask the user to change them.'],
  ENOSPC: ['DISK_FULL', 'was left as it was, because the disk is full. Ask the user to free some space.'],
};

/** Words a system error about `path` for a model. */
export function fileError(cause: unknown, path: string): BehalfError {
  if (BehalfError.is(cause)) return cause;
  const [code, advice] = REASONS[codeOf(cause) ?? ''] ?? ['FILE_ERROR', `could not be used: ${messageOf(cause)}.`];
  return new BehalfError(code, `"${path}" ${advice}`, { cause });
}
