import { resolve } from 'node:path';
import type { Risk } from '@behalf/core';
import { hasFlag } from '../classify/arguments.js';
import { worst } from '../classify/worst.js';
import { locate, pathWithin, readRisk } from '../workspace/workspace.js';
import { argumentsOf, type GitCall, parseGit, refused } from './git-call.js';
import { DIFF, READS } from './git-syntax.js';

/** A git read that has been checked. It is safe only inside `withReadView`. */
export interface GitRead {
  readonly risk: Risk;
  readonly args: readonly string[];
  /** Names that must not turn out to be a blob or a tree, whose content has no path to judge it by. */
  readonly revisions: readonly string[];
  /** It opens tracked files by name, and so would follow a folder that has become a link. */
  readonly opensFiles: boolean;
  /** It can print what files hold, or once held. */
  readonly showsContent: boolean;
}

const OTHER = 'To change the repository, use git_write.';

/** A submodule has a config of its own, so git must not start in one. `--relative` keeps a diff inside the root. */
const DIFFS: readonly string[] = ['--no-ext-diff', '--no-textconv', '--ignore-submodules=dirty', '--relative'];
const FORCED: Readonly<Record<string, readonly string[]>> = {
  status: ['--ignore-submodules=dirty'],
  diff: DIFFS,
  log: DIFFS,
  show: DIFFS,
  'stash show': DIFFS,
  grep: ['-I'],
};

const SHOW_CONTENT: readonly string[] = ['diff', 'show', 'stash show', 'grep', 'blame'];

/** Commands that would change something if they were given an operand, turned into ones that cannot. */
function listingOnly(call: GitCall): GitCall {
  const { command, operands } = call;
  if (command === 'reflog') {
    return { ...call, command: 'reflog show', operands: operands[0] === 'show' ? operands.slice(1) : operands };
  }
  // With no revision it would read standard input.
  if (command === 'shortlog' && (call.dashes ?? operands.length) === 0)
    return { ...call, operands: ['HEAD', ...operands], dashes: 1 };
  if (call.words.some((word) => /%\(\*?raw/.test(word)))
    throw refused('%(raw) would print an object with no path. Use show.');
  const lists = hasFlag(call, '-l --list --contains --no-contains --merged --no-merged');
  if (operands.length > 0 && (command === 'remote' || (['branch', 'tag'].includes(command) && !lists))) {
    throw refused(`"git ${command} ${operands[0]}" does more than list. ${OTHER}`);
  }
  return call;
}

/** The names that an operand may give: both ends of a range, each without its `:path`. */
const revisionsIn = (operand: string): string[] =>
  operand
    .replace(/^\^|\^(!|@|-\d*)$/g, '')
    .split(/\.{2,3}/)
    .map((end) => end.replace(/:.*/, ''));

/** Checks the arguments of a git read, and throws if they could write, run a program or reach outside the root. */
export function planRead(given: readonly string[], root: string): GitRead {
  const call = listingOnly(parseGit(given, READS, OTHER));
  const { command, dashes = call.operands.length } = call;
  const risks: Risk[] = [];
  const revisions: string[] = [];
  const operands = call.operands.map((operand, index) => {
    if (command === 'grep' && index === 0 && !hasFlag(call, '-e')) return operand;
    const file = command === 'show' && index < dashes ? /^([\w./~^@-]*):([^:]*)$/.exec(operand) : null;
    const path = file?.[2] ?? (index < dashes ? operand : operand.replace(/^:(!|\^|\(exclude\))/, ''));
    if (path.includes(':')) {
      throw refused(`"${operand}" is not a plain revision or path. For an old file use ["show", "REVISION:path"].`);
    }
    risks.push(readRisk(locate(root, path)));
    // Git takes `link/..` as no step at all, wherever the link leads.
    if (pathWithin(root, resolve(root, path)) === undefined) {
      throw refused(`Git would look for "${path}" outside the workspace. Give the plain path from the root.`);
    }
    if (index < dashes) revisions.push(...revisionsIn(operand));
    // Without `./` git would start from the top of the repository, which may be above the root.
    return file ? `${file[1]}:./${path}` : operand;
  });
  // Git shows the status of the whole repository wherever it is started.
  if (command === 'status' && operands.length === 0) operands.push('.');
  const forced = [...(FORCED[command] ?? [])];
  if (command === 'stash show' && call.words.length === 0) forced.push('--stat');
  return {
    risk: worst(risks),
    args: argumentsOf({ ...call, operands }, forced),
    revisions: revisions.filter(Boolean),
    opensFiles: command === 'grep',
    showsContent: command === 'log' ? hasFlag(call, DIFF.replace(/[=?]/g, '')) : SHOW_CONTENT.includes(command),
  };
}
