import type { TypedRead } from '../classify/line-walk.js';
import type { ReadView } from '../git/read-view.js';
import { quote } from '../process/quote.js';

/** The words that run a read in a view, but on the real index, which the line's earlier commands may have changed. */
export function throughView({ variables: { GIT_INDEX_FILE, ...variables } }: ReadView, read: TypedRead): string {
  return quote(['env', ...Object.entries(variables).map(([name, value]) => `${name}=${value}`), 'git', ...read.args]);
}

/**
 * Puts a Bash function before a line, which runs `instead` for each of the reads and leaves other uses of git alone.
 * The programs that the line starts do not inherit it.
 */
export function divertReads(line: string, reads: readonly TypedRead[], instead: (read: TypedRead) => string): string {
  const cases = reads.map((read) => `${quote([read.typed.join('\x1f')])}) ${instead(read)};;`);
  return `git() { local IFS=$'\\x1f'; case "$*" in ${cases.join(' ')} *) command git "$@";; esac; }; ${line}`;
}
