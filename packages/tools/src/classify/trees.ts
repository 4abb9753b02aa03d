import { readdir } from 'node:fs/promises';
import { relative, resolve } from 'node:path';
import { isSecretsFile } from '@behalf/core/spi';
import { ripgrep } from '../process/ripgrep.js';

/** How far a command goes into a folder. It follows no link there. */
export interface Reach {
  /** The flags with which ripgrep lists at least the files that the command reads. */
  readonly filter: readonly string[];
  /** It puts links in a new place, where the rest of the line could follow them unchecked. */
  readonly carriesLinks?: boolean;
}

/** Folders that a command reads through. */
export interface Tree extends Reach {
  /** Where the command runs. */
  readonly folder: string;
  readonly tops: readonly string[];
}

export const EVERY_FILE: Reach['filter'] = ['--no-ignore', '--hidden'];

const MOST_TREES = 16;
const MOST_FILES = 200_000;

async function holdsLinks({ folder, tops }: Tree): Promise<boolean> {
  const listings = tops.map((top) => readdir(resolve(folder, top), { recursive: true, withFileTypes: true }));
  return (await Promise.all(listings)).flat().some((entry) => entry.isSymbolicLink());
}

/** Whether a secrets file may be among those read. Trees that cannot be checked, or not quickly, may hold anything. */
export async function mayHoldSecrets(trees: readonly Tree[], root: string): Promise<boolean> {
  if (trees.length > MOST_TREES) return true;
  let files = 0;
  let clean = true;
  try {
    for (const tree of trees) {
      const { folder, tops, filter } = tree;
      await ripgrep({ args: ['--files', '--null', ...filter, '--', ...tops], cwd: folder, separator: '\0' }, (path) => {
        clean = ++files <= MOST_FILES && !isSecretsFile(relative(root, resolve(folder, path)));
        return clean;
      });
      if (!clean || (tree.carriesLinks && (await holdsLinks(tree)))) return true;
    }
    return false;
  } catch {
    return true;
  }
}
