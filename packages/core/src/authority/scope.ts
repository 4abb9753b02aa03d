import { randomUUID } from 'node:crypto';
import { BehalfError } from '../errors/behalf-error.js';
import type { Journal } from '../journal/journal.js';
import { type SessionUse, UNUSED } from '../journal/state.js';
import { type Duration, toMillis } from '../time/duration.js';
import { checkerOf, isSchema, type Schema } from '../tools/schema.js';
import { Account, addUse, type Limits, type Use } from './account.js';
import { type Authority, type Bounds, intersect, type Ring } from './authority.js';

/** What may be done. A field that is left out sets no bound, and an empty list allows nothing. */
export interface Permissions extends Limits {
  /** Tool names. `*` stands for any characters. */
  readonly actions?: readonly string[];
  /** Patterns for what calls act on. A tool that names no target is bounded by `actions` alone. */
  readonly targets?: readonly string[];
  /** By tool name or pattern: a schema that the validated input must also pass. */
  readonly inputs?: Readonly<Record<string, Schema>>;
  readonly validFor?: Duration;
}

export interface ScopeRules extends Permissions {
  /** Keeps use and revocation in the agent's store, where every process and every scope of this id shares them. */
  readonly id?: string;
  /** What children may do. Each field that is left out is as above, and the limits above bind children too. */
  readonly delegable?: Permissions;
}

const LIMITS = ['maxCalls', 'maxTokens', 'spendCeilingUSD'] as const;
const LISTS = ['actions', 'targets'] as const;
const PERMISSIONS: readonly string[] = [...LISTS, ...LIMITS, 'inputs', 'validFor'];

const invalid = (faults: readonly string[]): BehalfError =>
  new BehalfError('INVALID_SCOPE', `The authority scope is not valid: ${faults.join('; ')}.`);

/** A misspelt or ill-typed bound would be no bound at all, so it is refused. */
function checkRules(rules: Permissions, known: readonly string[]): void {
  const isList = (value: unknown): boolean => Array.isArray(value) && value.every((each) => typeof each === 'string');
  const isAmount = (value: unknown): boolean => typeof value === 'number' && value >= 0;
  if (typeof rules !== 'object' || rules === null) throw invalid(['its rules must be an object']);
  const faults = [
    ...Object.keys(rules).flatMap((key) => (known.includes(key) ? [] : `"${key}" is not one of ${known.join(', ')}`)),
    ...LISTS.flatMap((key) =>
      rules[key] === undefined || isList(rules[key]) ? [] : `${key} must be a list of strings`,
    ),
    ...LIMITS.flatMap((key) =>
      rules[key] === undefined || isAmount(rules[key]) ? [] : `${key} must be a number from 0`,
    ),
    ...Object.entries(rules.inputs ?? {}).flatMap(([name, schema]) =>
      isSchema(schema) ? [] : `inputs.${name} must be a schema of the whole input, such as z.object({ ... })`,
    ),
  ];
  if (faults.length > 0) throw invalid(faults);
}

/** `false` or `[]` reads as "nothing", and as rules with no field it would pass on everything. */
function checkDelegable(delegable: Permissions): void {
  if (typeof delegable !== 'object' || delegable === null || Array.isArray(delegable))
    throw invalid(['delegable must be an object of rules, such as { actions: [] } to allow children no tool']);
  checkRules(delegable, PERMISSIONS);
}

/** `spelt` are the names that the scope's `actions` give in full, which vouches for their spelling in `inputs`. */
function ringsOf({ actions, targets, inputs = {} }: Permissions, spelt: readonly string[]): Ring[] {
  const checks = Object.entries(inputs).map(([pattern, schema]) => [pattern, checkerOf(schema)] as const);
  if (!actions && !targets && checks.length === 0) return [];
  const unproven = new Set(Object.keys(inputs).filter((pattern) => !spelt.includes(pattern)));
  return [{ actions: actions?.slice(), targets: targets?.slice(), inputs: checks, unproven }];
}

const actionsOf = ({ actions = [], delegable }: ScopeRules): string[] => [...actions, ...(delegable?.actions ?? [])];

const expiryOf = (validFor: Duration | undefined): number | undefined =>
  validFor === undefined ? undefined : Date.now() + toMillis(validFor);

function accountOf(id: string | undefined, { maxCalls, maxTokens, spendCeilingUSD, validFor }: Permissions): Account {
  return new Account(id, { maxCalls, maxTokens, spendCeilingUSD }, expiryOf(validFor));
}

