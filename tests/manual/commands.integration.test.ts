import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { pages, parsePage } from '../../tools/checks/manual.mjs';
import { root } from '../../tools/checks/workspaces.mjs';

const { scripts } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const helps = new Map();

/** What `behalf WORDS --help` prints. For words that are no command, that is their parent's help. */
function helpOf(words) {
  const args = [join(root, 'apps/cli/bin/behalf.js'), ...words.split(' ').filter(Boolean), '--help'];
  if (!helps.has(words))
    helps.set(
      words,
      promisify(execFile)(process.execPath, args).then(({ stdout }) => stdout),
    );
  return helps.get(words);
}

async function* behalfFaults(line) {
  const [, name, rest] = line.match(/(?:^|[|&] +|-- |=\S+ )behalf +(?:-- )?(audit [a-z]+|[a-z]+)(.*)/) ?? [];
  if (!name) return;
  const help = await helpOf(name);
  if (!help.startsWith(`Usage: behalf ${name} `)) yield `there is no command "${name}"`;
  // Without a subcommand, `audit` takes the flags of its first.
  const flags = name === 'audit' ? await helpOf('audit list') : help;
  for (const [flag] of rest.matchAll(/(?<= )--[\w-]+/g))
    if (!flags.includes(` ${flag} `)) yield `"${name}" has no flag ${flag}`;
}

function* npmFaults(line) {
  const [, script, first] = line.match(/\bnpm run ([a-z][\w:-]*)(?: -- ([a-z][\w/-]*))?/) ?? [];
  if (script && !scripts[script]) yield `there is no script "${script}"`;
  if (!first) return;
  if (script === 'bench' && !existsSync(join(root, 'tools/bench', first, 'run.mjs')))
    yield `there is no suite "${first}"`;
  if (
    script === 'example' &&
    !readdirSync(join(root, 'apps/examples/src')).some((file) => file.startsWith(`${first}.`))
  )
    yield `there is no example "${first}"`;
}

/** Looks at each line of the shell blocks, and at each code span. */
async function faultsOf({ blocks, prose }) {
  const lines = [
    ...blocks
      .filter(({ language }) => language === 'sh')
      .flatMap(({ code }) => code.replaceAll('\\\n', '').split('\n')),
    ...[...prose.matchAll(/`([^`]+)`/g)].map(([, span]) => span),
  ];
  const faults = [];
  for (const line of lines) {
    const command = line.replace('npm start -- ', 'behalf serve ').replace('npm run behalf', 'behalf');
    for await (const fault of behalfFaults(command)) faults.push(fault);
    faults.push(...npmFaults(command));
  }
  return faults;
}

test.each(pages)('$path names only real commands, flags and scripts', async (page) => {
  expect(await faultsOf(page)).toEqual([]);
});

test('the Compose file gives the command only real flags, and their variables', async () => {
  const compose = readFileSync(join(root, 'deploy/compose.yaml'), 'utf8');
  const flags = `${await helpOf('serve')}${await helpOf('worker')}`.match(/--[\w-]+/g);
  const twins = compose.match(/(?<=BEHALF)_\w+/g).map((name) => `-${name.toLowerCase().replaceAll('_', '-')}`);
  expect(flags).toEqual(expect.arrayContaining([...twins, ...compose.match(/(?<=\[(serve|worker), )--[\w-]+/g)]));
});

test('a command that does not exist is found out', async () => {
  const spans = '`behalf fly`, `behalf audit burn`, `npm run dance`, `npm run bench -- nap`, `npm run example -- none`';
  const page = parsePage('page.md', `${spans}\n\`\`\`sh\nls | behalf run --port 1\nnpm start -- --dem\n\`\`\``);
  expect(await faultsOf(page)).toEqual([
    '"run" has no flag --port',
    '"serve" has no flag --dem',
    'there is no command "fly"',
    'there is no command "audit burn"',
    'there is no script "dance"',
    'there is no suite "nap"',
    'there is no example "none"',
  ]);
});
