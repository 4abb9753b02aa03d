import { exec } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { BehalfError } from '@behalf/core';
import { messageOf } from '@behalf/core/spi';
import { packageFolder } from './installed.js';

/** This command's package and all of Behalf's that it needs, with their folders. */
function ownPackages(): Map<string, string> {
  const folders = new Map([['@behalf/cli', packageFolder('@behalf/cli')]]);
  for (const folder of folders.values()) {
    const manifest = join(folder, 'package.json');
    const { dependencies = {} }: { dependencies?: object } = JSON.parse(readFileSync(manifest, 'utf8'));
    const needed = Object.keys(dependencies).filter((name) => name.startsWith('@behalf/') && !folders.has(name));
    for (const name of needed) folders.set(name, packageFolder(name, manifest));
  }
  return folders;
}

/**
 * Packs the running copy of Behalf into a folder, and gives each package's tarball. The packages are not on the public
 * registry, where their names would fetch nothing, or a stranger's code.
 */
export async function packInto(destination: string): Promise<Map<string, string>> {
  const scratch = mkdtempSync(join(tmpdir(), 'behalf-pack-'));
  try {
    // npm needs a shell on Windows, so it is given links with plain names rather than paths.
    const links = [...ownPackages().values()].map((folder, index) => {
      symlinkSync(folder, join(scratch, `${index}`), 'junction');
      return `./${index}`;
    });
    const command = `npm pack --json --ignore-scripts --no-update-notifier ${links.join(' ')}`;
    const { stdout } = await promisify(exec)(command, { cwd: scratch, maxBuffer: Infinity });
    const packed: readonly { readonly name: string; readonly filename: string }[] = JSON.parse(stdout);
    for (const { filename } of packed) cpSync(join(scratch, filename), join(destination, filename));
    return new Map(packed.map(({ name, filename }) => [name, filename]));
  } catch (cause) {
    throw new BehalfError(
      'PACK_FAILED',
      `Behalf's packages could not be packed into ${destination}: ${messageOf(cause)}`,
      { cause },
    );
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
