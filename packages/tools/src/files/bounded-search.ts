import { statSync } from 'node:fs';
import { BehalfError } from '@behalf/core';
import { ripgrep } from '../process/ripgrep.js';
import { kindOf } from '../workspace/file-kind.js';
import { lineEndOf, textChunks } from '../workspace/file-text.js';
import { type OpenFile, withFile } from '../workspace/open-file.js';
import { locate } from '../workspace/workspace.js';
import { Matches } from './matches.js';
import { LARGE_BYTES, runScan, type Scan } from './scan.js';

const BLOCK_BYTES = LARGE_BYTES / 2;

/** A line above `LARGE_BYTES` fills a whole block, so it is enough to read each block up to its first line end. */
async function hasHugeLine(file: OpenFile): Promise<boolean> {
  const lineEnd = lineEndOf(file);
  for (let start = 0; start + BLOCK_BYTES <= file.size; start += BLOCK_BYTES) {
    let length = 0;
    for await (const chunk of file.chunks(start)) {
      if (chunk.includes(lineEnd)) break;
      length += chunk.length;
      if (length >= BLOCK_BYTES) return true;
    }
  }
  return false;
}

/** Searches all that is safe to search unseen, and names the files that are not. */
async function searchAtOnce(scan: Scan): Promise<{ matches: Matches; large: string[] }> {
  const matches = new Matches();
  const large: string[] = [];
  const stats = statSync(scan.place.absolute, { throwIfNoEntry: false });
  if (stats?.isFile() && stats.size > LARGE_BYTES) large.push(scan.place.path);
  else await runScan({ ...scan, onLarge: (path) => large.push(path) }, (path, line) => matches.add(path, line));
  return { matches, large };
}

/** The lines as `file_read` numbers them, with the only line end that ripgrep knows. */
async function* withLineFeeds(file: OpenFile): AsyncGenerator<string> {
  for await (const text of textChunks(file, undefined, false)) yield text.replaceAll('\n', ' ').replaceAll('\r', '\n');
}

/** Searches a large file, or one whose lines ripgrep may have misread. Gives a note if it cannot be searched. */
function searchAlone(scan: Scan, path: string, isLarge: boolean, matches: Matches): Promise<string | undefined> {
  const { root, signal, options } = scan;
  const place = locate(root, path);
  return withFile(place, signal, async (file) => {
    const endsInReturns = lineEndOf(file) === '\r';
    if (!isLarge && !endsInReturns) return;
    matches.drop(path);
    if (matches.full || place.secret || kindOf(file.head).type !== 'text') return;
    if (await hasHugeLine(file)) {
      return `["${path}" was not searched: it has a line of over ${BLOCK_BYTES / 1e6} MB. Use file_read.]`;
    }
    const take = (_: string, line: string): boolean => matches.add(path, line);
    if (endsInReturns) {
      const run = { args: [...options, '-'], cwd: root, signal, input: withLineFeeds(file) };
      await ripgrep(run, (line) => take(path, line.split('\0')[1] ?? ''));
    } else await runScan({ ...scan, place, glob: undefined, options: [...options, '--no-mmap'] }, take);
    return undefined;
  });
}

/** Searches in bounded memory, whatever the line ends. There is a note for each file that could not be searched. */
export async function boundedSearch(scan: Scan): Promise<{ matches: Matches; notes: string[] }> {
  const { matches, large } = await searchAtOnce(scan);
  const notes: string[] = [];
  for (const path of [...large, ...matches.withDoubtfulLineEnds()].sort()) {
    try {
      const note = await searchAlone(scan, path, large.includes(path), matches);
      if (note) notes.push(note);
    } catch (error) {
      scan.signal.throwIfAborted();
      if (!BehalfError.is(error) || error.code === 'INVALID_PATTERN') throw error;
      notes.push(`[Not searched: ${error.message}]`);
    }
  }
  return { matches, notes };
}
