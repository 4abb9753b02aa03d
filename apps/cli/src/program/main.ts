import { dirname } from 'node:path';
import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { paint, stderr, stdout } from '../terminal/output.js';
import { hideSecretsOf } from '../terminal/secrets.js';
import { COMMANDS, type CommandSpec } from './commands.js';
import { EXIT } from './exit-status.js';
import { addFlags, type Flags, inFlagWords } from './flags.js';

const EXAMPLES = ['behalf serve --demo', 'behalf chat', 'behalf run "What does this project do?"', 'behalf audit'];
const TWINS = 'Each flag can be set in the environment: --base-url is BEHALF_BASE_URL.';
const USAGE_ERRORS = /^(USAGE|INVALID_MODEL_ID|INVALID_DURATION|INVALID_CONFIG)$/;

const examplesText = (examples: readonly string[] = []): string =>
  examples.length > 0 ? `\nExamples:\n${examples.map((line) => `  ${line}\n`).join('')}` : '';

function add(parent: Command, spec: CommandSpec, isDefault: boolean): void {
  const command = parent
    .command(spec.usage, { isDefault })
    .description(spec.about)
    .addHelpText('after', `${examplesText(spec.examples)}\n${TWINS}`);
  if ('commands' in spec) {
    for (const [index, each] of spec.commands.entries()) add(command, each, index === 0);
    return;
  }
  addFlags(command, spec.flags).action(async () => {
    const [action, { setUpCore }] = await Promise.all([spec.load(), import('../setup/core.js')]);
    setUpCore();
    process.exitCode = await action(command.opts<Flags>(), command.args);
  });
}

/** npm runs the repository's scripts in its root. Other scripts' paths mean their own package, so they stay there. */
function returnToTypedFolder(): void {
  const { INIT_CWD: typedIn, npm_package_json: manifest = '', npm_lifecycle_script: script = '' } = process.env;
  if (typedIn && script.includes('apps/cli/bin/behalf.js') && dirname(manifest) === process.cwd())
    process.chdir(typedIn);
}

/** A `BehalfError` explains itself. Anything else is a fault, of ours or of the user's module, and needs its stack. */
async function report(error: unknown): Promise<number> {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
  const { BehalfError } = await import('@behalf/core');
  const known = BehalfError.is(error);
  const isSystem = error instanceof Error && 'syscall' in error;
  const message = known || isSystem ? error.message : String(Object(error).stack ?? error);
  stderr.line(paint('red', 'error: '), known && error.code === 'INVALID_CONFIG' ? inFlagWords(message) : message);
  return known && USAGE_ERRORS.test(error.code) ? EXIT.usage : EXIT.error;
}

/** Runs the `behalf` command with these arguments, and ends the process. */
export async function main(args: readonly string[]): Promise<never> {
  hideSecretsOf(args, process.env);
  returnToTypedFolder();
  const program = new Command('behalf')
    .description('AI agents that act within stated authority, keep a record, and never repeat an action after a crash')
    .version(version)
    .exitOverride()
    .configureOutput({ writeOut: (text) => stdout.write(text), writeErr: (text) => stderr.write(text) })
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .addHelpText('after', `${examplesText(EXAMPLES)}\nRun behalf <command> --help for its flags.`);
  for (const spec of COMMANDS) add(program, spec, false);
  try {
    await program.parseAsync(args.length > 0 ? args : ['--help'], { from: 'user' });
  } catch (error) {
    process.exitCode = await report(error);
  }
  await Promise.all([stdout.flush(), stderr.flush()]);
  // A user's module, or a tool that ignored its signal, may hold the event loop open.
  process.exit();
}
