import type { Risk } from '@behalf/core';
import { type AndOr, type Command, forEachChild, parse, type Redirection, type SyntaxNode, type Word } from 'unbash';
import type { GitRead } from '../git/read-plan.js';
import type { GitWrite } from '../git/write-plan.js';
import { quote } from '../process/quote.js';
import { rateCommand } from './command-rating.js';
import { dangerOf } from './dangers.js';
import { pathsRisk, type Whereabouts } from './paths.js';
import { type Allowance, expand, isPlain, showsStatus } from './words.js';

/** A git read in a shell line, with the words after `git` as Bash passes them. */
export interface TypedRead extends GitRead {
  readonly typed: readonly string[];
}

/** What a walk through a line has met so far. */
export interface Findings extends Whereabouts {
  folders: ReadonlySet<string>;
  readonly risks: Risk[];
  readonly commands: (readonly string[])[];
  readonly gitReads: TypedRead[];
  readonly gitWrites: GitWrite[];
  /** The words of each command that has a wildcard. */
  readonly withWildcards: (readonly Word[])[];
  readonly allowance: Allowance;
  readonly depth: number;
}

const DEEPEST_SCRIPT = 5;
/** Variables that name no program or file. */
const HARMLESS_SETTING = /^(CI|NODE_ENV|DEBUG|NO_COLOR|FORCE_COLOR|RUST_BACKTRACE)=[\w:,*-]*$/;

export const noFindings = (root: string): Findings => ({
  root,
  folders: new Set([root]),
  trees: [],
  risks: [],
  commands: [],
  gitReads: [],
  gitWrites: [],
  withWildcards: [],
  allowance: { entries: 20_000, characters: 20_000 },
  depth: 0,
});

/** Rates all that is inside a node, which itself is not understood. */
function unknown(node: SyntaxNode, findings: Findings): string {
  findings.risks.push('UNKNOWN');
  forEachChild(node, (child) => void visit(child, findings));
  return '';
}

function visitRedirection(node: Redirection, findings: Findings): string {
  if (node.type === 'HereDoc' && node.delimiter?.quoted) {
    // Plain text, but not written out again, so the line cannot be low.
    findings.risks.push('WRITE');
    return '';
  }
  if (node.type !== 'Redirect' || !node.target || !isPlain(node.target)) return unknown(node, findings);
  const { operator, descriptor, target } = node;
  if (descriptor && (descriptor.type !== 'FileDescriptor' || descriptor.value > 2)) return unknown(node, findings);
  const duplicates = operator === '>&' || operator === '<&';
  if (operator === '<>' || (duplicates && !/^[12]$/.test(target.value))) return unknown(node, findings);
  if (!duplicates && target.value !== '/dev/null') {
    findings.risks.push(pathsRisk([target.value], operator === '<' ? 'file' : 'write', findings));
  }
  return `${descriptor?.value ?? ''}${operator}${quote([target.value])}`;
}

/** The words that the command gets, if they can be told. */
function valuesOf(words: readonly Word[], { root, folders, allowance }: Findings): string[] | undefined {
  const [folder = root] = folders;
  const values: string[] = [];
  for (const word of words) {
    const mayExpand = values.length > 0 && folders.size === 1;
    const each = isPlain(word) ? [word.value] : mayExpand && expand(word, root, folder, allowance);
    if (!each) return undefined;
    values.push(...each);
  }
  return values;
}

/** Rates a command without its redirections, and returns it as a shell line, or nothing if it is not understood. */
function visitWords(words: readonly Word[], findings: Findings): string | undefined {
  const argv = valuesOf(words, findings);
  if (!argv) {
    if (words[0]?.text !== 'echo' || !words.every((word) => isPlain(word) || showsStatus(word))) return undefined;
    findings.commands.push(['echo']);
    return words.map((word) => (showsStatus(word) ? word.text : quote([word.value]))).join(' ');
  }
  const { risk, argv: understood = [], gitRead, gitWrite, folders } = rateCommand(argv, findings);
  findings.risks.push(risk);
  findings.commands.push(understood);
  if (!words.every(isPlain)) findings.withWildcards.push(words);
  if (gitRead) findings.gitReads.push({ ...gitRead, typed: argv.slice(1) });
  if (gitWrite) findings.gitWrites.push(gitWrite);
  if (folders) findings.folders = folders;
  return quote(understood);
}

function visitCommand(node: Command, findings: Findings): string {
  const words = [node.name, ...node.args].filter((word) => word?.type === 'Word');
  const danger = dangerOf(words.map((word) => word.value));
  if (typeof danger === 'string') findings.risks.push(danger);
  else if (danger && findings.depth < DEEPEST_SCRIPT) {
    visit(parse(danger.script), { ...findings, depth: findings.depth + 1 });
  }
  const settings = node.prefix.filter((each) => each.type === 'Assignment');
  if (danger || words.length !== node.args.length + 1 || !settings.every(({ text }) => HARMLESS_SETTING.test(text))) {
    return unknown(node, findings);
  }
  // They are not written out again, so the line cannot be low.
  if (settings.length > 0) findings.risks.push('BUILD_TEST');
  const redirections = node.redirects.map((each) => visitRedirection(each, findings));
  const command = visitWords(words, findings);
  return command === undefined ? unknown(node, findings) : [command, ...redirections].join(' ');
}

/** Only as long as `&&` alone joins the parts is a `cd` sure to have worked. */
function visitAndOr({ commands, operators }: AndOr, findings: Findings): string {
  const passed = new Set(findings.folders);
  const firstOr = operators.indexOf('||');
  const parts = commands.map((each, at) => {
    if (firstOr >= 0 && at > firstOr) findings.folders = new Set(passed);
    const part = visit(each, findings);
    for (const folder of findings.folders) passed.add(folder);
    return at ? `${operators[at - 1]} ${part}` : part;
  });
  findings.folders = passed;
  return parts.join(' ');
}

/** Rates a node, and returns it as a shell line, which is complete only if every part is low risk. */
export function visit(node: SyntaxNode, findings: Findings): string {
  const { folders } = findings;
  switch (node.type) {
    case 'Script':
      if (node.errors?.length) return unknown(node, findings);
      return node.commands.map((each) => visit(each, findings)).join('; ');
    case 'Statement': {
      const text = node.background ? unknown(node, findings) : visit(node.command, findings);
      findings.folders = new Set([...folders, ...findings.folders]);
      return text;
    }
    case 'Pipeline': {
      if (node.prefixes.length > 0) return unknown(node, findings);
      const parts = node.commands.map((each, at) => {
        const part = visit(each, findings);
        // Each part runs in a shell of its own.
        if (node.commands.length > 1) findings.folders = folders;
        return at ? `${node.operators[at - 1]} ${part}` : part;
      });
      return parts.join(' ');
    }
    case 'AndOr':
      return visitAndOr(node, findings);
    case 'Command':
      return visitCommand(node, findings);
    default:
      return unknown(node, findings);
  }
}
