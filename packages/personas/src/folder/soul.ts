import { BehalfError } from '@behalf/core';
import { folderPath, Listing } from './listing.js';
import { readText } from './text-file.js';

/** The files of a persona, in the order of the prompt. */
export const SOUL_FILES: readonly string[] = [
  'AGENTS.md',
  'SOUL.md',
  'IDENTITY.md',
  'USER.md',
  'TOOLS.md',
  'HEARTBEAT.md',
  'MEMORY.md',
];

interface SoulFile {
  /** Its usual spelling. */
  readonly name: string;
  readonly path: string;
  readonly text: string;
}

/** The persona files that a folder has. Throws `PERSONA_EMPTY` if there is none. */
export function soulFiles(listing: Listing, read: (path: string) => string = readText): SoulFile[] {
  const files = SOUL_FILES.flatMap((name) => {
    const path = listing.find(name);
    return path ? [{ name, path, text: read(path) }] : [];
  });
  if (files.length > 0) return files;
  throw new BehalfError(
    'PERSONA_EMPTY',
    `The folder "${listing.dir}" has no persona file. Add at least one of ${SOUL_FILES.join(', ')}.`,
  );
}

/** Each file that says something, under its heading. */
export const soulOf = (files: readonly SoulFile[]): string =>
  files.flatMap(({ name, text }) => (text ? `## ${name}\n\n${text}` : [])).join('\n\n');

/**
 * The persona's files as one prompt: `AGENTS.md`, `SOUL.md`, `IDENTITY.md`, `USER.md`, `TOOLS.md`, `HEARTBEAT.md` and
 * `MEMORY.md`, each under a `## FILENAME` heading. Absent and blank files are skipped.
 */
export const composeSoul = (dir: string | URL): string => soulOf(soulFiles(new Listing(folderPath(dir))));
