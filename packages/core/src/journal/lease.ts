import { setTimeout as sleep } from 'node:timers/promises';
import type { Cancellation } from '../loop/cancellation.js';
import type { Head, Journal, SessionKey } from './journal.js';

const TTL_MS = 4_000;
const HEARTBEAT_MS = 1_000;
const LONGEST_POLL_MS = 200;

/** What a lease needs to know of its holder. */
interface Holder {
  readonly writer: string;
  /** The last entry that the holder knows to be stored, and the last that it has recorded. */
  span(): { readonly stored: number; readonly recorded: number };
  /** Another writer has taken over, or the session was deleted. */
  onLost(): void;
}

/** The right to write one session, kept alive while the session advances. */
export interface Lease {
  /** The session's head when the lease was taken. */
  readonly head: Head;
  /** Renews a lease that may have run out, as when the process was frozen. Rejects if the store cannot say. */
  confirm(): Promise<void> | undefined;
  /** Stops the heartbeat. It resolves once no renewal is under way that could retake a released lease. */
  stop(): Promise<void> | undefined;
}

const nothing = (): undefined => undefined;

/** Waits for the session's lease. */
export async function takeLease(
  journal: Journal,
  key: SessionKey,
  cancellation: Cancellation,
  holder: Holder,
): Promise<Lease> {
  const { writer } = holder;
  // A journal in memory dies with its writers, so its leases need not run out.
  const ttl = journal.persistent ? TTL_MS : Number.MAX_SAFE_INTEGER;
  let claimedAt = Date.now();
  let head = await journal.claim(key, writer, ttl);
  for (let wait = 5; !head; wait = Math.min(wait * 2, LONGEST_POLL_MS)) {
    await cancellation.race(sleep(wait));
    claimedAt = Date.now();
    head = await journal.claim(key, writer, ttl);
  }
  if (!journal.persistent) return { head, confirm: nothing, stop: nothing };

  const first = head.seq;
  /** `appending`: an append may be under way, so the head can be past what is known to be stored. */
  const renew = async (appending: boolean): Promise<void> => {
    const sentAt = Date.now();
    const stored = Math.max(holder.span().stored, first);
    const held = await journal.claim(key, writer, ttl);
    // A claim also succeeds after another writer has come and gone, but then the head is not ours.
    if (!held || held.seq < stored || held.seq > (appending ? Math.max(holder.span().recorded, first) : stored))
      holder.onLost();
    else if (held.seq === stored || Date.now() - claimedAt < TTL_MS) claimedAt = sentAt;
  };
  let renewal: Promise<void> | undefined;
  const timer = setInterval(() => {
    // A heartbeat that fails is not a loss: the next append says whether anyone took over.
    renewal ??= renew(true)
      .catch(nothing)
      .finally(() => {
        renewal = undefined;
      });
  }, HEARTBEAT_MS).unref();
  return {
    head,
    confirm: () => (Date.now() - claimedAt < TTL_MS - HEARTBEAT_MS ? undefined : renew(false)),
    stop() {
      clearInterval(timer);
      return renewal;
    },
  };
}
