import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BehalfError } from '@behalf/core';
import { codeOf, messageOf, warnOnce } from '@behalf/core/spi';

/** A file or folder that is there and is not used. */
export interface Ignored {
  readonly path: string;
  readonly reason: string;
}

/** A folder as an absolute path, so that a later change of the working folder does not move it. */
export function folderPath(dir: string | URL): string {
  if (dir instanceof URL) return resolve(fileURLToPath(dir));
  if (typeof dir === 'string' && dir !== '') return resolve(dir);
  throw new BehalfError('PERSONA_NOT_FOUND', `"${dir}" is not a path. Give the folder that holds the persona's files.`);
}

function namesIn(dir: string): string[] {
  try {
    return readdirSync(dir).sort();
  } catch (cause) {
    const why =
      codeOf(cause) === 'ENOENT'
        ? 'does not exist'
        : codeOf(cause) === 'ENOTDIR'
          ? 'is a file'
          : `cannot be read (${messageOf(cause)})`;
    throw new BehalfError('PERSONA_NOT_FOUND', `The folder "${dir}" ${why}. Check the path.`, { cause });
  }
}

/** A folder that is listed once, and whose names are then matched in any letter case. */
export class Listing {
  readonly dir: string;
  readonly names: readonly string[];
  /** What `ignore` was told, here and in the listings of subfolders. */
  readonly ignored: Ignored[];

  constructor(dir: string, parent?: Listing) {
    this.dir = dir;
    this.names = namesIn(dir);
    this.ignored = parent?.ignored ?? [];
  }

  /** The path of the entry with this name. Of several, the exact spelling holds, or else the first in order. */
  find(name: string): string | undefined {
    const wanted = name.toLowerCase();
    const matches = this.names.filter((each) => each.length === name.length && each.toLowerCase() === wanted);
    const chosen = matches.includes(name) ? name : matches[0];
    for (const other of matches) {
      if (other !== chosen)
        this.ignore(join(this.dir, other), `its name differs only in letter case from "${chosen}". Merge the two`);
    }
    return chosen && join(this.dir, chosen);
  }

  /** Tells the developer that something is left out. */
  ignore(path: string, reason: string): void {
    this.ignored.push({ path, reason });
    warnOnce({ code: 'PERSONA_FILE_IGNORED', message: `"${path}" is not used: ${reason}.` });
  }
}
