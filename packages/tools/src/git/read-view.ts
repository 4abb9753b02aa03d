import * as fs from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { BehalfError } from '@behalf/core';
import { SECRETS_GLOBS } from '@behalf/core/spi';
import type { Environment } from '../process/environment.js';
import { pathWithin } from '../workspace/workspace.js';
import { askGit, type GitSite } from './query.js';
import { checkGitFolder, checkReads } from './read-checks.js';
import type { GitRead } from './read-plan.js';

/** A view of a repository: the variables that select it, and the temporary folder that holds it. */
export interface ReadView {
  readonly variables: Environment;
  /** The site's environment with those variables. */
  readonly env: Environment;
  readonly folder: string;
}

/** The settings that say how to read a repository correctly. None names a program or a file to print. */
const KEPT = new RegExp(
  '^(core\\.(filemode|autocrlf|eol|ignorecase|symlinks|precomposeunicode|sparsecheckout(cone)?|abbrev|excludesfile)' +
    '|index\\.sparse|branch\\..+\\.(remote|merge)|remote\\..+\\.(url|pushurl|fetch))$',
);
/** Git takes these only from the file. */
const FORMAT = /^(core\.repositoryformatversion|extensions\.(objectformat|refstorage))\n\w+$/;
const FIXED: readonly (readonly [string, string])[] = [
  ['core.quotepath', 'false'],
  ['core.splitindex', 'false'],
  ['core.hookspath', devNull],
  // A format can ask for a signature check. This is no program, so none starts.
  ...['gpg.program', 'gpg.x509.program', 'gpg.ssh.program'].map((key) => [key, devNull] as const),
];
const LINKED: readonly string[] = ['objects', 'refs', 'packed-refs', 'reftable', 'logs', 'shallow', 'worktrees'];

const anyCase = (glob: string): string => glob.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
const attribute = (glob: string, value: string): string =>
  `${glob.includes('/') ? '**/' : ''}${anyCase(glob)} ${value}\n`;

/** Marks secrets files as binary, so that a diff says that one changed and never how. Outranks `.gitattributes`. */
const secretsAttributes = (): string =>
  [
    ...SECRETS_GLOBS.include.map((glob) => attribute(glob, '-diff')),
    ...SECRETS_GLOBS.except.map((glob) => attribute(glob, '!diff')),
  ].join('');

function fill(folder: string, gitDir: string, commonDir: string, settings: readonly string[]): void {
  const format = settings
    .filter((setting) => FORMAT.test(setting))
    .map((setting) => setting.replace(/^(\w+)\.(\w+)\n/, '[$1]\n$2 = '));
  fs.writeFileSync(join(folder, 'config'), `${format.join('\n')}\n`);
  fs.mkdirSync(join(folder, 'info'));
  fs.writeFileSync(join(folder, 'info', 'attributes'), secretsAttributes());
  // What is missing is linked too, since a command earlier in a shell line may make it.
  for (const name of [...LINKED, 'info/exclude']) fs.symlinkSync(join(commonDir, name), join(folder, name));
  // Git refreshes the index even to read it. The copy keeps its time, by which git tells which entries to trust.
  const index = fs.statSync(join(gitDir, 'index'), { throwIfNoEntry: false });
  if (!index?.isFile()) return;
  fs.copyFileSync(join(gitDir, 'index'), join(folder, 'index'), fs.constants.COPYFILE_FICLONE);
  fs.utimesSync(join(folder, 'index'), index.atime, Math.floor(index.mtimeMs) / 1000);
}

function settingsEnvironment(settings: readonly string[]): Environment {
  const kept = settings.flatMap((setting) => {
    const [key = '', value = 'true'] = setting.split('\n');
    // A remote's URL can carry a token.
    return KEPT.test(key) ? [[key, value.replace(/^(https?:\/\/)[^/]*@/i, '$1')] as const] : [];
  });
  const all = [...kept, ...FIXED];
  const variables = all.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return { ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(all.length) };
}

async function placesOf(site: GitSite): Promise<string> {
  const inEnglish = { ...site, env: { ...site.env, LC_ALL: 'C' } };
  try {
    return await askGit(inEnglish, ['rev-parse', '--absolute-git-dir', '--git-common-dir', '--show-toplevel']);
  } catch (cause) {
    if (!BehalfError.is(cause, 'COMMAND_FAILED') || !cause.message.includes('not a git repository (or')) throw cause;
    throw new BehalfError('NOT_A_REPOSITORY', 'The workspace is not a git repository. "git init" makes one.', {
      cause,
    });
  }
}

/**
 * Lets `use` run git reads on the repository at `site.cwd` with the repository's config, hooks and index swapped for
 * temporary ones. Only listed settings carry over, so no setting, present or future, can start a program.
 */
export async function withReadView<Result>(
  site: GitSite,
  reads: readonly GitRead[],
  use: (view: ReadView) => Promise<Result>,
): Promise<Result> {
  const [places, config] = await Promise.all([placesOf(site), askGit(site, ['config', '--list', '--null'])]);
  const [gitDir = '', commonDir = '', top = ''] = places.split('\n');
  if (pathWithin(top, site.cwd) === undefined) {
    throw new BehalfError('OUTSIDE_ROOT', 'The repository sets core.worktree to a folder outside the workspace.');
  }
  const shared = resolve(site.cwd, commonDir);
  for (const each of new Set([gitDir, shared])) checkGitFolder(each);
  const settings = config.split('\0');
  const folder = fs.mkdtempSync(join(tmpdir(), 'behalf-git-'));
  try {
    fill(folder, gitDir, shared, settings);
    const variables: Environment = {
      ...settingsEnvironment(settings),
      GIT_DIR: gitDir,
      GIT_WORK_TREE: top,
      GIT_COMMON_DIR: folder,
      GIT_INDEX_FILE: join(folder, 'index'),
      GIT_CONFIG_GLOBAL: devNull,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_OPTIONAL_LOCKS: '0',
      GIT_NO_LAZY_FETCH: '1',
      GIT_ALLOW_PROTOCOL: '',
    };
    const env = { ...site.env, ...variables };
    await checkReads({ ...site, env }, reads);
    return await use({ variables, env, folder });
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
