import { basename, join } from 'node:path';
import type { Risk } from '@behalf/core';
import { type Arguments, parseArguments, type Syntax } from './arguments.js';
import { pathsRisk, treesRisk, type Whereabouts } from './paths.js';
import type { Rate } from './readers.js';
import { isPlainSed } from './scripts.js';
import { EVERY_FILE } from './trees.js';
import { worst } from './worst.js';

const writes: Rate = ({ operands }, where) => worst(['WRITE', pathsRisk(operands, 'write', where)]);

/** With a value, `-i` names a backup to write. BSD's sed always takes one, and then reads a path as the script. */
const editsInPlace: Rate = ({ flags, operands: [script = '', ...paths] }, where) =>
  process.platform === 'linux' && flags.get('-i')?.length === 0 && isPlainSed(script)
    ? worst(['WRITE', pathsRisk(paths, 'write', where)])
    : 'UNKNOWN';

const makesExecutable: Rate = (args, where) =>
  /^(u?\+x|755)$/.test(args.operands[0] ?? '')
    ? writes({ ...args, operands: args.operands.slice(1) }, where)
    : 'UNKNOWN';

/** The last operand may be a folder, so the name that each source would have in it counts too. */
function transfers({ operands }: Arguments, where: Whereabouts, removes: boolean): Risk {
  const sources = operands.slice(0, -1);
  const target = operands.at(-1) ?? '.';
  const intoFolder = pathsRisk([target], 'file', where) !== 'READ_ONLY';
  const landings = intoFolder ? sources.map((source) => join(target, basename(source))) : [];
  const written = [target, ...landings, ...(removes ? sources : [])];
  return worst([
    treesRisk(sources, { filter: EVERY_FILE, carriesLinks: true }, where),
    pathsRisk(written, 'write', where),
  ]);
}

/** `@file` would send a file, and another scheme can read one. */
function downloads({ flags, operands }: Arguments, where: Whereabouts, outputFlags: readonly string[]): Risk {
  const sendsFile = [...flags.values()].flat().some((value) => value.startsWith('@'));
  if (sendsFile || !operands.every((url) => /^https?:\/\//i.test(url))) return 'UNKNOWN';
  const outputs = outputFlags.flatMap((flag) => flags.get(flag) ?? []).filter((path) => path !== '/dev/null');
  return worst(['NETWORK', pathsRisk(outputs, 'write', where)]);
}

const ACTIONS: ReadonlyMap<string, readonly [Syntax, Rate]> = new Map<string, [Syntax, Rate]>([
  ['mkdir', ['-p --parents -v', writes]],
  ['rmdir', ['', writes]],
  ['touch', ['-c', writes]],
  ['tee', ['-a --append', writes]],
  ['sed', ['-i? -E -r', editsInPlace]],
  ['chmod', ['', makesExecutable]],
  ['cp', ['-r -R -p -n -v', (args, where) => transfers(args, where, false)]],
  ['mv', ['-n -v', (args, where) => transfers(args, where, true)]],
  [
    'curl',
    [
      '-s --silent -S --show-error -f --fail -L --location -i -I --head -v --compressed -m= --max-time= -X= ' +
        '--request= -H= --header= -d= --data= --json= -o= --output=',
      (args, where) => downloads(args, where, ['-o', '--output']),
    ],
  ],
  ['wget', ['-q --quiet --spider -O=', (args, where) => downloads(args, where, ['-O'])]],
]);

const TASK = '(test|build|lint|check|typecheck|type-check|compile|format|fmt|coverage)([:_-][\\w:-]+)?';
const CHECKER = '(tsc|vitest|jest|mocha|eslint|prettier|biome|pytest|mypy|ruff)';

/** How commands begin that run the project's own code, or fetch its dependencies. */
const PROJECT: readonly (readonly [RegExp, Risk])[] = [
  [
    new RegExp(`^(npm|pnpm|yarn|bun|(npm -w|npm --workspace|pnpm --filter) [\\w@.]\\S*) (run )?${TASK}( |$)`),
    'BUILD_TEST',
  ],
  [/^(npm|pnpm) (run$|(ls|list|why|explain)( |$))/, 'BUILD_TEST'],
  // A version manager first fetches or runs the version that the project names.
  [/^(node|npm|pnpm|yarn|bun|python3?|pip3?|cargo|rustc|java|make|gcc) --version$/, 'BUILD_TEST'],
  [/^((node|npm|pnpm|yarn|bun) -v|(python3?|pip3?|cargo|rustc) -V|java -version|go version)$/, 'BUILD_TEST'],
  [/^(which|command -v)( \w[\w.+-]*)+$/, 'BUILD_TEST'],
  [new RegExp(`^(npx |pnpm exec |python3? -m |uv run |poetry run )?${CHECKER}( |$)`), 'BUILD_TEST'],
  [new RegExp(`^(make|mvn|gradle|\\./gradlew)( (-j\\d*|-q|all|verify|package|${TASK}))*$`), 'BUILD_TEST'],
  [/^(cargo (build|test|check|clippy|fmt)|go (build|test|vet)|dotnet (build|test)|node --test)( |$)/, 'BUILD_TEST'],
  [/^(npm|pnpm|yarn|bun) (install|ci|i|add|view|outdated|audit)( |$)/, 'NETWORK'],
  [/^(pip3? install|cargo fetch|go mod download)( |$)/, 'NETWORK'],
];

/** Arguments that hand a build tool a program of the caller's choice, or point it at the whole machine. */
const TAKES_OVER = /[$`;]|^-.*(exec|eval|shell|config|global|location|require|import|options|ldflags)|^-g$/;

function projectRisk(given: readonly string[], where: Whereabouts): Risk {
  const argv = given[0] === 'timeout' && /^\d+[sm]?$/.test(given[1] ?? '') ? given.slice(2) : given;
  // One word must not pass for two.
  const line = argv.map((word) => word.replaceAll(' ', '\t')).join(' ');
  const risk = PROJECT.find(([start]) => start.test(line))?.[1];
  if (!risk || argv.some((word) => TAKES_OVER.test(word))) return 'UNKNOWN';
  // Any argument may be a path that the tool writes to.
  const paths = argv.slice(1).map((word) => word.replace(/^(--?[\w-]+=|-\w(?=[./~]))/, ''));
  return pathsRisk(paths, 'write', where) === 'WRITE' || paths.length === 0 ? risk : 'UNKNOWN';
}

/** The risk of a command that does more than read. */
export function actionRisk(argv: readonly string[], where: Whereabouts): Risk {
  const action = ACTIONS.get(argv[0] ?? '');
  if (!action) return projectRisk(argv, where);
  const [syntax, rate] = action;
  const parsed = parseArguments(argv.slice(1), syntax);
  return 'unknown' in parsed ? 'UNKNOWN' : rate(parsed, where);
}
