import { type Risk, riskLevel } from '@behalf/core';
import { parse } from 'unbash';
import { gitWriteRisk } from '../git/write-risk.js';
import { inBash, quote } from '../process/quote.js';
import { type Findings, noFindings, type TypedRead, visit } from './line-walk.js';
import { mayHoldSecrets } from './trees.js';
import { mayExpandLater } from './words.js';
import { worst } from './worst.js';

/** What a shell line is, and how to run it. */
export interface LinePlan {
  readonly risk: Risk;
  /** For a low risk: what was understood, written out again, so that no shell can read anything else into the line. */
  readonly argv?: readonly string[];
  /** For a low-risk chain, its text as written out again. */
  readonly script?: string;
  /** The git reads that need a read view: all in a low line, and in a medium one those that show what files hold. */
  readonly gitReads: readonly TypedRead[];
}

/** Each one costs a look at the repository. */
const MOST_STAGINGS = 20;
/** No program has these names. */
const BUILT_IN: readonly string[] = ['cd', 'command'];

/** The risk of a line that Bash runs as typed, whose first commands can change what the later ones meet. */
async function riskAsTyped(findings: Findings, risk: Risk): Promise<Risk> {
  const { commands, gitReads, gitWrites, root } = findings;
  const stagings = gitWrites.filter(({ stages }) => stages);
  // Reads are checked before the line starts, when a new repository, or a tag on a secrets file, is not yet there.
  const outrunsChecks =
    gitWrites.some(({ command }) => ['init', 'tag'].includes(command)) && gitReads.some((read) => read.showsContent);
  const mayShift = !findings.withWildcards.every((words) => mayExpandLater(words, commands.length === 1));
  if (stagings.length > MOST_STAGINGS || outrunsChecks || mayShift) return 'UNKNOWN';
  const risks = [risk];
  for (const write of stagings) risks.push(await gitWriteRisk(write, root));
  return worst(risks);
}

async function riskOf(findings: Findings): Promise<Risk> {
  const risk = worst(findings.commands.length > 0 ? findings.risks : [...findings.risks, 'UNKNOWN']);
  const level = riskLevel(risk);
  if (level !== 'low' && level !== 'medium') return risk;
  if (await mayHoldSecrets(findings.trees, findings.root)) return 'UNKNOWN';
  return level === 'low' ? risk : riskAsTyped(findings, risk);
}

/** Parses a Bash line, and rates it by its worst part. */
export async function planLine(line: string, root: string): Promise<LinePlan> {
  const findings = noFindings(root);
  // Characters that a parser and a shell, or a shell and a person, may not read alike.
  if (/[^\P{C}\t\n]/u.test(line)) findings.risks.push('UNKNOWN');
  let script = '';
  try {
    script = visit(parse(line), findings);
  } catch {
    // Nested too deeply to walk.
    findings.risks.push('UNKNOWN');
  }
  const risk = await riskOf(findings);
  const {
    gitReads,
    commands: [first = []],
  } = findings;
  if (riskLevel(risk) === 'medium') return { risk, gitReads: gitReads.filter((read) => read.showsContent) };
  if (risk !== 'READ_ONLY') return { risk, gitReads: [] };
  if (script === quote(first) && !BUILT_IN.includes(first[0] ?? '')) return { risk, argv: first, gitReads };
  return { risk, argv: inBash(script), gitReads, script };
}
