import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Risk } from '@behalf/core';
import { locate, type Place, readRisk, writeRisk } from '../workspace/workspace.js';
import type { Reach, Tree } from './trees.js';
import { worst } from './worst.js';

/** The root, and every folder that the line may be in by now: a `cd` can fail, or be in a subshell. */
export interface Whereabouts {
  readonly root: string;
  readonly folders: ReadonlySet<string>;
  /** The folders that the line reads through. They are looked into last, and until then count as harmless. */
  readonly trees: Tree[];
}

/** What a command does with a path: sees its name, reads the file, or writes it. */
export type Access = 'name' | 'file' | 'write';

export const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

function riskAt(place: Place, access: Access): Risk {
  switch (access) {
    case 'name':
      return 'READ_ONLY';
    case 'write':
      return writeRisk(place);
    case 'file':
      return isFolder(place.absolute) ? 'UNKNOWN' : readRisk(place);
  }
}

/** A path that is outside the root, or cannot be resolved, is `UNKNOWN`. */
function riskFrom(root: string, folder: string, path: string, rate: (place: Place) => Risk): Risk {
  try {
    return rate(locate(root, path, folder));
  } catch {
    return 'UNKNOWN';
  }
}

/** The risk of using some paths. */
export function pathsRisk(paths: readonly string[], access: Access, { root, folders }: Whereabouts): Risk {
  const rate = (place: Place): Risk => riskAt(place, access);
  return worst([...new Set(paths)].flatMap((path) => [...folders].map((folder) => riskFrom(root, folder, path, rate))));
}

/** The risk of reading some files, and what is in reach in those that are folders. */
export function treesRisk(paths: readonly string[], reach: Reach, where: Whereabouts): Risk {
  const risks = [...where.folders].flatMap((folder) => {
    const tops: string[] = [];
    const each = [...new Set(paths)].map((path) =>
      riskFrom(where.root, folder, path, (place) => {
        const isDirect = place.absolute === resolve(folder, path);
        if (!isFolder(place.absolute)) return isDirect || !reach.carriesLinks ? readRisk(place) : 'UNKNOWN';
        tops.push(path);
        // Behind a link, the names of its files would not tell where they are.
        return path !== '-' && isDirect ? readRisk(place) : 'UNKNOWN';
      }),
    );
    if (tops.length > 0) where.trees.push({ ...reach, folder, tops });
    return each;
  });
  return worst(risks);
}
