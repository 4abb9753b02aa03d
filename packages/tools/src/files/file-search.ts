import { BehalfError, type Tool, tool } from '@behalf/core';
import { z } from 'zod';
import { redact } from '../secrets/redaction.js';
import { actsOnPath, folderInput, placeToUse } from '../workspace/path-input.js';
import { boundedSearch } from './bounded-search.js';
import { globInput } from './scan.js';

const FORMAT: readonly string[] = [
  ...['--null', '--line-number', '--with-filename', '--no-heading', '--no-context-separator'],
  ...['--crlf', '--max-columns=400', '--max-columns-preview'],
];

/** `file_search`. */
export const fileSearch = (root: string): Tool =>
  tool({
    name: 'file_search',
    description:
      'Searches the contents of files and gives path:line:text for each matching line. Leaves out binary files, ' +
      'secrets files, links and what .gitignore ignores. To find files by name, use file_list.',
    input: z.object({
      pattern: z.string().min(1).max(10_000).describe("A regular expression in ripgrep's syntax, within one line"),
      path: folderInput,
      glob: globInput,
      literal: z.boolean().optional().describe('Take the pattern as plain text'),
      ignoreCase: z.boolean().optional(),
      context: z.int().min(0).max(10).default(0).describe('Lines to show before and after each match'),
      limit: z.int().min(1).max(1000).default(100).describe('The most matches to show'),
    }),
    ...actsOnPath(root, () => 'READ_ONLY'),
    idempotent: true,
    async run(input, { signal }) {
      const { pattern, path, glob, literal, ignoreCase, context, limit } = input;
      const place = placeToUse(root, input, path);
      if (place.secret) {
        throw new BehalfError('SECRETS_FILE', `"${place.path}" holds secrets and is not searched. Use file_read.`);
      }
      const options = [...FORMAT, `--context=${context}`, `--regexp=${pattern.replaceAll('\0', '\\x00')}`];
      if (literal) options.push('--fixed-strings');
      if (ignoreCase) options.push('--ignore-case');

      const { matches, notes } = await boundedSearch({ root, place, glob, options, signal });
      const { total, full } = matches;
      const { text, shown } = matches.first(limit);
      const nothing = `No matches in "${place.path}". Ignored, binary and secrets files are not searched.`;
      if (shown < total)
        notes.push(`[${shown} of ${full ? 'at least ' : ''}${total} matches. Narrow the pattern, path or glob.]`);
      return redact([text.slice(0, -1) || nothing, ...notes].join('\n'));
    },
  });
