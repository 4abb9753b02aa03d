interface DiffLine {
  readonly kind: 'file' | 'hunk' | 'added' | 'removed' | 'same';
  readonly text: string;
  /** In the old file for a removed line, else in the new one. */
  readonly number?: number;
}

/** Classes each line of a unified diff, and drops none: it may be cut short, or have no hunks. */
export function diffLines(diff: string): DiffLine[] {
  let before = Number.NaN;
  let after = Number.NaN;
  return diff
    .replace(/\n$/, '')
    .split('\n')
    .map((text, index) => {
      // Further down, `--- x` is the removal of a line `-- x`.
      if (index < 2 && /^(---|\+\+\+) /.test(text)) return { kind: 'file', text };
      const hunk = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(text);
      if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
      if (text.startsWith('+')) return { kind: 'added', text, number: after++ || undefined };
      if (text.startsWith('-')) return { kind: 'removed', text, number: before++ || undefined };
      if (!text.startsWith(' ')) return { kind: 'hunk', text };
      before++;
      return { kind: 'same', text, number: after++ || undefined };
    });
}
