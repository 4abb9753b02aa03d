import { TenantContext } from '../authority/tenant.js';
import { BehalfError } from '../errors/behalf-error.js';
import { type Entry, type EntryBody, FORMAT_VERSION } from '../journal/entry.js';
import { fold } from '../journal/fold.js';
import type { Journal } from '../journal/journal.js';
import type { Log } from '../journal/log.js';
import { newState, openTurn, type SessionState } from '../journal/state.js';
import type { Listener } from '../session/events.js';
import type { AgentLookup } from '../session/openings.js';
import { run } from './advance.js';
import { Cancellation } from './cancellation.js';
import { Frame, type Host } from './frame.js';
import { isMovable, type Posting, type Relayed } from './placement.js';
import { render } from './prepare.js';

/** The way from a member to its session's writer in another process. */
export interface Relay {
  /** Fires when the writer has taken the member back, or is silent. */
  readonly signal: AbortSignal;
  readonly announce: Listener;
  /** Resolves to true once the writer has committed the entries, and only while the member may still act. */
  store(entries: readonly Relayed[]): Promise<boolean>;
}

const takenBack = (): BehalfError =>
  new BehalfError('STALE_WRITER', "This member has gone back to its session's writer, and stops here.");

/** A copy of a session's state whose commits are made by the session's writer. */
class RelayedLog implements Log {
  readonly state: SessionState;
  readonly cancellation = new Cancellation();
  readonly #relay: Relay;
  #seq = 0;
  #unsent: Relayed[] = [];
  #line: Promise<void> = Promise.resolve();

  constructor(state: SessionState, entries: readonly Entry[], relay: Relay) {
    this.state = state;
    this.#relay = relay;
    for (const entry of entries) fold(state, entry);
    this.#seq = entries.length;
  }

  get writing(): boolean {
    return !this.cancellation.reason;
  }

  record(thread: string, body: EntryBody): Entry {
    if (this.cancellation.reason) throw this.cancellation.reason;
    const entry: Entry = { ...body, v: FORMAT_VERSION, seq: ++this.#seq, at: Date.now(), thread };
    fold(this.state, entry);
    this.#unsent.push({ thread, body });
    return entry;
  }

  commit(): Promise<void> {
    this.#line = this.#line.then(async () => {
      const entries = this.#unsent.splice(0);
      if (this.writing && entries.length > 0 && !(await this.#relay.store(entries))) this.fail(takenBack());
      if (this.cancellation.reason) throw this.cancellation.reason;
    });
    return this.#line;
  }

  fail(failure: BehalfError): BehalfError {
    this.cancellation.cancel(failure);
    return failure;
  }
}

/** The member's frame below its root's, unless this process cannot build the member that the journal names. */
async function frameOf(host: Host, id: string, agentFor: AgentLookup, stop: Cancellation): Promise<Frame | undefined> {
  const { root, threads } = host.log.state;
  const thread = threads.get(id);
  const turn = thread && openTurn(thread);
  if (!root.turn || !thread || !turn) return undefined;
  const parent = new Frame(host, await agentFor(root.turn.input.actor.agentId), root, root.turn, stop);
  const { step } = await render(parent);
  const { actor } = turn.input;
  const spawner = root.turn.calls.find(({ key }) => key === turn.input.parent?.owner);
  const member = step.strategy?.member?.(actor.name, spawner?.input);
  if (!member || member.principal.fingerprint !== actor.fingerprint) return undefined;
  const cancellation = new Cancellation();
  cancellation.follow(stop);
  // Its records reach its sink from the writer.
  const frame = new Frame(host, { ...member, name: actor.name }, thread, turn, cancellation, parent);
  return isMovable(frame) ? frame : undefined;
}

/**
 * Advances a member of a session that another process writes, in the one loop and through the one gate. True means
 * that it has ended or paused and all of it is stored. After false, or a rejection, the writer must run the rest.
 */
export async function runGuest(
  journal: Journal,
  { key, thread }: Posting,
  agentFor: AgentLookup,
  relay: Relay,
): Promise<boolean> {
  const log = new RelayedLog(newState(key), (await journal.read(key)).entries, relay);
  const host: Host = {
    log,
    journal,
    startedAt: performance.now(),
    announce: relay.announce,
    parked: new Map(),
    run,
    handingOver: false,
    guest: true,
  };
  const unfollow = log.cancellation.follow(relay.signal);
  try {
    return await TenantContext.run(key.tenant, async () => {
      const frame = await frameOf(host, thread, agentFor, log.cancellation);
      if (!frame || !log.writing) return false;
      await TenantContext.run(frame.turn.input.actor.tenant ?? '', () => run(frame));
      await log.commit();
      return true;
    });
  } catch (error) {
    if (log.writing) throw error;
    return false;
  } finally {
    unfollow();
    for (const activity of host.parked.values()) activity.cancellation.cancel();
  }
}
