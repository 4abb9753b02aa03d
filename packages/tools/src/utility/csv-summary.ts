import { BehalfError } from '@behalf/core';
import { shorten } from '@behalf/core/spi';
import { Column, type DecimalMark } from './csv-column.js';
import { type CsvLayout, dialectOf, eachRow } from './csv-rows.js';

/** What the caller knows about a CSV file. */
interface CsvHints extends CsvLayout {
  readonly decimal?: DecimalMark;
}

const MOST_COLUMNS = 2000;
const MOST_SKIPPED = 10;
const TOTAL = /^((grand )?totals?|sum|summe|gesamt|totale|totaal|totalt|toplam|suma|итого|合計|合计):?$/i;
const UNIT = /^([([].*[)\]]|[\p{Sc}%-])?$/u;

const isTotal = (row: readonly string[]): boolean => TOTAL.test(row.find(Boolean)?.trim() ?? '');
const isUnits = (row: readonly string[]): boolean =>
  row.every((cell) => UNIT.test(cell.trim()) && !/^\([\d.,]+\)$/.test(cell));

/** A column's own values decide. Failing that the other columns do, and then a comma as the delimiter. */
function markOf(column: Column, marks: ReadonlySet<DecimalMark | undefined>, delimiter: string): DecimalMark {
  const own = column.mark();
  if (own || !column.ambiguous || !column.isNumeric()) return own ?? '.';
  if (marks.has('.') !== marks.has(',')) return marks.has('.') ? '.' : ',';
  if (delimiter === ',' && !marks.has(',')) return '.';
  throw new BehalfError(
    'AMBIGUOUS_NUMBER',
    `"${column.ambiguous}" in column "${column.name}" may have a decimal mark or a thousands separator. ` +
      'Say which mark the file uses for decimals: pass decimal as "." or ",".',
  );
}

/** Counts the rows and describes each column. `read` is called twice: for a sample, and for all of the text. */
export async function summariseCsv(read: () => AsyncIterable<string>, hints: CsvHints): Promise<object> {
  const dialect = await dialectOf(read(), hints);
  const { delimiter, header, above } = dialect;
  const names = header.slice(0, header.findLastIndex(Boolean) + 1);
  const columns: Column[] = [];
  const columnAt = (index: number): Column => {
    if (index >= MOST_COLUMNS) {
      throw new BehalfError('LIMIT_EXCEEDED', `There are more than ${MOST_COLUMNS} columns. Check the delimiter.`);
    }
    for (let at = columns.length; at <= index; at++)
      columns.push(new Column(names[at]?.normalize() || `column ${at + 1}`));
    return columns[index] ?? columnAt(index);
  };
  if (names.length > 0) columnAt(names.length - 1);

  let rows = 0;
  let shortRows = 0;
  function count(row: readonly string[]): void {
    rows++;
    if (row.length < names.length) shortRows++;
    row.forEach((cell, index) => {
      if (!cell) return;
      if (index >= header.length && header.length > 0 && cell.trim()) {
        throw new BehalfError(
          'INVALID_CSV',
          `Data row ${rows} has ${row.length} fields and the header has ${header.length}, so its values would land ` +
            'in the wrong columns. Look for a delimiter that is not in quotes, or pass delimiter or headerRow.',
        );
      }
      columnAt(index).add(cell);
    });
  }

  // Units under the header and a total at the end are not data. A row is held back until it is known not to be last.
  const skipped = [...above];
  let held: readonly string[] | undefined;
  await eachRow(read(), dialect, (row) => {
    if (held) count(held);
    if (!held && skipped.length === above.length && isUnits(row)) skipped.push(row.join(delimiter));
    else held = row;
  });
  if (held && rows > 0 && names.length > 1 && isTotal(held)) skipped.push(held.join(delimiter));
  else if (held) count(held);

  const marks = new Set(columns.map((column) => column.mark()));
  return {
    rows,
    columns: columns.map((column) => column.summary(rows, hints.decimal ?? markOf(column, marks, delimiter))),
    ...(shortRows > 0 && { shortRows }),
    ...(skipped.length > 0 && { skippedRows: skipped.slice(-MOST_SKIPPED).map((row) => shorten(row, 200)) }),
  };
}
