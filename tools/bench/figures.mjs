// How the suites take figures, and print them as Markdown.

/** Of an even count, the upper of the middle two. */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The CPU time that this process has used, on all its threads. */
export function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

export const printRow = (...cells) => console.log(`| ${cells.join(' | ')} |`);

/** Begins a table, after a blank line. */
export function printHead(...titles) {
  console.log();
  printRow(...titles);
  printRow(...titles.map((_, column) => (column === 0 ? '---' : '--:')));
}

export function printTable(titles, rows) {
  printHead(...titles);
  for (const row of rows) printRow(...row);
}
