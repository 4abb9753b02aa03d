import { type Tool, tool } from '@behalf/core';
import { z } from 'zod';
import { actsOnPath, folderInput, placeToUse } from '../workspace/path-input.js';
import { globInput, runScan } from './scan.js';

const MOST_FILES = 1_000_000;

/** What is directly in `folder`, with each folder in it as one line that counts its files. */
function overview(paths: readonly string[], folder: string): string[] {
  const below = folder === '.' ? 0 : folder.length + 1;
  const counts = new Map<string, number>();
  for (const path of paths) {
    const slash = path.indexOf('/', below);
    const entry = slash < 0 ? path : path.slice(0, slash + 1);
    counts.set(entry, (counts.get(entry) ?? 0) + 1);
  }
  return [...counts].map(([entry, count]) => (entry.endsWith('/') ? `${entry} (${count} files)` : entry));
}

/** `file_list`. */
export const fileList = (root: string): Tool =>
  tool({
    name: 'file_list',
    description:
      'Lists the files under a folder, or finds files by name with a glob. Leaves out links and what .gitignore ' +
      'ignores, unless path is the ignored folder. When there are too many, folders are shown with a count.',
    input: z.object({
      path: folderInput,
      glob: globInput,
      offset: z.int().min(1).default(1).describe('The first entry to show'),
      limit: z.int().min(1).max(1000).default(200),
    }),
    ...actsOnPath(root, () => 'READ_ONLY'),
    idempotent: true,
    async run(input, { signal }) {
      const { path, glob, offset, limit } = input;
      const place = placeToUse(root, input, path);
      const paths: string[] = [];
      await runScan({ root, place, glob, signal, options: ['--files'] }, (found) => paths.push(found) < MOST_FILES);
      if (paths.length === 0) return `No files${glob ? ` match ${glob}` : ''} in "${place.path}", ignored ones aside.`;

      const entries = (glob || paths.length <= limit ? paths : overview(paths, place.path)).sort();
      const lines = entries.slice(offset - 1, offset - 1 + limit);
      const next = offset + lines.length;
      if (lines.length === 0) lines.push(`[The list ends at entry ${entries.length}.]`);
      if (next <= entries.length) lines.push(`[${entries.length} entries in all: continue with offset=${next}.]`);
      if (paths.length >= MOST_FILES) lines.push(`[Stopped at ${MOST_FILES} files. List a smaller folder.]`);
      return lines.join('\n');
    },
  });
