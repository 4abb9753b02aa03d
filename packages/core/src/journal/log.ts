import { randomUUID } from 'node:crypto';
import { BehalfError } from '../errors/behalf-error.js';
import type { Cancellation } from '../loop/cancellation.js';
import type { AgentEvent, Listener } from '../session/events.js';
import { type Entry, type EntryBody, FORMAT_VERSION, type Room, type Stamp } from './entry.js';
import { fold } from './fold.js';
import { EMPTY_HEAD, type Head, type Journal, type SessionKey, staleWriter } from './journal.js';
import { type Lease, takeLease } from './lease.js';
import { newState, type SessionState, summaryOf } from './state.js';

/** What the loop needs of a session's journal. */
export interface Log {
  readonly state: SessionState;
  /** Whether entries can be recorded. */
  readonly writing: boolean;
  /** Makes `body` an entry and applies it to the state at once. It is stored, and its events announced, by the next `commit`. */
  record(thread: string, body: EntryBody & Room): Entry;
  /** Resolves once all that was recorded is stored. Callers that commit together share one append. */
  commit(): Promise<void>;
  /** Stops the run and stores nothing more, so that the turn stays open for `resume()`. Returns `failure`. */
  fail(failure: BehalfError): BehalfError;
}

const ignore = (): void => {};

/** A session's state, kept in step with its journal, and the one way to append to it. */
export class SessionLog implements Log {
  state: SessionState;
  readonly #journal: Journal;
  readonly #announce: Listener;
  /** The same for every job, so that a lease which could not be released is not waited for. */
  readonly #writer = randomUUID();
  #head: Head = EMPTY_HEAD;
  #last: Entry | undefined;
  #entries: Entry[] = [];
  #events: AgentEvent[] = [];
  #writing: { readonly lease: Lease; readonly cancellation: Cancellation } | undefined;
  #failure: BehalfError | undefined;
  /** Reads and appends take turns. */
  #line: Promise<unknown> = Promise.resolve();
  #nextAppend: Promise<void> | undefined;

  constructor(journal: Journal, key: SessionKey, announce: Listener) {
    this.#journal = journal;
    this.#announce = announce;
    this.state = newState(key);
  }

  /** The number of the last entry that is stored. */
  get committed(): number {
    return this.#head.seq;
  }

  get writing(): boolean {
    return this.#writing !== undefined && !this.#failure;
  }

  /** Reads what other writers have added. */
  refresh(): Promise<void> {
    return this.#inLine(async () => {
      if (!this.#writing) await this.#read();
    });
  }

  /** Becomes the session's writer. If a commit fails or the lease is lost, `cancellation` fires with the reason. */
  async open(cancellation: Cancellation): Promise<void> {
    const { key } = this.state;
    let opened = false;
    const lease = await takeLease(this.#journal, key, cancellation, {
      writer: this.#writer,
      span: () => (opened ? { stored: this.#head.seq, recorded: this.#last?.seq ?? 0 } : { stored: 0, recorded: 0 }),
      onLost: () => this.fail(staleWriter(key)),
    });
    await this.#inLine(async () => {
      this.#writing = { lease, cancellation };
      if (lease.head.seq !== this.#head.seq || lease.head.hash !== this.#head.hash) await this.#read();
      opened = true;
    });
  }

  record(thread: string, body: EntryBody): Entry {
    if (!this.writing) throw this.#failure ?? staleWriter(this.state.key);
    // Every entry passes here, and stamping it in place is much cheaper than a copy.
    const entry = body as EntryBody & { -readonly [Field in keyof Stamp]: Stamp[Field] };
    entry.v = FORMAT_VERSION;
    entry.seq = (this.#last?.seq ?? 0) + 1;
    entry.at = Date.now();
    if (thread) entry.thread = thread;
    fold(this.state, entry, this.#events);
    this.#entries.push(entry);
    this.#last = entry;
    return entry;
  }

  commit(): Promise<void> {
    this.#nextAppend ??= this.#inLine(() => this.#append(false));
    return this.#nextAppend;
  }

  /** Commits what is left and gives up the lease. After a failure, the state is read afresh on next use. */
  async close(): Promise<void> {
    const lease = this.#writing?.lease;
    if (!lease) return;
    await lease.stop();
    await this.#inLine(async () => {
      let released = false;
      try {
        const anyLeft = this.#entries.length > 0;
        await this.#append(true);
        released = anyLeft;
      } finally {
        // A lease that cannot be released runs out.
        if (!released) await this.#journal.release(this.state.key, this.#writer).catch(ignore);
        if (this.#failure) this.forget();
        this.#writing = undefined;
      }
    });
  }

  /** Drops the state from memory. */
  forget(): void {
    this.state = newState(this.state.key);
    this.#head = EMPTY_HEAD;
    this.#last = this.#failure = undefined;
    this.#entries = [];
    this.#events = [];
  }

  #inLine(work: () => Promise<void>): Promise<void> {
    const done = this.#line.then(work);
    this.#line = done.catch(ignore);
    return done;
  }

  async #read(): Promise<void> {
    const last = this.#last;
    // Reading one entry twice shows whether the session was deleted and begun again.
    const { entries, head } = await this.#journal.read(this.state.key, last ? last.seq - 1 : 0);
    // The state was dropped meanwhile, so these entries have nothing to follow.
    if (this.#last !== last) return this.#read();
    if (last && entries[0]?.at !== last.at) {
      this.forget();
      return this.#read();
    }
    try {
      for (const entry of last ? entries.slice(1) : entries) fold(this.state, entry);
    } catch (error) {
      this.forget();
      throw error;
    }
    this.#last = entries.at(-1);
    this.#head = head;
  }

  async #append(release: boolean): Promise<void> {
    this.#nextAppend = undefined;
    if (this.#failure) throw this.#failure;
    if (!this.#writing || !this.#last || this.#entries.length === 0) return;
    const entries = this.#entries;
    const events = this.#events;
    this.#entries = [];
    this.#events = [];
    const { lease } = this.#writing;
    const summary = summaryOf(this.state, this.#last.at);
    try {
      const append = { writer: this.#writer, head: this.#head, entries, summary, release };
      this.#head = await this.#journal.append(this.state.key, append);
      for (const event of events) this.#announce(event);
      // The answer may have been read long after the commit, and no tool may start on a lease that is gone.
      const confirming = !release && lease.confirm();
      if (confirming) await confirming;
    } catch (cause) {
      throw this.fail(BehalfError.from(cause, 'STORE_FAILED'));
    }
    if (this.#failure) throw this.#failure;
  }

  fail(failure: BehalfError): BehalfError {
    this.#failure ??= failure;
    this.#writing?.cancellation.cancel(failure);
    return failure;
  }
}
