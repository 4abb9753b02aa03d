import type { Principal } from '../authority/principal.js';
import { messageOf } from '../errors/behalf-error.js';
import type { Rule } from '../journal/entry.js';
import type { Frame } from '../loop/frame.js';
import { type Autonomy, lowerAutonomy, type Risk, runsUnasked } from '../tools/risk.js';
import { sameInput } from '../tools/signature.js';
import type { Awaitable, Tool } from '../tools/tool.js';
import type { Assessed } from './assess.js';

/** A validated call that is within scope. */
export interface FilteredCall {
  readonly name: string;
  readonly input: unknown;
  readonly risk: Risk | undefined;
  readonly targets: readonly string[] | undefined;
  readonly principal: Principal;
  /** The names of the children down to the caller. Empty for the root. */
  readonly path: readonly string[];
}

export type FilterVerdict = 'allow' | 'deny' | 'ask';

/** Replaces the default policy for the calls that it has a verdict on. It is also asked about children's calls. */
export type ToolCallFilter = (call: FilteredCall) => Awaitable<FilterVerdict | undefined>;

export interface Ruling {
  readonly verdict: FilterVerdict;
  readonly rule: Rule;
  readonly reason?: string;
  readonly approver?: string;
}

/** How a request for approval names a call. A read is asked about only where every call is. */
const CALLS: Record<Risk, string> = {
  READ_ONLY: 'Every call',
  BUILD_TEST: "Running the project's code",
  WRITE: 'Making a change',
  NETWORK: 'Using the network',
  DESTRUCTIVE: 'A call that may destroy something',
  UNKNOWN: 'A call whose effect is not known',
  ESCALATION: 'Raising privileges',
};

const BY_DEFAULT: Ruling = { verdict: 'allow', rule: 'autonomy' };

/** The strictest verdict of the agent's filter and those above it. A filter that throws, or answers nonsense, denies. */
async function filtered(frame: Frame, name: string, { input, risk, targets }: Assessed): Promise<Ruling | undefined> {
  const call: FilteredCall = {
    name,
    input,
    risk,
    targets,
    principal: frame.agent.principal,
    path: frame.thread.path ?? [],
  };
  let ruling: Ruling | undefined;
  for (const [depth, { filter }] of frame.lineage.entries()) {
    let verdict: FilterVerdict | undefined;
    try {
      verdict = await filter?.(call);
    } catch (error) {
      return { verdict: 'deny', rule: 'filter', reason: `the tool call filter failed (${messageOf(error)})` };
    }
    if (verdict === 'ask') ruling = { verdict, rule: 'filter', reason: 'The tool call filter asks for approval.' };
    else if (verdict === 'allow') ruling ??= overrules(frame, depth, risk) ? { verdict, rule: 'filter' } : undefined;
    else if (verdict !== undefined)
      return { verdict: 'deny', rule: 'filter', reason: 'the tool call filter refused it' };
  }
  return ruling;
}

const allows = (autonomy: Autonomy, risk: Risk | undefined): boolean => runsUnasked(risk ?? 'READ_ONLY', autonomy);

/** The lowest level of the agents from `depth` up. A child with none takes its parent's, and a root with none is `CAUTIOUS`. */
function autonomyFrom({ lineage }: Frame, depth: number): Autonomy {
  let lowest = lineage.at(-1)?.autonomy?.() ?? 'CAUTIOUS';
  for (let at = depth; at < lineage.length - 1; at++)
    lowest = lowerAutonomy(lowest, lineage[at]?.autonomy?.() ?? lowest);
  return lowest;
}

/** A child's filter cannot allow what the autonomy above it would ask about. */
const overrules = (frame: Frame, depth: number, risk: Risk | undefined): boolean =>
  depth === frame.lineage.length - 1 || allows(autonomyFrom(frame, depth + 1), risk);

function byAutonomy(frame: Frame, risk: Risk | undefined): Ruling {
  const level = autonomyFrom(frame, 0);
  if (allows(level, risk)) return BY_DEFAULT;
  return {
    verdict: 'ask',
    rule: 'autonomy',
    reason: `${CALLS[risk ?? 'READ_ONLY']} needs approval at ${level.toLowerCase()} autonomy.`,
  };
}

/** Inputs are compared as the tool would get them, so an ignored key or a spelt-out default hides nothing. */
async function repeatsUnknown(frame: Frame, tool: Tool, input: unknown): Promise<boolean> {
  for (const past of frame.host.log.state.unknown) {
    const checked = past.name === tool.name ? await tool.check(past.input) : undefined;
    if (checked && checked.problem === undefined && sameInput(checked.value, input)) return true;
  }
  return false;
}

/** Whether a call runs, is refused, or needs a person. `sent` is its input before validation. */
export async function policy(frame: Frame, tool: Tool, call: Assessed, sent: unknown): Promise<Ruling> {
  const { state } = frame.host.log;
  if (call.risk === 'ESCALATION')
    return { verdict: 'deny', rule: 'escalation', reason: 'calls that raise privileges are always refused' };
  const byFilter = frame.lineage.some(({ filter }) => filter) ? await filtered(frame, tool.name, call) : undefined;
  if (byFilter?.verdict === 'deny') return byFilter;
  if (
    state.unknown.length > 0 &&
    ((await repeatsUnknown(frame, tool, call.input)) ||
      state.unknown.some((past) => past.name === tool.name && sameInput(past.input, sent)))
  ) {
    return {
      verdict: 'ask',
      rule: 'repeat',
      reason: 'The same call was started before and its outcome is unknown. It may already have taken effect.',
    };
  }
  const ruling: Ruling = call.confirm
    ? { verdict: 'ask', rule: 'confirmation', reason: 'The tool requires confirmation.' }
    : (byFilter ?? byAutonomy(frame, call.risk));
  if (ruling.verdict !== 'ask') return ruling;
  const grant = state.grants.find(
    ({ name, input, until }) => name === tool.name && until > Date.now() && sameInput(input, sent),
  );
  return grant && grant.risk === call.risk ? { verdict: 'allow', rule: 'grant', approver: grant.approver } : ruling;
}
