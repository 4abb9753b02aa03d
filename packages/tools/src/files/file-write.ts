import { existsSync } from 'node:fs';
import { BehalfError, type Preview, type Tool, tool } from '@behalf/core';
import { z } from 'zod';
import { withFile } from '../workspace/open-file.js';
import { actsOnPath, pathInput, placeToUse } from '../workspace/path-input.js';
import { locate, type Place, writeRisk } from '../workspace/workspace.js';
import { diffPreview } from './diff-preview.js';
import { editableText } from './editable-text.js';
import { checkWritable, inTurn, save } from './save.js';

interface Write {
  readonly content: string;
  readonly exact?: boolean;
}

const BOM = '\uFEFF';

/** `file_read` shows neither CRLF nor a byte order mark, so a model cannot know to write them back. */
async function textToSave(place: Place, { content, exact }: Write): Promise<string> {
  checkWritable(content);
  if (exact || !existsSync(place.absolute)) return content;
  const old = await withFile(place, undefined, async ({ head }) => head.toString());
  const usesCrlf = old.includes('\r\n') && !/(?<!\r)\n/.test(old) && !content.includes('\r');
  const bom = old.startsWith(BOM) && content && !content.startsWith(BOM) ? BOM : '';
  return bom + (usesCrlf ? content.replaceAll('\n', '\r\n') : content);
}

async function previewWrite(place: Place, write: Write): Promise<Preview> {
  const content = await textToSave(place, write);
  if (!existsSync(place.absolute)) return diffPreview(place.path, '', content);
  try {
    if (!place.secret) return await diffPreview(place.path, await editableText(place), content);
  } catch (error) {
    if (BehalfError.is(error, 'NOT_A_FILE')) throw error;
  }
  const { text } = await diffPreview(place.path, '', content);
  return { kind: 'diff', text: `Replaces all of ${place.path}, whose present content is not shown.\n${text}` };
}

/** `file_write`. */
export const fileWrite = (root: string): Tool =>
  tool({
    name: 'file_write',
    description:
      'Creates a file, with any missing folders, or replaces all of an existing one, in UTF-8. ' +
      'To change part of a file, use file_edit.',
    input: z.object({
      path: pathInput.refine((path) => !path.endsWith('/'), 'Name a file, not a folder. Folders are made as needed'),
      content: z.string().describe('The whole file, with no line numbers'),
      exact: z.boolean().optional().describe("Do not keep the old file's CRLF line ends and byte order mark"),
    }),
    ...actsOnPath(root, writeRisk),
    preview: (write) => previewWrite(locate(root, write.path), write),
    run(write, { signal }) {
      const place = placeToUse(root, write, write.path);
      return inTurn(place, async () => {
        const text = await textToSave(place, write);
        const kept = text === write.content ? '' : ', keeping its line ends and any byte order mark';
        return `${await save(place, text, signal)} ${place.path} (${Buffer.byteLength(text)} bytes)${kept}.`;
      });
    },
  });