function delegableOf(rules: ScopeRules, own: Bounds): Bounds {
  const { delegable, id } = rules;
  if (!delegable) return own;
  const rings = ringsOf(
    {
      actions: delegable.actions ?? rules.actions,
      targets: delegable.targets ?? rules.targets,
      inputs: { ...rules.inputs, ...delegable.inputs },
    },
    actionsOf(rules),
  );
  return { rings, accounts: [...own.accounts, accountOf(id && `${id}/delegated`, delegable)] };
}

/** A scope and all that are narrowed from it. `adopted` holds, by source, the earlier use that they have taken on. */
interface Family {
  readonly mark: string;
  readonly adopted: Map<string, SessionUse>;
}

/** What an agent may do, for how long and at what cost. Agents that are built on one scope share its limits. */
export class AuthorityScope {
  readonly id: string | undefined;
  /** The rules and accounts that the gate checks. */
  readonly authority: Authority;
  /** The accounts with limits that no ledger keeps. */
  readonly unstored: readonly Account[];
  /** When the object was made, by `performance.now()`. */
  readonly madeAt: number = performance.now();
  readonly #account: Account;
  readonly #family: Family;

  private constructor(rules: ScopeRules, within?: AuthorityScope) {
    checkRules(rules, [...PERMISSIONS, 'id', 'delegable']);
    if (rules.delegable !== undefined) checkDelegable(rules.delegable);
    this.id = rules.id;
    this.#account = accountOf(rules.id, rules);
    const own: Bounds = { rings: ringsOf(rules, actionsOf(rules)), accounts: [this.#account] };
    const delegable = delegableOf(rules, own);
    this.authority = within
      ? { own: intersect(within.authority.own, own), delegable: intersect(within.authority.delegable, delegable) }
      : { own, delegable };
    this.#family = within ? within.#family : { mark: randomUUID(), adopted: new Map() };
    this.unstored = this.authority.delegable.accounts.filter(({ id, limited }) => id === undefined && limited);
  }

  static of(rules: ScopeRules): AuthorityScope {
    return new AuthorityScope(rules);
  }

  /** Any action at any cost, for a time or for ever. The gate's policy still applies. */
  static unrestricted(validFor?: Duration): AuthorityScope {
    return new AuthorityScope({ validFor });
  }

  /** Stands in journals for this object and those narrowed with it. */
  get mark(): string {
    return this.#family.mark;
  }

  /** When it runs out, in milliseconds since the epoch. */
  get expiresAt(): number | undefined {
    const soonest = Math.min(...this.authority.own.accounts.map(({ expiresAt }) => expiresAt ?? Infinity));
    return soonest === Infinity ? undefined : soonest;
  }

  /** A scope that allows only what both this one and `rules` do. Its use counts here too, and it is revoked with this one. */
  narrow(rules: ScopeRules): AuthorityScope {
    return new AuthorityScope(rules, this);
  }

  /** Moves this scope's own expiry to `validFor` from now. It undoes no revocation and restores no budget. */
  renew(validFor: Duration): this {
    this.#account.expiresAt = expiryOf(validFor);
    return this;
  }

  /** Refuses every later call, to a tool or a model, for good. A scope with an id stays revoked in every process that shares its store. */
  revoke(): Promise<void> {
    return this.#account.revoke();
  }

  /** What has been counted against this scope's limits. Only what it limits is counted. */
  async used(): Promise<Use> {
    return (await this.#account.read()).used;
  }

  /** Keeps the accounts that have an id in this store. Building an agent does it. */
  keepIn({ journal }: { readonly journal: Journal }): this {
    for (const account of this.authority.delegable.accounts) account.bind(journal);
    return this;
  }

  /** Charges to `accounts` the part of what `source` used under earlier scope objects that they have yet to take on. */
  async adopt(source: string, used: SessionUse, accounts: readonly Account[]): Promise<void> {
    const { adopted } = this.#family;
    const before = adopted.get(source) ?? UNUSED;
    adopted.set(source, used);
    for (const account of accounts) {
      const part = this.#partFor(account);
      await account.charge(addUse(used[part], before[part], -1));
    }
  }

  /** `narrow` again for a child that began at `since` and goes on after a pause, which refills and extends nothing. */
  async narrowAgain(rules: ScopeRules, since: number, used: SessionUse): Promise<AuthorityScope> {
    const scope = this.narrow(rules);
    for (const account of scope.authority.delegable.accounts) {
      if (this.authority.delegable.accounts.includes(account)) continue;
      if (account.expiresAt !== undefined) account.expiresAt -= Date.now() - since;
      await account.charge(used[scope.#partFor(account)]);
    }
    return scope;
  }

  #partFor(account: Account): keyof SessionUse {
    return this.authority.own.accounts.includes(account) ? 'all' : 'children';
  }
}
