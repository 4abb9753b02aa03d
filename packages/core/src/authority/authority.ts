import { BehalfError, messageOf } from '../errors/behalf-error.js';
import { fitsKnownTool } from '../tools/known-names.js';
import type { Check } from '../tools/schema.js';
import { type Account, addUse, NO_USE, ONE_CALL } from './account.js';
import { matchesPattern } from './pattern.js';

/** One set of rules. A call must pass every ring of its authority, so adding a ring can only narrow. */
export interface Ring {
  readonly actions?: readonly string[];
  readonly targets?: readonly string[];
  readonly inputs: readonly (readonly [pattern: string, check: Check])[];
  /** The patterns of `inputs` that have yet to be seen to fit a tool. */
  readonly unproven: Set<string>;
}

/** A call as a scope judges it. */
interface ScopedCall {
  readonly name: string;
  readonly input: unknown;
  readonly targets?: readonly string[];
}

/** Rules, and the accounts that a call under them is charged to. */
export interface Bounds {
  readonly rings: readonly Ring[];
  readonly accounts: readonly Account[];
}

/** What an agent may do, and what it may let its children do. */
export interface Authority {
  readonly own: Bounds;
  readonly delegable: Bounds;
}

export const intersect = (a: Bounds, b: Bounds): Bounds => ({
  rings: [...new Set([...a.rings, ...b.rings])],
  accounts: [...new Set([...a.accounts, ...b.accounts])],
});

/** A child's authority: what it asks for, within what its parent may delegate. */
export const delegate = (parent: Authority, child: Authority): Authority => ({
  own: intersect(parent.delegable, child.own),
  delegable: intersect(parent.delegable, child.delegable),
});

const fits = (patterns: readonly string[], text: string): boolean =>
  patterns.some((each) => matchesPattern(each, text));

const listed = (patterns: readonly string[]): string => patterns.join(', ') || 'none';

/** A check that throws refuses. */
async function problemWith(check: Check, input: unknown): Promise<string | undefined> {
  try {
    return (await check(input)).problem;
  } catch (error) {
    return `it could not be checked: ${messageOf(error)}`;
  }
}

/** Why the rules refuse a call, or nothing if they allow it. */
export async function ruleRefusal(
  rings: readonly Ring[],
  { name, input, targets }: ScopedCall,
): Promise<string | undefined> {
  for (const ring of rings) {
    if (ring.actions && !fits(ring.actions, name)) {
      return `the action "${name}" is outside this agent's authority (allowed: ${listed(ring.actions)})`;
    }
    const stray = targets?.find((target) => ring.targets && !fits(ring.targets, target));
    if (stray !== undefined) {
      return `the target "${stray}" is outside this agent's authority (allowed: ${listed(ring.targets ?? [])})`;
    }
    for (const [pattern, check] of ring.inputs) {
      const problem = matchesPattern(pattern, name) ? await problemWith(check, input) : undefined;
      if (problem !== undefined) return `this input to "${name}" is outside this agent's authority (${problem})`;
    }
  }
  return undefined;
}

/** A misspelt name in `inputs` would bound nothing, so no call runs while one fits no tool. */
export function refuseUnknownRules({ rings }: Bounds, offered: ReadonlyMap<string, unknown> | undefined): void {
  for (const { unproven } of rings) {
    for (const pattern of unproven) {
      if (!fitsKnownTool(pattern, offered?.keys() ?? [])) {
        throw new BehalfError(
          'UNKNOWN_INPUT_RULE',
          `The scope bounds the input of "${pattern}", and no tool has that name, so no call was run. Correct the name in inputs. If the tool is defined only later, give its name in the scope's actions too.`,
        );
      }
      unproven.delete(pattern);
    }
  }
}

/** Throws if the authority has ended, as far as this process knows. */
export function assertInForce({ accounts }: Bounds): void {
  for (const { revoked, expired } of accounts) {
    if (revoked)
      throw new BehalfError(
        'SCOPE_REVOKED',
        "This agent's authority was revoked, so the model was not called. Give it a new scope.",
      );
    if (expired)
      throw new BehalfError(
        'SCOPE_EXPIRED',
        "This agent's authority has expired, so the model was not called. Renew its scope, or give it a new one.",
      );
  }
}

const callsSpent = (account: Account): string =>
  `this agent's limit of ${account.limits.maxCalls} tool calls is used up`;

/** Why a call is refused now: revocation, expiry, the call limit or a rule. `counted`: it has been charged before. */
export async function refusal(bounds: Bounds, call: ScopedCall, counted: boolean): Promise<string | undefined> {
  for (const account of bounds.accounts) {
    const { maxCalls } = account.limits;
    const balance = account.shared || maxCalls !== undefined ? await account.read() : undefined;
    if (account.revoked) return "this agent's authority was revoked";
    if (account.expired) return "this agent's authority has expired";
    if (!counted && balance && balance.used.calls >= (maxCalls ?? Infinity)) return callsSpent(account);
  }
  return bounds.rings.length > 0 ? ruleRefusal(bounds.rings, call) : undefined;
}

/** Counts one call against every account that limits calls, or against none, and then says why. */
export async function chargeCall({ accounts }: Bounds): Promise<string | undefined> {
  const charged: Account[] = [];
  for (const account of accounts) {
    const { maxCalls } = account.limits;
    if (maxCalls === undefined) continue;
    let spent = false;
    await account.update((balance) => {
      spent = balance.used.calls >= maxCalls;
      return spent ? balance : { ...balance, used: addUse(balance.used, ONE_CALL) };
    });
    if (spent) {
      for (const each of charged) await each.charge(addUse(NO_USE, ONE_CALL, -1));
      return callsSpent(account);
    }
    charged.push(account);
  }
  return undefined;
}
