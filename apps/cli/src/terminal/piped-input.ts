import { isUtf8 } from 'node:buffer';
import { once } from 'node:events';
import { fstatSync } from 'node:fs';
import { BehalfError } from '@behalf/core';
import { paint, stderr } from './output.js';

const MOST_BYTES = 10_000_000;
const PATIENCE_MS = 2000;
const SOCKET_GRACE_MS = 300;

/** A program that starts this one often leaves it a socket that it never writes to or closes. */
async function isSilentSocket(): Promise<boolean> {
  if (!fstatSync(0).isSocket()) return false;
  const spoke = once(process.stdin, 'readable', { signal: AbortSignal.timeout(SOCKET_GRACE_MS) });
  return spoke.then(
    () => false,
    () => true,
  );
}

/** All of standard input as text, or nothing where it is a terminal. Unless it is `needed`, a silent socket is not waited for. */
export async function readPiped(needed: boolean): Promise<string> {
  if (process.stdin.isTTY) return '';
  const note = (text: string): void => stderr.line(paint('dim', text));
  if (!needed && (await isSilentSocket())) {
    note('Nothing came on standard input, so it is left out. End the task with - to wait for it.');
    return '';
  }
  const timer = setTimeout(note, PATIENCE_MS, 'Waiting for standard input to end. Add < /dev/null if there is none.');
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of process.stdin) {
      bytes += chunk.length;
      if (bytes > MOST_BYTES) {
        throw new BehalfError(
          'LIMIT_EXCEEDED',
          'Standard input is over 10 MB. Save it in the workspace, and name the file in the task.',
        );
      }
      chunks.push(chunk);
    }
  } finally {
    clearTimeout(timer);
  }
  const all = Buffer.concat(chunks);
  if (isUtf8(all) && !all.includes(0)) return new TextDecoder().decode(all);
  throw new BehalfError('INVALID_INPUT', 'Standard input is not UTF-8 text. Convert it, or name the file in the task.');
}
