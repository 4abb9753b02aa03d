/** Which part of a text to show. Lines and columns count from 1. */
interface LineRange {
  readonly offset: number;
  readonly limit: number;
  readonly column: number;
}

const PAGE_CHARS = 40_000;
const LINE_CHARS = 5_000;

/** One page of numbered lines, and how to get the next. Holds no more than the page, however long a line is. */
export async function numberedLines(
  chunks: AsyncIterable<string>,
  range: LineRange,
  lineEnd: '\n' | '\r' = '\n',
): Promise<string> {
  const { offset, limit, column } = range;
  const skipped = column - 1;
  const page: string[] = [];
  let pageChars = 0;
  let number = 1;
  let shown = '';
  let length = 0;
  let endsInReturn = false;

  function endLine(): void {
    const rest = length - (endsInReturn ? 1 : 0) - skipped;
    let text = shown.slice(0, Math.max(0, Math.min(rest, LINE_CHARS)));
    if (rest > LINE_CHARS) {
      if (!text.isWellFormed()) text = text.slice(0, -1);
      text += `[... ${rest - text.length} more characters: use offset=${number}, column=${column + text.length}]`;
    }
    page.push(`${number}\t${skipped > 0 ? text.toWellFormed() : text}`);
    pageChars += text.length + 8;
    shown = '';
  }

  for await (const chunk of chunks) {
    for (let start = 0; start < chunk.length; ) {
      if (page.length >= limit || pageChars >= PAGE_CHARS) {
        return `${page.join('\n')}\n[More lines follow: continue with offset=${number}.]`;
      }
      const newline = chunk.indexOf(lineEnd, start);
      const end = newline < 0 ? chunk.length : newline;
      if (number >= offset && end > start) {
        const first = start + Math.max(0, skipped - length);
        shown += chunk.slice(first, Math.min(end, first + LINE_CHARS - shown.length));
        endsInReturn = chunk[end - 1] === '\r';
      }
      length += end - start;
      if (newline < 0) break;
      if (number >= offset) endLine();
      number++;
      length = 0;
      endsInReturn = false;
      start = end + 1;
    }
  }
  if (length > 0 && number >= offset) endLine();
  if (page.length > 0) return page.join('\n');
  const lines = length > 0 ? number : number - 1;
  return lines === 0 ? '[The file is empty.]' : `[The file ends at line ${lines}, before offset ${offset}.]`;
}
