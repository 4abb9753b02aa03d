import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** The folder of an installed package, as seen from this command or from another package's file. */
export const packageFolder = (name: string, from: string = import.meta.url): string =>
  dirname(createRequire(from).resolve(`${name}/package.json`));

/** The console's static files, if they have been built. */
export function consoleFolder(): string | undefined {
  const dist = join(packageFolder('@behalf/console'), 'dist');
  return existsSync(join(dist, 'index.html')) ? dist : undefined;
}
