// Checks what can be told of the manual without running it: its programs compile, its quotes are true, no block goes
// unchecked, and its links lead somewhere. tests/manual runs it.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { isRun, pages } from './manual.mjs';
import { root } from './workspaces.mjs';

const unindented = (code) => code.replace(/^[ \t]+/gm, '').trim();
const textOf = (path) => (existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : '');

function* blockFaults({ blocks }) {
  for (const block of blocks) {
    const { place, kind, code, from, file } = block;
    const [top] = file?.split('/') ?? [];
    if (kind === 'unchecked') yield `${place}: nothing checks this block. Mark it as from: or file:`;
    if (kind === 'program' && /^\s*declare /m.test(code)) yield `${place}: a reader cannot run a declaration`;
    if (from && !unindented(textOf(from)).includes(unindented(code))) yield `${place}: the block is not in ${from}`;
    if (file && !blocks.some((other) => other !== block && (isRun(other) || other.file) && other.code.includes(top)))
      yield `${place}: no example on this page reads ${file}`;
  }
}

const anchorsOf = ({ prose }) =>
  [...prose.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function* linkFaults({ path, prose }) {
  for (const [link, file, anchor] of prose.matchAll(/(?<=\]\()(?![a-z]+:)([^)#]*)(?:#([^)]*))?/g)) {
    const target = file ? join(dirname(path), file) : path;
    const leads = anchor
      ? pages.some((page) => page.path === target && anchorsOf(page).includes(anchor))
      : existsSync(join(root, target));
    if (!leads) yield `${path}: the link to ${link} is broken`;
  }
}

function* typeFaults(programs) {
  const files = new Map(programs.map((each, index) => [join(root, `example-${index}.${each.language}`), each]));
  const { compilerOptions } = JSON.parse(textOf('tsconfig.base.json'));
  const more = {
    baseUrl: '.',
    checkJs: true,
    moduleDetection: 'force',
    jsx: 'react-jsx',
    jsxImportSource: '@behalf/agent-jsx',
  };
  const { options } = ts.convertCompilerOptionsFromJson({ ...compilerOptions, ...more }, root);
  const host = ts.createCompilerHost(options);
  host.readFile = (file) => files.get(file)?.code ?? ts.sys.readFile(file);
  const program = ts.createProgram([...files.keys()], options, host);
  for (const [file, { place }] of files) {
    const source = program.getSourceFile(file);
    for (const { start, messageText } of [
      ...program.getSyntacticDiagnostics(source),
      ...program.getSemanticDiagnostics(source),
    ]) {
      const { line } = source.getLineAndCharacterOfPosition(start);
      yield `${place}, line ${line + 1} of the block: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`;
    }
  }
}

const programs = pages.flatMap(({ blocks }) => blocks).filter(({ kind }) => kind === 'program');
const faults = [...pages.flatMap((page) => [...blockFaults(page), ...linkFaults(page)]), ...typeFaults(programs)];
console.log(faults.join('\n') || `${pages.length} pages are sound, and their ${programs.length} programs compile.`);
process.exitCode = faults.length > 0 ? 1 : 0;
