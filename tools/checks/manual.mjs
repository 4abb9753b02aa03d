// Reads the manual and the READMEs. docs/contributing.md says how each kind of block is checked.
import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './workspaces.mjs';

const BLOCK = /(?:<!-- (from|file|run)(?:: (\S+))? -->\n+)?^ *```(\w*)\n(.*?)^ *```/gms;

function kindOf(marker, language) {
  if (marker === 'from') return 'quote';
  if (['ts', 'tsx', 'js'].includes(language)) return 'program';
  if (language === 'sh') return marker === 'run' ? 'script' : 'commands';
  if (language === 'mermaid') return 'picture';
  return marker === 'file' ? 'sample' : 'unchecked';
}

/** A block's `from` is the file that it quotes, and its `file` is the name under which its page's examples find it. */
export function parsePage(path, text) {
  const blocks = [...text.matchAll(BLOCK)].map(({ 1: marker, 2: named, 3: language, 4: code, index }) => ({
    place: `${path}:${text.slice(0, text.indexOf('```', index)).split('\n').length}`,
    kind: kindOf(marker, language),
    language,
    code,
    ...(named && { [marker]: named }),
  }));
  return { path, blocks, prose: text.replace(BLOCK, '') };
}

export const isRun = ({ kind }) => kind === 'program' || kind === 'script';

export const pages = execSync('git ls-files --cached --others --exclude-standard README.md "*/README.md" "docs/*.md"', {
  cwd: root,
  encoding: 'utf8',
})
  .trim()
  .split('\n')
  .map((path) => parsePage(path, readFileSync(join(root, path), 'utf8')));
