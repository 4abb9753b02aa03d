import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { BehalfError } from '../errors/behalf-error.js';
import type { Pricing } from '../model/catalog.js';
import { type Account, addUse, type Balance, type Hold, NO_USE, type Use } from './account.js';

/** The smallest output limit that every provider accepts. */
const LEAST_OUTPUT = 16;
/** How long a hold from another process is waited for. After that its owner may be dead, and it just counts. */
const FOREIGN_HOLD_WAIT_MS = 10_000;
/** A hold this old will never be settled, so it is written off as used. */
const DEAD_HOLD_MS = 24 * 3_600_000;
const POLL_MS = 20;

/** The worst case of a model call. */
interface Demand {
  readonly inputTokens: number;
  readonly outputTokens: number;
  readonly pricing: Pricing | undefined;
}

export interface Reservation {
  /** The output that the call may ask for. */
  readonly outputTokens: number;
  /** The limit that cut the output below the demand, if one did. */
  readonly cappedBy: BehalfError | undefined;
  /** Replaces the hold with what the call really used. */
  settle(use: Use): Promise<void>;
}

/** The holds of calls that this process has under way, which are certain to settle. */
const underWay = new Set<string>();

function worstCost({ inputTokens, pricing }: Demand, outputTokens: number): number {
  if (!pricing) return 0;
  const usage = { inputTokens, outputTokens };
  return Math.max(pricing(usage), pricing({ ...usage, cacheWriteTokens: inputTokens }));
}

/** The output that fits beside `taken`, by tokens and by money. */
function room({ limits }: Account, taken: Use, demand: Demand): { byTokens: number; byMoney: number } {
  const forInput = worstCost(demand, 0);
  const perToken = (worstCost(demand, demand.outputTokens) - forInput) / demand.outputTokens;
  const money = (limits.spendCeilingUSD ?? Infinity) - taken.usd - forInput;
  return {
    byTokens: (limits.maxTokens ?? Infinity) - taken.tokens - demand.inputTokens,
    byMoney: money < 0 ? -1 : perToken > 0 ? Math.floor(money / perToken) : Infinity,
  };
}

function limitError({ limits }: Account, byMoney: boolean): BehalfError {
  const limit = byMoney ? `spend ceiling of $${limits.spendCeilingUSD}` : `limit of ${limits.maxTokens} tokens`;
  return new BehalfError(
    byMoney ? 'SPEND_LIMIT' : 'TOKEN_LIMIT',
    `The scope's ${limit} leaves too little for the model to finish. Raise ${byMoney ? 'spendCeilingUSD' : 'maxTokens'}, or use a new scope.`,
  );
}

/** `wait`: calls under way may leave more. Otherwise the output on offer, which is 0 when the account is spent. */
type Offer = 'wait' | { readonly outputTokens: number; readonly cappedBy?: BehalfError };

function offer(account: Account, { used, holds }: Balance, demand: Demand): Offer {
  const taken = holds.reduce<Use>((sum, hold) => addUse(sum, hold), used);
  const { byTokens, byMoney } = room(account, taken, demand);
  const fits = Math.min(byTokens, byMoney);
  if (fits >= demand.outputTokens) return { outputTokens: demand.outputTokens };
  if (holds.some(({ id, at }) => underWay.has(id) || Date.now() - at < FOREIGN_HOLD_WAIT_MS)) return 'wait';
  return { outputTokens: fits < LEAST_OUTPUT ? 0 : fits, cappedBy: limitError(account, byMoney < byTokens) };
}

async function hold(account: Account, id: string, demand: Demand): Promise<Offer> {
  let made: Offer = 'wait';
  await account.update((balance) => {
    made = offer(account, balance, demand);
    if (made === 'wait' || made.outputTokens === 0) return balance;
    const tokens = demand.inputTokens + made.outputTokens;
    const held: Hold = { id, at: Date.now(), calls: 0, tokens, usd: worstCost(demand, made.outputTokens) };
    const dead = balance.holds.filter(({ at }) => held.at - at > DEAD_HOLD_MS);
    const used = dead.reduce<Use>((sum, each) => addUse(sum, each), balance.used);
    return { ...balance, used, holds: [...balance.holds.filter((each) => !dead.includes(each)), held] };
  });
  return made;
}

/**
 * Sets aside the worst case of a model call in every account, lowering its output to what is left. While other
 * calls hold what it needs, it waits for them. Throws `TOKEN_LIMIT` or `SPEND_LIMIT` when too little remains.
 */
export async function reserve(accounts: readonly Account[], demand: Demand, signal: AbortSignal): Promise<Reservation> {
  for (;;) {
    const id = randomUUID();
    const holding: Account[] = [];
    const settle = async (use: Use): Promise<void> => {
      const change = (balance: Balance): Balance => ({
        ...balance,
        used: addUse(balance.used, use),
        holds: balance.holds.filter((each) => each.id !== id),
      });
      await Promise.all(holding.map((account) => account.update(change))).finally(() => underWay.delete(id));
    };
    let { outputTokens } = demand;
    let cappedBy: BehalfError | undefined;
    underWay.add(id);
    try {
      for (const account of accounts) {
        const made = await hold(account, id, { ...demand, outputTokens });
        if (made === 'wait') break;
        if (made.outputTokens === 0) throw made.cappedBy;
        holding.push(account);
        outputTokens = made.outputTokens;
        cappedBy = made.cappedBy ?? cappedBy;
      }
      signal.throwIfAborted();
    } catch (error) {
      await settle(NO_USE);
      throw error;
    }
    if (holding.length === accounts.length) return { outputTokens, cappedBy, settle };
    await settle(NO_USE);
    await sleep(POLL_MS * (1 + Math.random()), undefined, { signal });
  }
}
