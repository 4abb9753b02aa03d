import { BehalfError, type Tool, tool } from '@behalf/core';
import { z } from 'zod';
import { LONGEST_COMMAND, planCommand } from '../classify/classify-command.js';
import { withReadView } from '../git/read-view.js';
import { childEnvironment, type Environment, withSystemPath } from '../process/environment.js';
import { inBash, quote } from '../process/quote.js';
import { report, runProcess } from '../process/run-process.js';
import { refuseRedacted } from '../secrets/redaction.js';
import { confirmRisk, keepRisk } from '../workspace/rating.js';
import { type RootOptions, realRoot } from '../workspace/workspace.js';
import { divertReads, throughView } from './git-function.js';
import { checkSandbox, type SandboxOptions, sandboxPrefix } from './sandbox.js';

/** Options of `shellTools`. */
export interface ShellOptions extends RootOptions {
  /** Variables beyond the allowlist. A command can print them. */
  readonly env?: Environment;
  /** Confines commands to the root with bubblewrap. Without it, the root is only the folder that they start in. */
  readonly sandbox?: boolean | SandboxOptions;
}

const DEFAULT_TIMEOUT_MS = 120_000;
const LONGEST_TIMEOUT_MS = 1_800_000;

function checked(command: string): string {
  refuseRedacted(command);
  if (!command.includes('\0')) return command;
  throw new BehalfError('INVALID_COMMAND', "The command holds a zero byte. Write one as $'\\0' or with printf.");
}

/** `shell`, which rates each line with `classifyCommand`. */
export function shellTools(options: ShellOptions = {}): Tool[] {
  const root = realRoot(options.root);
  const sandbox = options.sandbox === true ? {} : options.sandbox || undefined;
  let sandboxWorks = false;

  async function run(input: { command: string; timeoutMs: number }, signal: AbortSignal): Promise<string> {
    const { command, timeoutMs } = input;
    if (sandbox && !sandboxWorks) {
      await checkSandbox(root, sandbox, signal);
      sandboxWorks = true;
    }
    const plan = await planCommand(command, root);
    confirmRisk(input, plan.risk);
    const kind = plan.argv ? 'reads' : 'acts';
    const typed = childEnvironment(options.env);
    const system = withSystemPath(typed, root);
    const site = { cwd: root, env: plan.argv ? system : typed, timeoutMs, signal };

    async function launch(argv: readonly string[], env: Environment, ...writable: string[]): Promise<string> {
      if (!sandbox) return report(await runProcess({ ...site, env, argv }), timeoutMs, kind);
      const prefix = sandboxPrefix(root, { ...sandbox, writable: [...(sandbox.writable ?? []), ...writable] });
      // Bubblewrap itself must not be found in the workspace, whatever path the command gets.
      const confined = [...prefix, 'env', `PATH=${env.PATH}`, ...argv];
      return report(await runProcess({ ...site, env: { ...env, PATH: system.PATH }, argv: confined }), timeoutMs, kind);
    }

    const { argv, gitReads, script } = plan;
    if (gitReads.length === 0) return launch(argv ?? inBash(command), site.env);
    try {
      return await withReadView({ ...site, env: system }, gitReads, (view) => {
        if (argv) return launch(argv, view.env, view.folder);
        return launch(inBash(divertReads(command, gitReads, (read) => throughView(view, read))), typed, view.folder);
      });
    } catch (error) {
      if ((argv && !script) || !BehalfError.is(error, 'NOT_A_REPOSITORY')) throw error;
      // The rest of the chain still runs. These reads must not: outside a repository, a diff compares any two folders.
      const refusal = `${quote(['echo', error.message])} >&2; return 128`;
      const line = script ? `git() { ${refusal}; }; ${script}` : divertReads(command, gitReads, () => refusal);
      return launch(inBash(line), site.env);
    }
  }

  const shell = tool({
    name: 'shell',
    description:
      'Runs a Bash command in the workspace root. Each call is a new shell with no input, and background processes ' +
      'end with it. Output is cut to 10,000 characters in the middle. Plain reading commands with no variables or ' +
      'substitutions need the least approval; prefer the file tools for reading, searching and editing.' +
      (sandbox ? ` It is sandboxed: .git is read-only${sandbox.network ? '' : ' and there is no network'}.` : ''),
    input: z.object({
      command: z.string().min(1).max(LONGEST_COMMAND),
      timeoutMs: z.int().min(1).max(LONGEST_TIMEOUT_MS).default(DEFAULT_TIMEOUT_MS),
    }),
    risk: async (input) => keepRisk(input, (await planCommand(checked(input.command), root)).risk),
    target: '.',
    preview: ({ command }) => ({ kind: 'command', text: command }),
    // The call's own timeout applies, which keeps the output so far.
    timeout: 0,
    run: (input, { signal }) => run(input, signal),
  });
  return [shell];
}
