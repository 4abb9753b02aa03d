import { pipeline } from 'node:stream/promises';
import { BehalfError } from '@behalf/core';
import { codeOf, messageOf } from '@behalf/core/spi';
import { type Options, parse } from 'csv-parse';
import { parse as parseAll } from 'csv-parse/sync';

/** How a CSV file is laid out, where the caller knows. */
export interface CsvLayout {
  readonly delimiter?: string;
  /** Counted among the rows that are not blank. 0 means that there is none. */
  readonly headerRow?: number;
}

/** What the start of a file shows about its layout. */
interface Dialect {
  readonly delimiter: string;
  /** The rows above the header, such as a title. */
  readonly above: readonly string[];
  /** Empty if there is no header. */
  readonly header: readonly string[];
  /** The number of rows before the data. */
  readonly skip: number;
}

const SAMPLE_CHARS = 100_000;
const SAMPLE_ROWS = 200;
/** On a tie the earlier wins: commas are common inside the fields of other files, as in 1,5;2,5. */
const DELIMITERS: readonly string[] = ['\t', ';', ',', '|'];
const LENIENT: Options = {
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_column_count: true,
  relax_quotes: true,
  ltrim: true,
  max_record_size: 10_000_000,
};

const filled = (row: readonly string[]): number => row.filter((cell) => cell.trim()).length;
/** A code fence, as in a table pasted from a chat, holds no more than a blank row. */
const isBlank = (row: readonly string[]): boolean =>
  row.every((cell) => !cell.trim()) || (row.length === 1 && /^```\w*$/.test(row[0] ?? ''));

const sampleRows = (sample: string, delimiter: string): string[][] =>
  parseAll(sample, { ...LENIENT, delimiter, to: SAMPLE_ROWS, skip_records_with_error: true }).filter(
    (row) => !isBlank(row),
  );

/** How many rows have the commonest width above 1. */
function agreement(rows: readonly string[][]): number {
  const widths = new Map<number, number>();
  for (const { length } of rows) if (length > 1) widths.set(length, (widths.get(length) ?? 0) + 1);
  // One column of numbers like 1,5 splits on every row but its header.
  return rows[0]?.length === 1 && rows.slice(1).every((row) => /^-?[\d.]+,\d+$/.test(row.join()))
    ? 0
    : Math.max(0, ...widths.values());
}

/** Works out the delimiter and the header from the start of the text. */
export async function dialectOf(chunks: AsyncIterable<string>, layout: CsvLayout): Promise<Dialect> {
  let sample = '';
  for await (const chunk of chunks) {
    sample += chunk;
    if (sample.length >= SAMPLE_CHARS) break;
  }
  const declared = /^"?sep=(.)"?[\r\n]/i.exec(sample)?.[1];
  const given = layout.delimiter ?? declared;
  const readings = (given ? [given] : DELIMITERS).map((delimiter) => ({
    delimiter,
    rows: sampleRows(sample, delimiter),
  }));
  const { delimiter, rows } = readings.reduce((a, b) => (agreement(b.rows) > agreement(a.rows) ? b : a));

  // A title or a note fills far fewer cells than the rows of the table do.
  const usual = rows.map(filled).sort((a, b) => a - b)[Math.floor(rows.length * 0.75)] ?? 0;
  const width = rows[rows.length >> 1]?.length ?? 0;
  const isHeader = (row: readonly string[], at: number): boolean =>
    !(declared && at === 0) && (filled(row) > usual / 2 || (width === 2 && !row[0] && filled(row) === 1));
  const skip = layout.headerRow ?? rows.findIndex(isHeader) + 1;
  const above = rows.slice(declared ? 1 : 0, Math.max(0, skip - 1)).map((row) => row.filter(Boolean).join(' '));
  return { delimiter, above, header: rows[skip - 1]?.map((name) => name.trim()) ?? [], skip };
}

/** Calls `take` with each data row that is not blank, in bounded memory. */
export async function eachRow(
  chunks: AsyncIterable<string>,
  { delimiter, skip }: Dialect,
  take: (row: readonly string[]) => void,
): Promise<void> {
  let seen = 0;
  const parser = parse({ ...LENIENT, delimiter });
  parser.on('data', (row: string[]) => {
    try {
      if (!isBlank(row) && ++seen > skip) take(row);
    } catch (error) {
      parser.destroy(BehalfError.from(error, 'INVALID_CSV'));
    }
  });
  try {
    await pipeline(chunks, parser);
  } catch (cause) {
    if (!codeOf(cause)?.startsWith('CSV_')) throw cause;
    throw new BehalfError('INVALID_CSV', `This is not valid CSV: ${messageOf(cause)}. Check the quotes there.`, {
      cause,
    });
  }
}
