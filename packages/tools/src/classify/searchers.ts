import type { Risk } from '@behalf/core';
import { type Arguments, hasFlag, type Syntax } from './arguments.js';
import { pathsRisk, treesRisk, type Whereabouts } from './paths.js';
import { EVERY_FILE } from './trees.js';

const SEARCH =
  '-i --ignore-case -n --line-number -v --invert-match -w --word-regexp -x -c --count -l --files-with-matches -o ' +
  '--only-matching -q -F --fixed-strings -P -H -e= --regexp= -m= -A= -B= -C=';

export const GREP: Syntax = `${SEARCH} -E -h -s -I -L -r --recursive --include= --exclude= --exclude-dir= --color?`;
export const RG: Syntax = `${SEARCH} -S -N -U -g= --glob= -t= --type= -T= --hidden --files --no-heading --color=`;

/** The first operand is the pattern, unless a flag gave it. With no path, a recursive search reads the folder. */
function searched(args: Arguments, recursive: boolean): readonly string[] {
  const paths = args.operands.slice(hasFlag(args, '-e --regexp --files') ? 0 : 1);
  return paths.length === 0 && recursive ? ['.'] : paths;
}

/** Only filters that grep and ripgrep read alike narrow the check. After `--exclude`, `--include` narrows nothing. */
export function grepRisk(args: Arguments, where: Whereabouts): Risk {
  const included = args.flags.get('--include') ?? [];
  const narrows = !hasFlag(args, '--exclude') && included.every((glob) => /^\*?[\w.-]+$/.test(glob));
  const skipped = args.flags.get('--exclude-dir')?.filter((name) => /^[\w.-]+$/.test(name)) ?? [];
  const globs = [...(narrows ? included : []), ...skipped.map((name) => `!${name}/`)];
  const filter = [...EVERY_FILE, ...globs.map((glob) => `--glob=${glob}`)];
  return treesRisk(searched(args, hasFlag(args, '-r --recursive')), { filter }, where);
}

/** The filters that every version of ripgrep reads alike. */
const PLAIN_FILTER = /^((-t|--type=)\w+|(-g|--glob=)!?\*?[\w.-]+(\{\w+(,\w+)*\})?)$/;

/** Ignore files narrow nothing: versions read them differently, a sandbox hides some, and a line can rewrite them. */
export function rgRisk(args: Arguments, where: Whereabouts): Risk {
  const paths = searched(args, true);
  if (hasFlag(args, '--files')) return pathsRisk(paths, 'name', where);
  const chosen = args.words.filter((word) => /^(-[gt]|--glob|--type)/.test(word));
  const narrowing = chosen.every((word) => PLAIN_FILTER.test(word)) ? chosen : [];
  return treesRisk(paths, { filter: [...EVERY_FILE, ...narrowing] }, where);
}
