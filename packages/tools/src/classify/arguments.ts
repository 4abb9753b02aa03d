/** A command's arguments, fully understood. */
export interface Arguments {
  /** The flags by the name that was typed, each with its values. */
  readonly flags: ReadonlyMap<string, readonly string[]>;
  /** The flags in order, each one word with its value attached, so that no program can pair them differently. */
  readonly words: readonly string[];
  readonly operands: readonly string[];
  /** The words after the first operand. Awk and the BSD tools take them all for operands, flags or not. */
  readonly trailing: readonly string[];
  /** How many operands came before `--`, if there was one. */
  readonly dashes: number | undefined;
}

/**
 * The flags that a command is known to take, with spaces between them. `-n=` needs a value, `--color?` may have one
 * attached, and `-#` is a number such as `-20`.
 */
export type Syntax = string;

type Arity = 'none' | 'required' | 'optional';

function arityOf(name: string, syntax: Syntax): Arity | undefined {
  if (!/^--?[\w-]+$/.test(name)) return undefined;
  const known = ` ${syntax} `;
  if (known.includes(` ${name} `)) return 'none';
  if (known.includes(` ${name}= `)) return 'required';
  return known.includes(` ${name}? `) ? 'optional' : undefined;
}

/** The flags in one word: `--name=value`, or a cluster such as `-rn` or `-A3`. */
function* flagsIn(word: string, syntax: Syntax): Generator<[name: string, attached: string | undefined]> {
  if (word.startsWith('--')) {
    const equals = word.indexOf('=');
    yield equals < 0 ? [word, undefined] : [word.slice(0, equals), word.slice(equals + 1)];
    return;
  }
  for (let at = 1; at < word.length; at++) {
    const name = `-${word[at]}`;
    const last = arityOf(name, syntax) !== 'none';
    yield [name, (last && word.slice(at + 1)) || undefined];
    if (last) return;
  }
}

/** Reads arguments as `getopt` would. Gives back the word that it does not understand, if there is one. */
export function parseArguments(args: readonly string[], syntax: Syntax): Arguments | { readonly unknown: string } {
  const flags = new Map<string, string[]>();
  const words: string[] = [];
  const operands: string[] = [];
  const trailing: string[] = [];
  let dashes: number | undefined;
  const rest = args.values();
  for (const word of rest) {
    if (operands.length > 0) trailing.push(word);
    if (dashes !== undefined || word === '-' || !word.startsWith('-')) operands.push(word);
    else if (word === '--') dashes = operands.length;
    else if (/^-\d+$/.test(word) && syntax.includes('-#')) words.push(word);
    else {
      for (const [name, attached] of flagsIn(word, syntax)) {
        const arity = arityOf(name, syntax);
        const value = attached ?? (arity === 'required' ? rest.next().value : undefined);
        const fits = value === undefined ? arity !== 'required' : arity !== 'none' && value !== '';
        if (!arity || !fits) return { unknown: word };
        if (operands.length > 0 && value !== undefined && attached === undefined) trailing.push(value);
        if (!flags.has(name)) flags.set(name, []);
        if (value !== undefined) flags.get(name)?.push(value);
        words.push(value === undefined ? name : `${name}${name.startsWith('--') ? '=' : ''}${value}`);
      }
    }
  }
  return { flags, words, operands, trailing, dashes };
}

/** Whether any of the named flags, given with spaces between them, is present. */
export const hasFlag = ({ flags }: Arguments, names: string): boolean =>
  names.split(' ').some((name) => flags.has(name));
