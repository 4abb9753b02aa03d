import { lstatSync, readdirSync } from 'node:fs';
import type { Word, WordPart } from 'unbash';
import { locate } from '../workspace/workspace.js';
import { isFolder } from './paths.js';

/** What is left of the looking and the text that a line's wildcards may cost. */
export interface Allowance {
  entries: number;
  characters: number;
}

const WILDCARD = /^(?=.*\*)[\p{L}\p{N}_@%+=:,./*-]+$/u;
/** Not `grep` or `cp`, to which the first or the last name means something else. */
const TAKES_PATHS = /^(ls|cat|head|tail|wc|du|echo|git add|pytest|(npx )?(tsc|eslint|prettier|biome|vitest|jest))( |$)/;
/** Each star multiplies the time of a failing match. */
const MOST_STARS = 3;

const isPlainPart = (part: WordPart): boolean =>
  part.type === 'Literal' ||
  part.type === 'SingleQuoted' ||
  (part.type === 'DoubleQuoted' && part.parts.every(isPlainPart));

/** Whether the shell would pass the word on as its value, with nothing expanded. */
export function isPlain(word: Word): boolean {
  const unquoted = word.parts?.map((part) => (part.type === 'Literal' ? part.text : '"')).join('') ?? word.text;
  // A second look, apart from the parser's, for a tilde, a pattern, braces or a substitution.
  const expands = /^~|[=:]~|[*?`]|\[.|\$.|\{[^{]*(,|\.\.)/s.test(unquoted.replace(/\\./gs, '_'));
  return !expands && (word.parts?.every(isPlainPart) ?? true);
}

/** Whether a word is plain but for `$?`, as in `"exit: $?"`. */
export const showsStatus = ({ text }: Word): boolean => /^("[\w :=]*\$\?"|[\w:=]*\$\?)$/.test(text);

/**
 * Whether Bash may be left to expand a command's wildcards. It may order the names differently, so they must all be
 * paths. And unless the command is alone, another could first make a file whose name is a flag.
 */
export function mayExpandLater(words: readonly Word[], isAlone: boolean): boolean {
  const start = words.slice(
    0,
    words.findIndex((word) => !isPlain(word)),
  );
  const mayBecomeFlag = words.some((word) => !isPlain(word) && /^(-[^=]*)?\*/.test(word.text));
  return TAKES_PATHS.test(start.map(({ text }) => text).join(' ')) && (isAlone || !mayBecomeFlag);
}

/** The names that one step of a wildcard matches in a folder. Throws if that cannot be told. */
function namesIn(folder: string, step: string, allowance: Allowance): string[] {
  const pieces = step.split(/\*+/).map((piece) => piece.replace(/[.+]/g, '\\$&'));
  const shape = new RegExp(`^${step.startsWith('.') ? '' : '(?!\\.)'}${pieces.join('.*')}$`, 'su');
  // Whether `.*` matches `..` depends on the version of Bash.
  if (pieces.length > MOST_STARS + 1 || shape.test('..') || allowance.entries < 0) throw new RangeError(step);
  const names = isFolder(folder) ? readdirSync(folder) : [];
  allowance.entries -= names.length + 1;
  const matching = names.filter((name) => shape.test(name));
  // A name that is not UTF-8 cannot be looked at.
  if (matching.some((name) => name.includes('\uFFFD'))) throw new RangeError(step);
  return matching;
}

function exists(folder: string, path: string): boolean {
  try {
    return Boolean(lstatSync(path.startsWith('/') ? path : `${folder}/${path}`));
  } catch {
    return false;
  }
}

/**
 * The words that Bash makes of an unquoted word with `*`, as the files now stand. Gives nothing for any other word, or
 * if it looks outside the root, or matches a secrets file or a name that could be misread.
 */
export function expand({ text }: Word, root: string, folder: string, allowance: Allowance): string[] | undefined {
  if (!WILDCARD.test(text) || text.includes('//')) return undefined;
  try {
    let paths = [''];
    for (const [at, step] of text.split('/').entries()) {
      paths = paths.flatMap((path) => {
        const above = at === 0 ? '' : `${path}/`;
        if (!step.includes('*')) return above + step;
        if (!exists(folder, above)) return [];
        return namesIn(locate(root, above, folder).absolute, step, allowance).map((name) => above + name);
      });
    }
    const found = paths.filter((path) => exists(folder, path)).sort();
    allowance.characters -= found.join(' ').length;
    const isDoubtful = (path: string): boolean => path.startsWith('-') || locate(root, path, folder).secret;
    if (allowance.characters < 0 || found.some(isDoubtful)) return undefined;
    return found.length > 0 ? found : [text];
  } catch {
    return undefined;
  }
}
