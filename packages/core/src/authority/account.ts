import { log, warnOnce } from '../errors/logger.js';
import { type Journal, updateLedger } from '../journal/journal.js';

/** What has been used of a scope. */
export interface Use {
  readonly calls: number;
  readonly tokens: number;
  readonly usd: number;
}

export const NO_USE: Use = { calls: 0, tokens: 0, usd: 0 };
export const ONE_CALL: Use = { calls: 1, tokens: 0, usd: 0 };

export const addUse = (a: Use, b: Use, sign: 1 | -1 = 1): Use => ({
  calls: a.calls + sign * b.calls,
  tokens: a.tokens + sign * b.tokens,
  usd: a.usd + sign * b.usd,
});

/** The most that a model call under way can cost. One that a crash left behind counts for good. */
export interface Hold extends Use {
  readonly id: string;
  readonly at: number;
}

/** An account as the ledger stores it. */
export interface Balance {
  readonly used: Use;
  readonly holds: readonly Hold[];
  readonly revoked: boolean;
}

export interface Limits {
  /** Tool calls that may run. */
  readonly maxCalls?: number;
  /** Tokens of input and output, over all model calls. */
  readonly maxTokens?: number;
  readonly spendCeilingUSD?: number;
}

const OPENING: Balance = { used: NO_USE, holds: [], revoked: false };

const parse = (stored: string | undefined): Balance => (stored === undefined ? OPENING : JSON.parse(stored));

/** The limits, expiry and use of one scope. With an id it lives in a store's ledger, and otherwise in this object. */
export class Account {
  readonly id: string | undefined;
  readonly limits: Limits;
  /** Whether model calls must be reserved for. */
  readonly metered: boolean;
  readonly limited: boolean;
  expiresAt: number | undefined;
  #balance: Balance = OPENING;
  #journal: Journal | undefined;
  #revoked = false;
  #revocationStored = false;
  /** Updates from this process take turns, so that only other processes contend for the ledger. */
  #line: Promise<unknown> = Promise.resolve();

  constructor(id: string | undefined, limits: Limits, expiresAt: number | undefined) {
    this.id = id;
    this.limits = limits;
    this.expiresAt = expiresAt;
    this.metered = limits.maxTokens !== undefined || limits.spendCeilingUSD !== undefined;
    this.limited = this.metered || limits.maxCalls !== undefined;
  }

  /** Whether other processes can change it. */
  get shared(): boolean {
    return this.#journal !== undefined;
  }

  /** Whether this process knows it to be revoked. */
  get revoked(): boolean {
    return this.#revoked;
  }

  get expired(): boolean {
    return this.expiresAt !== undefined && Date.now() >= this.expiresAt;
  }

  /** Gives a named account its home: the first persistent store that it meets, or else the first store. */
  bind(journal: Journal): void {
    if (this.id === undefined || journal.ledger === this.#journal?.ledger) return;
    if (this.#journal?.persistent && journal.persistent) {
      const message = `The scope "${this.id}" is kept in the first persistent store that it was used with, and not in this one. Make a scope object for each store.`;
      warnOnce({ code: 'SCOPE_IN_OTHER_STORE', message });
    }
    if (this.#journal && (this.#journal.persistent || !journal.persistent)) return;
    this.#journal = journal;
    this.#revocationStored = false;
    // If this fails, the next look at the account stores the revocation.
    if (this.#revoked) this.read().catch(() => {});
  }

  async revoke(): Promise<void> {
    this.#revoked = true;
    if (this.id !== undefined && !this.#journal) {
      const message = `The scope "${this.id}" is in no store yet, so other processes do not see that it is revoked. Call scope.keepIn(store).`;
      log('warn', { code: 'REVOCATION_NOT_STORED', message });
    }
    await this.update((balance) => balance);
  }

  async read(): Promise<Balance> {
    if (!this.#journal || (this.#revoked && !this.#revocationStored)) return this.update((balance) => balance);
    return this.#seen(parse(await this.#journal.ledger.get(this.#key)));
  }

  /** Adds to what has been used, whatever the limits. */
  async charge(use: Use): Promise<void> {
    await this.update((balance) => ({ ...balance, used: addUse(balance.used, use) }));
  }

  /** Changes the balance atomically. `change` can be called more than once, and its last answer holds. */
  update(change: (balance: Balance) => Balance): Promise<Balance> {
    const apply = (balance: Balance): Balance => change(this.#revoked ? { ...balance, revoked: true } : balance);
    const ledger = this.#journal?.ledger;
    if (!ledger) {
      this.#balance = apply(this.#balance);
      return Promise.resolve(this.#balance);
    }
    const updated = this.#line.then(async () =>
      this.#seen(parse(await updateLedger(ledger, this.#key, (stored) => JSON.stringify(apply(parse(stored)))))),
    );
    this.#line = updated.catch(() => {});
    return updated;
  }

  get #key(): string {
    return `scope/${this.id}`;
  }

  #seen(balance: Balance): Balance {
    if (balance.revoked) this.#revoked = this.#revocationStored = true;
    return balance;
  }
}
