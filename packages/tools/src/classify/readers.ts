import type { Risk } from '@behalf/core';
import { isWorkspaceProgram } from '../process/environment.js';
import { type Arguments, parseArguments, type Syntax } from './arguments.js';
import { type Access, pathsRisk, type Whereabouts } from './paths.js';
import { isPlainAwk, isPlainJq, isPlainSed } from './scripts.js';
import { GREP, grepRisk, RG, rgRisk } from './searchers.js';

/** Rates a command's arguments, once its flags are known. */
export type Rate = (args: Arguments, where: Whereabouts) => Risk;

const paths =
  (access: Access, most = Number.POSITIVE_INFINITY): Rate =>
  ({ operands, trailing }, where) =>
    operands.length <= most ? pathsRisk([...operands, ...trailing], access, where) : 'UNKNOWN';
const names = paths('name');
const files = paths('file');
const nothing = paths('name', 0);

const texts =
  (isPlain: (text: string, where: Whereabouts) => boolean = () => true): Rate =>
  ({ operands }, where) =>
    operands.every((text) => isPlain(text, where)) ? 'READ_ONLY' : 'UNKNOWN';

const scriptOnFiles =
  (isPlain: (script: string) => boolean): Rate =>
  ({ operands: [script = ''], trailing }, where) =>
    isPlain(script) ? pathsRisk(trailing, 'file', where) : 'UNKNOWN';

/** A low line runs without the workspace's own programs, so of one it would give another answer than the user's shell. */
const isSystemProgram = (name: string, { root }: Whereabouts): boolean =>
  /^\w[\w.+-]*$/.test(name) && !isWorkspaceProgram(name, root);

const ENDS = '-# -n= --lines= -c= --bytes= -q';

/** Commands that only print, with the flags known to keep them so. */
const READERS: ReadonlyMap<string, readonly [Syntax, Rate]> = new Map(
  Object.entries<[Syntax, Rate]>({
    ls: ['-a -A -l -h -1 -d -F -i -n -p -r -R -s -S -t --all --color? --group-directories-first', names],
    tree: ['-a -d -f -F -L= -I= --dirsfirst --gitignore', names],
    du: ['-a -c -h -k -m -s -d= --max-depth=', names],
    df: ['-h -k', names],
    stat: ['-c= --format=', names],
    realpath: ['', names],
    readlink: ['-f', names],
    cat: ['-n -b -s -A -e -t -v -E -T', files],
    tac: ['', files],
    head: [ENDS, files],
    tail: [ENDS, files],
    nl: ['-b=', files],
    wc: ['-l -w -c -m -L', files],
    cut: ['-d= -f= -c= -b= -s', files],
    sort: ['-b -f -h -n -r -s -u -V -k= -t=', files],
    // The second operand of these two is a file to write.
    uniq: ['-c -d -i -u', paths('file', 1)],
    xxd: ['', paths('file', 1)],
    od: ['-c', files],
    diff: ['-u -U= -q -s -w -b -B -i -y --brief --strip-trailing-cr', paths('file', 2)],
    cmp: ['-s', paths('file', 2)],
    file: ['-b --mime --mime-type', files],
    md5sum: ['', files],
    sha1sum: ['', files],
    sha256sum: ['', files],
    grep: [GREP, grepRisk],
    egrep: [GREP, grepRisk],
    fgrep: [GREP, grepRisk],
    rg: [RG, rgRisk],
    sed: ['-n -E -r', scriptOnFiles(isPlainSed)],
    awk: ['-F=', scriptOnFiles(isPlainAwk)],
    jq: ['-r --raw-output -c --compact-output -e -s --slurp -S --sort-keys -M', scriptOnFiles(isPlainJq)],
    // Any other operand sets the clock.
    date: ['-u -R -I?', texts((format) => format.startsWith('+'))],
    sleep: ['', texts((seconds) => /^[\d.]+$/.test(seconds))],
    tr: ['-c -d -s', texts()],
    basename: ['', texts()],
    dirname: ['', texts()],
    which: ['-a', texts(isSystemProgram)],
    uname: ['-a -m -r -s', nothing],
    id: ['-u -g -n', nothing],
    pwd: ['-P', nothing],
    nproc: ['', nothing],
    whoami: ['', nothing],
    true: ['', nothing],
    false: ['', nothing],
  }),
);

/** These read an attached value differently: `tree` as more flags, and `rg` without a leading `=`. */
const AS_TYPED: readonly string[] = ['tree', 'rg'];
const TREE_MISREADS = /^-[a-zA-Z]*(I.|L\d*\D)/s;

const FIND_TESTS = /^-(i?name|i?path|type|maxdepth|mindepth|size|mtime|mmin|newer)$/;
const FIND_WORDS = /^([()!]|-(o|or|a|and|not|print0?|prune|empty))$/;

function findIsPlain(args: readonly string[], where: Whereabouts): boolean {
  const first = args.findIndex((word) => /^[-(!),]/.test(word));
  const named = args.slice(0, first < 0 ? undefined : first);
  const expression = args.slice(named.length).values();
  for (const word of expression) {
    if (FIND_WORDS.test(word)) continue;
    const { value } = expression.next();
    if (!FIND_TESTS.test(word) || value === undefined) return false;
    if (word === '-newer') named.push(value);
  }
  return pathsRisk(named, 'name', where) === 'READ_ONLY';
}

const testIsPlain = (args: readonly string[], where: Whereabouts): boolean =>
  args.length === 2 && /^-[defrswxL]$/.test(args[0] ?? '') && pathsRisk(args.slice(1), 'name', where) === 'READ_ONLY';

/** The commands whose arguments are not flags and operands. */
function isPlainAsTyped([name = '', ...args]: readonly string[], where: Whereabouts): boolean {
  switch (name) {
    case 'echo':
      return true;
    case 'printf':
      // The built-in assigns to a variable with `-v` or `%n`.
      return /^(?!-)[^%]*$/.test(args[0]?.replace(/%[sd%]/g, '') ?? '-');
    case 'find':
      return findIsPlain(args, where);
    case 'test':
      return testIsPlain(args, where);
    case '[':
      return args.at(-1) === ']' && testIsPlain(args.slice(0, -1), where);
    case 'command':
      return args[0] === '-v' && args.slice(1).every((each) => isSystemProgram(each, where));
    case 'git':
      return args.length === 1 && args[0] === '--version';
    default:
      return false;
  }
}

/** If the command is understood and only reads what it may, the words to run it with. */
export function asReader(argv: readonly string[], where: Whereabouts): readonly string[] | undefined {
  if (isPlainAsTyped(argv, where)) return argv;
  const [name = '', ...args] = argv;
  const reader = READERS.get(name);
  if (!reader || (name === 'tree' && args.some((word) => TREE_MISREADS.test(word)))) return undefined;
  const [syntax, rate] = reader;
  const parsed = parseArguments(args, syntax);
  if ('unknown' in parsed || rate(parsed, where) !== 'READ_ONLY') return undefined;
  if (AS_TYPED.includes(name)) return argv;
  const guard = parsed.operands.some((operand) => operand.startsWith('-')) ? ['--'] : [];
  return [name, ...parsed.words, ...guard, ...parsed.operands];
}
