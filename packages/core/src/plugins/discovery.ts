import { createRequire } from 'node:module';
import { dirname, join, resolve, sep } from 'node:path';
import { z } from 'zod';
import { BehalfError, messageOf } from '../errors/behalf-error.js';

// Importing it would load its streams too, which adds 4 ms to every program's start.
const { existsSync, readFileSync, realpathSync } = process.getBuiltinModule('node:fs');

/** A plugin that is installed and not yet imported. */
export interface Discovered {
  readonly name: string;
  readonly spi: number;
  /** The absolute path of its entry. */
  readonly entry: string;
  readonly provides: Readonly<Record<string, readonly string[]>>;
}

function readManifest(file: string): Record<string, unknown> {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(file)));
  } catch (cause) {
    throw new BehalfError('PLUGIN_DISCOVERY_FAILED', `${file} could not be read: ${messageOf(cause)}`, { cause });
  }
}

/** A `package.json` that only sets the module type, as in a `dist` folder, is not a package. */
const isPackage = (file: string): boolean =>
  existsSync(file) && Object.keys(readManifest(file)).some((key) => key !== 'type');

function packageAbove(folder: string): string | undefined {
  if (isPackage(join(folder, 'package.json'))) return folder;
  return dirname(folder) === folder ? undefined : packageAbove(dirname(folder));
}

function entryPackage(): string | undefined {
  const script = process.argv[1];
  if (!script || process.execArgv.some((flag) => /^(-e|-p|--eval|--print)(=|$)/.test(flag)))
    return packageAbove(process.cwd());
  const path = existsSync(script) ? realpathSync(script) : resolve(script);
  return packageAbove(existsSync(join(path, 'package.json')) ? path : dirname(path));
}

/**
 * The package that holds the entry script; with no script, as in the REPL, the current one. A script in `node_modules`
 * whose package does not use Behalf is a launcher, such as a test runner, and the application is the project around it.
 */
export function applicationRoot(): string | undefined {
  const root = entryPackage();
  const [project, inside] = root?.split(`${sep}node_modules${sep}`) ?? [];
  if (!root || !project || inside === undefined || dependenciesOf(root).has('@behalf/core')) return root;
  return isPackage(join(project, 'package.json')) ? project : root;
}

function dependenciesOf(root: string): Set<string> {
  const manifest = readManifest(join(root, 'package.json'));
  const fields = ['dependencies', 'optionalDependencies', 'devDependencies', 'peerDependencies'];
  return new Set(fields.flatMap((field) => Object.keys(manifest[field] ?? {})));
}

/** Looks only in `node_modules` folders at and above the root. `NODE_PATH` can lead to another application's packages. */
function manifestOf(name: string, root: string): string | undefined {
  const folders = createRequire(join(root, 'package.json')).resolve.paths(name) ?? [];
  return folders
    .filter((folder) => join(root, '/').startsWith(join(dirname(folder), '/')))
    .map((folder) => join(folder, name, 'package.json'))
    .find((file) => existsSync(file));
}

/** The plugins among the direct dependencies of the package at `root`. Nothing is imported. */
export function discover(root: string): Discovered[] {
  const declaration = z.object({
    spi: z.number(),
    entry: z.string(),
    provides: z.record(z.string(), z.array(z.string())),
  });
  return [...dependenciesOf(root)].flatMap((name) => {
    const file = manifestOf(name, root);
    const declared = file && readManifest(file).behalf;
    if (!file || declared === undefined) return [];
    const parsed = declaration.safeParse(declared);
    if (parsed.success) return { ...parsed.data, name, entry: join(dirname(realpathSync(file)), parsed.data.entry) };
    throw new BehalfError(
      'PLUGIN_INVALID',
      `The "behalf" field of plugin ${name} is not valid. It needs { "spi": 1, "entry": "./file.js", "provides": { "kind": ["name"] } }.`,
    );
  });
}
