import { resolve } from 'node:path';
import { BehalfError, type Risk } from '@behalf/core';
import { type GitRead, planRead } from '../git/read-plan.js';
import { type GitWrite, planWrite } from '../git/write-plan.js';
import { locate } from '../workspace/workspace.js';
import { actionRisk } from './actions.js';
import type { Whereabouts } from './paths.js';
import { asReader } from './readers.js';

/** The rating of one command whose words are all known. */
interface Rating {
  readonly risk: Risk;
  /** For a low risk, the words that were understood, to be run in place of the typed ones. */
  readonly argv?: readonly string[];
  readonly gitRead?: GitRead;
  readonly gitWrite?: GitWrite;
  /** Where the line may be once the command has succeeded, if it moves. */
  readonly folders?: ReadonlySet<string>;
}

const UNKNOWN: Rating = { risk: 'UNKNOWN' };
const MOST_FOLDERS = 8;

/** The result of a check, or `undefined` if the check refuses. */
function unlessRefused<Result>(check: () => Result): Result | undefined {
  try {
    return check();
  } catch (error) {
    if (BehalfError.is(error)) return undefined;
    throw error;
  }
}

function rateGit(args: readonly string[], { root, folders }: Whereabouts): Rating {
  // Another folder may hold another repository, and "git git" would be an alias.
  if (folders.size > 1 || !folders.has(root) || args.find((word) => word !== '--no-pager') === 'git') return UNKNOWN;
  const read = unlessRefused(() => planRead(args, root));
  if (read) return { risk: read.risk, argv: ['git', ...read.args], gitRead: read };
  const write = unlessRefused(() => planWrite(args, root));
  return write ? { risk: write.risk, gitWrite: write } : UNKNOWN;
}

/** The shell's `cd` resolves `..` and links in its own way, so only a plain way down is followed. */
function rateCd(args: readonly string[], { root, folders }: Whereabouts): Rating {
  const [path = ''] = args;
  if (args.length !== 1 || /^(-|$)|\.\./.test(path) || folders.size >= MOST_FOLDERS) return UNKNOWN;
  const isPlain = (folder: string): boolean =>
    unlessRefused(() => locate(root, path, folder))?.absolute === resolve(folder, path);
  if (![...folders].every(isPlain)) return UNKNOWN;
  return { risk: 'READ_ONLY', argv: ['cd', path], folders: new Set([...folders].map((each) => resolve(each, path))) };
}

/** Rates one command. */
export function rateCommand(argv: readonly string[], where: Whereabouts): Rating {
  const reading = asReader(argv, where);
  if (reading) return { risk: 'READ_ONLY', argv: reading };
  if (argv[0] === 'git') return rateGit(argv.slice(1), where);
  if (argv[0] === 'cd') return rateCd(argv.slice(1), where);
  return { risk: actionRisk(argv, where) };
}
