import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { BehalfError } from '@behalf/core';
import type { Action } from '../program/commands.js';
import { EXIT } from '../program/exit-status.js';
import { packageFolder } from '../setup/installed.js';
import { packInto } from '../setup/pack.js';
import { userPath } from '../setup/paths.js';
import { atMostOne } from '../setup/usage-error.js';
import { paint, stderr, stdout } from '../terminal/output.js';
import { withProgress } from '../terminal/progress.js';
import { typed } from '../terminal/wording.js';

/** It keeps npm, git and test runners from acting on a template where it lies. */
const SUFFIX = '.template';
const VENDOR = 'vendor';

function templates(): Map<string, string> {
  const root = join(packageFolder('@behalf/cli'), 'templates');
  return new Map(readdirSync(root).map((name) => [basename(name, SUFFIX), readFileSync(join(root, name), 'utf8')]));
}

function report(folder: string, made: readonly string[], next: readonly string[]): void {
  stdout.line(
    made.length > 0 ? `Wrote ${made.toSorted().join(', ')} in ${folder}.` : `${folder} has all its files already.`,
    ' Next:\n',
  );
  for (const command of next) stdout.line(paint('cyan', `  ${command}`));
}

function manifestOf(folder: string, tarballs: ReadonlyMap<string, string>): string {
  const ours = [...tarballs].map(([name, file]) => [name, `file:${VENDOR}/${file}`]);
  const manifest = {
    name:
      basename(folder)
        .toLowerCase()
        .replace(/[^a-z\d]+/g, '-')
        .replace(/^-|-$/g, '') || 'agent',
    private: true,
    type: 'module',
    scripts: {
      start: 'behalf serve --agent agent.ts',
      chat: 'behalf chat --agent agent.ts',
      test: 'tsx --test agent.test.ts',
    },
    dependencies: { ...Object.fromEntries(ours), zod: '^4.2.0' },
    devDependencies: { '@types/node': '^20.19.0', tsx: '^4.20.0' },
  };
  return `${JSON.stringify(manifest, null, 2)}\n`;
}

async function initProject(folder: string): Promise<void> {
  const files = templates();
  const taken = [...files.keys(), 'package.json', VENDOR].filter((name) => existsSync(join(folder, name)));
  if (taken.length > 0) {
    throw new BehalfError(
      'ALREADY_EXISTS',
      `${folder} already has ${taken.join(', ')}. Nothing was written; name a new folder.`,
    );
  }
  const tarballs = await withProgress('Packing Behalf for the project', () => packInto(join(folder, VENDOR)));
  files.set('package.json', manifestOf(folder, tarballs));
  for (const [name, text] of files) writeFileSync(join(folder, name), text, { flag: 'wx' });
  // `npm start` in a clone builds the code alone.
  if (!existsSync(join(packageFolder('@behalf/core'), 'dist/index.d.ts'))) {
    const advice = 'For types in your editor, run `npm run build` in the Behalf repository, and then init again.';
    stderr.line(
      paint('yellow', 'warning: '),
      `This copy of Behalf has no type declarations. The project runs without them. ${advice}`,
    );
  }
  const way = relative('', folder);
  report(
    folder,
    [...files.keys(), `${VENDOR}/`],
    [...(way ? [`cd ${typed(way)}`] : []), 'npm install', 'npm test', 'npm run chat'],
  );
}

export const init: Action = async ({ persona }, [dir]) => {
  atMostOne({ 'A project folder': dir, '--persona': persona });
  const folder = userPath(persona ?? dir ?? '.');
  if (persona) {
    const made = await (await import('@behalf/personas')).initPersona(folder);
    report(
      folder,
      made.map((path) => basename(path)),
      [`behalf chat --persona ${typed(persona)}`],
    );
  } else await initProject(folder);
  return EXIT.done;
};
