import { isSecretsFile } from '@behalf/core/spi';

/** Up to here all matches are gathered, so that the answer does not depend on which thread was first. */
const MOST_MATCHES = 5000;
const PAGE_CHARS = 30_000;

const isMatch = (line: string): boolean => /^\d+:/.test(line);

/** What a search has found: numbered lines by path, none of them from a secrets file. */
export class Matches {
  total = 0;
  /** The search was stopped, so there may be more. */
  full = false;
  readonly #lines = new Map<string, string[]>();

  /** Whether the search should go on. */
  add(path: string, line: string): boolean {
    if (!line || (!this.#lines.has(path) && isSecretsFile(path))) return true;
    if (!this.#lines.get(path)?.push(line)) this.#lines.set(path, [line]);
    if (isMatch(line) && ++this.total >= MOST_MATCHES) this.full = true;
    return this.total < MOST_MATCHES;
  }

  drop(path: string): void {
    this.total -= this.#lines.get(path)?.filter(isMatch).length ?? 0;
    this.#lines.delete(path);
  }

  /** The files whose first line, as ripgrep shows it, holds a carriage return or is cut before one could show. */
  withDoubtfulLineEnds(): string[] {
    return [...this.#lines]
      .filter(([, [first = '']]) => /^1:.*(\r[^\r]|long line\])/s.test(first))
      .map(([path]) => path);
  }

  /** The first matches in path order, with their context. */
  first(limit: number): { text: string; shown: number } {
    let text = '';
    let shown = 0;
    for (const path of [...this.#lines.keys()].sort()) {
      for (const line of this.#lines.get(path) ?? []) {
        if (text.length > PAGE_CHARS || (isMatch(line) && shown === limit)) return { text, shown };
        if (isMatch(line)) shown++;
        text += `${path}${isMatch(line) ? ':' : '-'}${line.replace(/\r+$/, '')}\n`;
      }
      if (shown === limit) break;
    }
    return { text, shown };
  }
}
