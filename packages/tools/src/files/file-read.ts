import { type Tool, tool, toolContent } from '@behalf/core';
import { z } from 'zod';
import { redactChunks } from '../secrets/redaction.js';
import { IMAGE_MEGABYTES, kindOf } from '../workspace/file-kind.js';
import { ENCODING_ADVICE, encodingInput, lineEndOf, textChunks } from '../workspace/file-text.js';
import { withFile } from '../workspace/open-file.js';
import { actsOnPath, pathInput, placeToUse } from '../workspace/path-input.js';
import { readRisk } from '../workspace/workspace.js';
import { numberedLines } from './line-window.js';
import { pdfPages } from './pdf-text.js';

const PDF_MEGABYTES = 100;

/** `file_read`. */
export const fileRead = (root: string): Tool =>
  tool({
    name: 'file_read',
    description:
      'Reads a text file or a PDF as numbered lines, or shows a PNG, JPEG, GIF or WebP image. The number and the tab ' +
      'before each line are not part of the file. A long file comes in pages, each ending with the next offset.',
    input: z.object({
      path: pathInput,
      offset: z.int().min(1).default(1).describe('The first line to show'),
      limit: z.int().min(1).default(2000).describe('The most lines to show'),
      column: z.int().min(1).default(1).describe('Only to continue a line that was cut'),
      encoding: encodingInput,
    }),
    ...actsOnPath(root, readRisk),
    idempotent: true,
    run: (input, { signal }) =>
      withFile(placeToUse(root, input, input.path), signal, async (file) => {
        const { encoding, ...range } = input;
        const kind = kindOf(file.head);
        if (kind.type === 'image') {
          const bytes = await file.whole(IMAGE_MEGABYTES, 'Make a smaller copy and read that.');
          return toolContent({ ...kind, data: bytes.toString('base64'), name: file.path });
        }
        if (kind.type === 'pdf') {
          const bytes = await file.whole(PDF_MEGABYTES, 'Split it and read the parts.');
          return numberedLines(redactChunks(pdfPages(bytes, file.path, signal)), range);
        }
        const page = await numberedLines(redactChunks(textChunks(file, encoding, false)), range, lineEndOf(file));
        if (!page.includes('\uFFFD')) return page;
        return `${page}\n[\uFFFD marks bytes that are not valid ${encoding ?? 'UTF-8'}. ${ENCODING_ADVICE}]`;
      }),
  });
