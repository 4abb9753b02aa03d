import { BehalfError } from '@behalf/core';
import { codeOf } from '@behalf/core/spi';
import { z } from 'zod';
import { kindOf } from './file-kind.js';
import type { OpenFile } from './open-file.js';

/** The input that names a file's encoding. */
export const encodingInput: z.ZodOptional<z.ZodString> = z
  .string()
  .optional()
  .describe('Only for a file that is not UTF-8, such as "windows-1252" or "shift_jis"');

/** What to tell a model about text that is not valid in the encoding it was read in. */
export const ENCODING_ADVICE = 'Pass its encoding, such as "windows-1252" for a file from Excel or older Windows.';

/** What ends a file's lines. Excel's Macintosh formats use a carriage return alone. */
export function lineEndOf({ head, size }: OpenFile): '\n' | '\r' {
  // At the very end of the head, a carriage return may be half of a CRLF.
  const sure = head.length < size ? head.subarray(0, -3) : head;
  return sure.includes('\r') && !head.includes('\n') ? '\r' : '\n';
}

/** A file's text in pieces, without its byte order mark. With `fatal`, invalid bytes throw `INVALID_ENCODING`. */
export async function* textChunks(file: OpenFile, given: string | undefined, fatal: boolean): AsyncGenerator<string> {
  const kind = kindOf(file.head);
  const encoding = given ?? (kind.type === 'text' ? kind.encoding : undefined);
  if (encoding === undefined) {
    throw new BehalfError(
      'BINARY_FILE',
      `"${file.path}" is a binary file of ${file.size} bytes, not text. Convert or export it to text first.`,
    );
  }
  try {
    const decoder = new TextDecoder(encoding, { fatal });
    for await (const chunk of file.chunks()) yield decoder.decode(chunk, { stream: true });
    yield decoder.decode();
  } catch (cause) {
    if (!codeOf(cause)?.startsWith('ERR_ENCODING')) throw cause;
    throw new BehalfError('INVALID_ENCODING', `"${file.path}" cannot be read as ${encoding}. ${ENCODING_ADVICE}`, {
      cause,
    });
  }
}
