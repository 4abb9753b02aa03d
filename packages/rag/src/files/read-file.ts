import { isUtf8 } from 'node:buffer';
import { constants, type Stats } from 'node:fs';
import { lstat, open, realpath } from 'node:fs/promises';
import type { Chunk } from '../chunking/chunk.js';
import { chunkText } from '../chunking/formats.js';
import { chunkPdf } from '../chunking/pdf.js';
import { isDue, pause } from '../scheduling/pace.js';
import { unreadable } from './paths.js';
import { reasonByContent } from './skip-rules.js';

/** What came of reading a file. It has chunks, or a reason why not. */
interface Reading {
  /** Differs whenever the file has changed. Absent if the file must be read again regardless. */
  readonly stamp?: string;
  readonly chunks: readonly Chunk[];
  readonly reason?: string;
}

interface ReadOptions {
  readonly maxBytes: number;
  /** The stamp of the last reading. */
  readonly since: string | undefined;
  readonly signal: AbortSignal | undefined;
}

const PDF = /\.pdf$/i;
const PDF_ALLOWANCE = 10;
const UTF8 = new TextDecoder();

/** Reads and cuts the file at a real path, or returns nothing if it has not changed. Throws only when aborted. */
export async function readFile(path: string, { maxBytes, since, signal }: ReadOptions): Promise<Reading | undefined> {
  try {
    const stats = await lstat(path);
    const stamp = stampOf(stats);
    if (stamp !== undefined && stamp === since) return undefined;
    const limit = PDF.test(path) ? maxBytes * PDF_ALLOWANCE : maxBytes;
    const outcome =
      stats.size > limit
        ? `too large: ${stats.size} bytes, and the limit is ${limit}`
        : await chunksOf(path, await bytesOf(path, stats.size), signal);
    return typeof outcome === 'string' ? { stamp, chunks: [], reason: outcome } : { stamp, chunks: outcome };
  } catch (error) {
    signal?.throwIfAborted();
    return { chunks: [], reason: unreadable(error) };
  }
}

/** A file system's clock moves in ticks, so a file written just now could change again and keep its times. */
function stampOf({ size, mtimeMs, ctimeMs, ino }: Stats): string | undefined {
  const tick = ctimeMs % 1000 === 0 ? 2000 : 20;
  return Math.abs(Date.now() - ctimeMs) < tick ? undefined : `${size} ${mtimeMs} ${ctimeMs} ${ino}`;
}

/** The file may have become a link or a pipe, or grown, since it was listed. */
async function bytesOf(path: string, size: number): Promise<Buffer> {
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    if ((await realpath(path)) !== path) throw new Error('it is now behind a link');
    const bytes = Buffer.allocUnsafeSlow(size);
    let filled = 0;
    while (filled < size) {
      const { bytesRead } = await file.read(bytes, filled, size - filled, filled);
      if (bytesRead === 0) break;
      filled += bytesRead;
    }
    return bytes.subarray(0, filled);
  } finally {
    await file.close();
  }
}

/** The chunks, or the reason why there are none. */
async function chunksOf(path: string, bytes: Buffer, signal?: AbortSignal): Promise<Chunk[] | string> {
  if (PDF.test(path)) {
    const chunks = await chunkPdf(bytes, signal);
    return chunks.length > 0 ? chunks : 'no text: the PDF may be a scan';
  }
  // Files are read side by side, and all of those that wait here wake in the same turn.
  while (isDue()) await pause(signal);
  if (bytes.includes(0)) return 'binary file, or UTF-16 text that must be saved as UTF-8';
  if (!isUtf8(bytes)) return 'not UTF-8 text: save it as UTF-8';
  const text = UTF8.decode(bytes);
  const reason = reasonByContent(path, text);
  if (reason) return reason;
  const chunks = await chunkText(path, text, signal);
  return chunks.length > 0 ? chunks : 'no text';
}
