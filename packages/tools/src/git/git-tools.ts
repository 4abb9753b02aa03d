import { type Preview, type Tool, tool } from '@behalf/core';
import { z } from 'zod';
import { childEnvironment, type Environment } from '../process/environment.js';
import { quote } from '../process/quote.js';
import { report, runProcess } from '../process/run-process.js';
import { confirmRisk, keepRisk } from '../workspace/rating.js';
import { type RootOptions, realRoot } from '../workspace/workspace.js';
import { READS, WRITES } from './git-syntax.js';
import { type GitSite, readSite, TIMEOUT_MS } from './query.js';
import { planRead } from './read-plan.js';
import { withReadView } from './read-view.js';
import { planWrite } from './write-plan.js';
import { gitWriteRisk } from './write-risk.js';

/** Options of `gitTools`. */
export interface GitOptions extends RootOptions {
  /** Variables for `git_write`, beyond the allowlist: an author, a proxy, or what a credential helper needs. */
  readonly env?: Environment;
}

const TRANSFER_TIMEOUT_MS = 60_000;

const inputWith = (example: string): z.ZodObject<{ args: z.ZodArray<z.ZodString> }> =>
  z.object({
    args: z.array(z.string()).min(1).max(1000).describe(`What follows "git", one word per item, unquoted: ${example}`),
  });

const preview = ({ args }: { args: string[] }): Preview => ({
  kind: 'command',
  text: quote(args[0] === 'git' ? args : ['git', ...args]),
});

const runGit = async (site: GitSite, args: readonly string[], kind: 'reads' | 'acts'): Promise<string> =>
  report(await runProcess({ ...site, argv: ['git', ...args] }), site.timeoutMs, kind);

/** `git_read` and `git_write`. They take known commands and flags only, with no shell and no prompt. */
export function gitTools(options: GitOptions = {}): Tool[] {
  const root = realRoot(options.root);
  const read = tool({
    name: 'git_read',
    description:
      `Looks at the git repository without changing it. Commands: ${[...READS.keys()].join(', ')}. ` +
      'Output is cut at 10,000 characters, so narrow it with -n, --stat or a path.',
    input: inputWith('["log", "-n", "5", "--oneline"] or ["show", "HEAD~1:src/index.ts"]'),
    risk: (input) => keepRisk(input, planRead(input.args, root).risk),
    target: '.',
    preview,
    idempotent: true,
    run(input, { signal }) {
      const plan = planRead(input.args, root);
      confirmRisk(input, plan.risk);
      const site = readSite(root, signal);
      return withReadView(site, [plan], ({ env }) => runGit({ ...site, env }, plan.args, 'reads'));
    },
  });
  const write = tool({
    name: 'git_write',
    description:
      `Changes the git repository or talks to its remotes. Commands: ${[...WRITES.keys()].join(', ')}. ` +
      'No editor opens and nothing can ask for a password, so give messages with -m.',
    input: inputWith('["commit", "-m", "Fix the parser"]'),
    risk: async (input) => keepRisk(input, await gitWriteRisk(planWrite(input.args, root), root)),
    target: '.',
    preview,
    async run(input, { signal }) {
      const plan = planWrite(input.args, root);
      confirmRisk(input, await gitWriteRisk(plan, root));
      const env = childEnvironment({ SSH_AUTH_SOCK: process.env.SSH_AUTH_SOCK, ...options.env });
      const timeoutMs = ['push', 'pull'].includes(plan.command) ? TRANSFER_TIMEOUT_MS : TIMEOUT_MS;
      return runGit({ cwd: root, env, timeoutMs, signal }, plan.args, 'acts');
    },
  });
  return [read, write];
}
