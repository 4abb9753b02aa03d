import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, resolve } from 'node:path';
import { pathWithin } from '../workspace/workspace.js';

/** Environment variables by name. */
export type Environment = Readonly<Record<string, string | undefined>>;

const INHERITED: readonly string[] = [
  ...['PATH', 'HOME', 'USER', 'LOGNAME', 'SHELL', 'TMPDIR', 'TZ', 'LANG', 'LANGUAGE', 'LC_ALL', 'LC_CTYPE'],
  ...['XDG_CONFIG_HOME', 'XDG_CACHE_HOME', 'XDG_DATA_HOME', 'SSL_CERT_FILE', 'SSL_CERT_DIR', 'NODE_EXTRA_CA_CERTS'],
  ...['JAVA_HOME', 'GOPATH', 'GOROOT', 'CARGO_HOME', 'RUSTUP_HOME', 'VIRTUAL_ENV', 'PYENV_ROOT', 'NVM_DIR'],
];

/** Nobody is there to answer a prompt, page through output or close an editor. */
const UNATTENDED: Environment = {
  TERM: 'dumb',
  NO_COLOR: '1',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GIT_EDITOR: 'true',
  GIT_SEQUENCE_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  GCM_INTERACTIVE: 'never',
  SSH_ASKPASS_REQUIRE: 'never',
};

/** What a child gets: an allowlist of this process's variables, so that no key reaches it, and then `extra`. */
export const childEnvironment = (extra?: Environment): Environment => ({
  ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
  ...UNATTENDED,
  ...extra,
});

const isOutside = (root: string, folder: string): boolean =>
  isAbsolute(folder) && pathWithin(root, folder) === undefined;

/** Whether a folder of the workspace that is on this process's path has a program of this name. */
export const isWorkspaceProgram = (name: string, root: string): boolean =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .some((folder) => !isOutside(root, folder) && existsSync(resolve(root, folder, name)));

/** The environment with no folder of the workspace on its path, so that `ls` or `git` is the system's own. */
export function withSystemPath(environment: Environment, root: string): Environment {
  const outside = (environment.PATH ?? '').split(delimiter).filter((folder) => isOutside(root, folder));
  return { ...environment, PATH: [...outside, '/usr/bin', '/bin'].join(delimiter) };
}
