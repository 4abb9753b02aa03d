import type { Syntax } from '../classify/arguments.js';

const join = (...groups: string[]): Syntax => groups.join(' ');

/** The flags that shape a diff. */
export const DIFF: Syntax = join(
  '-p -u --patch -s --no-patch -U? --unified= --stat? --numstat --shortstat --summary --name-only --name-status',
  '--raw --check -w -b --ignore-all-space --ignore-space-change --ignore-blank-lines --ignore-cr-at-eol -W',
  '--function-context --word-diff? -M? --find-renames? --no-renames --diff-filter= --patience --histogram --minimal',
  '--color? --no-color --no-ext-diff --no-textconv -G=',
);
const COMMITS = join(
  '-# -n= --max-count= --skip= --since= --after= --until= --before= --author= --committer= --grep= -i',
  '--regexp-ignore-case --all --branches? --tags? --remotes? --merges --no-merges --first-parent --reverse --left-right',
);
const PRETTY = '--oneline --pretty? --format= --date= --decorate? --no-decorate --abbrev-commit --abbrev?';
const REFS = '--list --contains? --no-contains? --merged? --no-merged? --points-at= --sort= --format=';

/**
 * What `git_read` runs. No flag here writes, names a file to read or a program to run, or looks into a file that is
 * marked binary, as `--text` and `-S` do.
 */
export const READS: ReadonlyMap<string, Syntax> = new Map([
  ['status', '-s --short -b --branch --porcelain? --long -u? --untracked-files? --ignored? --show-stash'],
  ['diff', join(DIFF, '--cached --staged --merge-base --quiet --exit-code')],
  ['log', join(DIFF, COMMITS, PRETTY, '--graph --follow --topo-order --date-order')],
  ['show', join(DIFF, PRETTY, '-# --first-parent')],
  ['blame', '-L= -w -s -e -l --porcelain --line-porcelain --date='],
  ['grep', '-n --line-number -i --ignore-case -w -v -l -L -c -h -E -F -P -I -e= -A= -B= -C= --cached'],
  ['branch', join(REFS, '-a --all -r --remotes -v --verbose --show-current --no-color')],
  ['tag', join(REFS, '-l -n?')],
  ['remote', '-v --verbose'],
  ['check-ignore', '-v -q'],
  ['stash list', join('-# -n=', PRETTY)],
  ['stash show', DIFF],
  ['reflog', join('-# -n=', PRETTY)],
  ['shortlog', '-s --summary -n --numbered -e --email --all --no-merges --since= --until='],
  ['describe', '--tags --always --long --all --abbrev? --exact-match --match='],
  ['rev-parse', '--short? --abbrev-ref? --verify -q --quiet --show-toplevel --show-prefix --is-inside-work-tree'],
  ['rev-list', join(COMMITS, '--count')],
  ['merge-base', '--is-ancestor --all'],
  ['ls-files', '-c --cached -m --modified -d --deleted -o --others -s --stage -u --unmerged --exclude-standard'],
  ['ls-tree', '-r -d -t -l --long --name-only'],
]);

const SEQUENCE = '--continue --abort --skip';

/** What `git_write` runs. No flag here names a program, reads a file, or waits for a person. */
export const WRITES: ReadonlyMap<string, Syntax> = new Map([
  ['init', '-b= --initial-branch= -q --quiet'],
  ['add', '-A --all -u --update -N --intent-to-add -v -f --force'],
  ['commit', '-m= --message= -a --all --amend --no-edit --allow-empty -s --signoff --author= -q --quiet --no-verify'],
  ['switch', '-c= --create= -C= -d --detach -t --track -f --force --discard-changes -q'],
  ['checkout', '-b= -B= --detach -t --track -f --force --ours --theirs -q'],
  ['restore', '-S --staged -W --worktree -s= --source= --ours --theirs'],
  ['reset', '--soft --mixed --hard -q'],
  ['branch', '-d --delete -D -m --move -M -f --force -u= --set-upstream-to= --unset-upstream'],
  ['tag', '-a --annotate -m= --message= -d --delete -f --force'],
  ['merge', '--no-ff --ff-only --squash --no-commit --no-edit -m= --continue --abort'],
  ['rebase', join(SEQUENCE, '--onto= --autostash')],
  ['cherry-pick', join(SEQUENCE, '-n --no-commit -x -m=')],
  ['revert', join(SEQUENCE, '-n --no-commit --no-edit -m=')],
  ['stash', '-m= --message= -u --include-untracked -k --keep-index'],
  ['stash push', '-m= --message= -u --include-untracked -k --keep-index'],
  ['stash pop', '--index'],
  ['stash apply', '--index'],
  ['stash drop', ''],
  ['stash clear', ''],
  ['rm', '-r --cached -f --force'],
  ['mv', '-f --force'],
  ['clean', '-f --force -d -x -X -n --dry-run'],
  ['remote add', ''],
  ['remote remove', ''],
  ['fetch', '--all -p --prune -t --tags --depth= --unshallow -q'],
  ['pull', '--rebase --no-rebase --ff-only --no-ff --no-edit --autostash -q'],
  ['push', '-u --set-upstream --tags --follow-tags -n --dry-run -f --force --force-with-lease? -d --delete -q'],
]);
