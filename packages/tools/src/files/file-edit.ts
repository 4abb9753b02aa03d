import { type Tool, tool } from '@behalf/core';
import { z } from 'zod';
import { actsOnPath, pathInput, placeToUse } from '../workspace/path-input.js';
import { locate, writeRisk } from '../workspace/workspace.js';
import { diffPreview } from './diff-preview.js';
import { editableText } from './editable-text.js';
import { type Edit, replaceText } from './replace-text.js';
import { checkWritable, inTurn, save } from './save.js';

function checkEdit({ oldText, newText }: Edit): void {
  checkWritable(oldText);
  checkWritable(newText);
}

/** `file_edit`. */
export const fileEdit = (root: string): Tool =>
  tool({
    name: 'file_edit',
    description:
      'Replaces text in an existing file. oldText must match exactly, indentation included, and only once: ' +
      'read the file first, and include enough lines to be unique. The file keeps its own line ends.',
    input: z
      .object({
        path: pathInput,
        oldText: z.string().min(1).describe('Copied from the file, with no line numbers'),
        newText: z.string().describe('Inserted literally. Empty deletes oldText'),
        replaceAll: z.boolean().optional().describe('Replace every occurrence'),
      })
      .refine((edit) => edit.oldText !== edit.newText, 'oldText and newText are the same, so nothing would change'),
    ...actsOnPath(root, writeRisk),
    async preview(edit) {
      checkEdit(edit);
      const place = locate(root, edit.path);
      // Before approval a secrets file stays unread: "no match" would let a model test guesses at its content.
      if (place.secret) return diffPreview(place.path, `${edit.oldText}\n`, `${edit.newText}\n`);
      const before = await editableText(place);
      return diffPreview(place.path, before, replaceText(before, edit, place.path).text);
    },
    run(edit, { signal }) {
      checkEdit(edit);
      const place = placeToUse(root, edit, edit.path);
      return inTurn(place, async () => {
        const { text, count, line } = replaceText(await editableText(place), edit, place.path);
        await save(place, text, signal);
        return `Edited ${place.path} ${count === 1 ? 'at' : `in ${count} places, from`} line ${line}.`;
      });
    },
  });
