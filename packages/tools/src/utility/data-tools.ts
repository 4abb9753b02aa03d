import { createHash } from 'node:crypto';
import { BehalfError, type Risk, type Tool, tool } from '@behalf/core';
import { z } from 'zod';
import { redactChunks } from '../secrets/redaction.js';
import { encodingInput, textChunks } from '../workspace/file-text.js';
import { checkSize, type OpenFile, withFile } from '../workspace/open-file.js';
import { pathInput, placeToRate, placeToUse } from '../workspace/path-input.js';
import { type Place, readRisk } from '../workspace/workspace.js';

/** Data that is either given or in a file. */
interface Source {
  readonly text?: string;
  readonly path?: string;
  readonly encoding?: string;
}

const JSON_MEGABYTES = 50;

async function* givenText(text: string): AsyncGenerator<string> {
  yield text.replace(/^\uFEFF/, '');
}

/** `json_query`, `csv_summary` and `hash`. Without a root they read no files. */
export function dataTools(root: string | undefined): Tool[] {
  const where = root ? 'Give either text or the path of a file.' : 'Give it as text.';
  const source = { text: z.string().optional(), path: pathInput.optional() };
  const inputOf = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<typeof source & Shape> =>
    z.object({ ...source, ...shape });

  function placeOf(input: Source, resolve: typeof placeToUse): Place | undefined {
    const { text, path } = input;
    if (path === undefined && text !== undefined) return undefined;
    if (path !== undefined && text === undefined && root) return resolve(root, input, path);
    throw new BehalfError('INVALID_INPUT', root ? where : `This tool has no access to files. ${where}`);
  }

  const readsSource = {
    risk(input: Source): Risk {
      const place = placeOf(input, placeToRate);
      return place ? readRisk(place) : 'READ_ONLY';
    },
    target: (input: Source): string | undefined => placeOf(input, placeToRate)?.path,
    idempotent: true,
  };

  function withText<Result>(
    input: Source,
    signal: AbortSignal,
    use: (read: () => AsyncIterable<string>, file?: OpenFile) => Promise<Result>,
  ): Promise<Result> {
    const place = placeOf(input, placeToUse);
    if (!place) return use(() => givenText(input.text ?? ''));
    return withFile(place, signal, (file) => use(() => redactChunks(textChunks(file, input.encoding, true)), file));
  }

  const jsonQuery = tool({
    name: 'json_query',
    description: `Picks, filters or aggregates values in JSON with a JMESPath query. ${where}`,
    input: inputOf({
      query: z.string().min(1).max(2000).describe('Such as keys(@), items[0].name or sum(items[?qty > `1`].price)'),
      encoding: encodingInput,
    }),
    ...readsSource,
    run: (input, { signal }) =>
      withText(input, signal, async (read, file) => {
        if (file) checkSize(file, JSON_MEGABYTES, 'Query it with a program that streams, such as jq --stream.');
        const { queryJson } = await import('./json-query.js');
        let text = '';
        for await (const chunk of read()) text += chunk;
        return queryJson(text, input.query, file ? `"${file.path}"` : 'The text');
      }),
  });

  const csvSummary = tool({
    name: 'csv_summary',
    description:
      "Counts a CSV or TSV table's rows and describes each column: its type, missing values, and the minimum, " +
      `maximum, sum and mean or the commonest values. It finds the delimiter and header itself. ${where}`,
    input: inputOf({
      delimiter: z.string().length(1).optional(),
      decimal: z.enum(['.', ',']).optional().describe('The decimal mark'),
      headerRow: z.int().min(0).max(100).optional().describe('From 1, not counting blank rows; 0 for no header'),
      encoding: encodingInput,
    }),
    ...readsSource,
    timeout: '15m',
    async run(input, { signal }) {
      const { summariseCsv } = await import('./csv-summary.js');
      return withText(input, signal, (read) => summariseCsv(read, input));
    },
  });

  const hash = tool({
    name: 'hash',
    description: `Computes a hash in hexadecimal, of text as UTF-8 or of a file's exact bytes. ${where}`,
    input: inputOf({ algorithm: z.enum(['sha256', 'sha384', 'sha512', 'sha1', 'md5']).default('sha256') }),
    ...readsSource,
    async run(input, { signal }) {
      const digest = createHash(input.algorithm);
      const place = placeOf(input, placeToUse);
      if (!place) return digest.update(input.text ?? '').digest('hex');
      return withFile(place, signal, async (file) => {
        for await (const chunk of file.chunks()) digest.update(chunk);
        return digest.digest('hex');
      });
    },
  });

  return [jsonQuery, csvSummary, hash];
}
