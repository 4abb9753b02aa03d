import { type Entry, eventReader, type Journal, type SessionKey } from '@behalf/core/spi';
import { LRUCache } from 'lru-cache';
import type { SessionEvent } from '../protocol/events.js';
import { journalKeyOf, nameOf, type SessionRef } from './session-ref.js';

/** One session's events, as far as its journal has been read. */
class History {
  readonly #journal: Journal;
  readonly #key: SessionKey;
  #follow: ReturnType<typeof eventReader> | undefined;
  #events: SessionEvent[] = [];
  #last: Entry | undefined;
  /** Reads take turns. */
  #line: Promise<unknown> = Promise.resolve();

  constructor(journal: Journal, key: SessionKey) {
    this.#journal = journal;
    this.#key = key;
  }

  read(): Promise<SessionEvent[]> {
    const events = this.#line.then(() => this.#catchUp());
    this.#line = events.then(undefined, () => this.#forget());
    return events;
  }

  async #catchUp(): Promise<SessionEvent[]> {
    const last = this.#last;
    // Reading one entry twice shows whether the session was deleted and begun again.
    const { entries } = await this.#journal.read(this.#key, last ? last.seq - 1 : 0);
    if (last && entries[0]?.at !== last.at) {
      this.#forget();
      return this.#catchUp();
    }
    this.#follow ??= eventReader(this.#key);
    this.#events = this.#events.concat(this.#follow(last ? entries.slice(1) : entries));
    this.#last = entries.at(-1);
    return this.#events;
  }

  #forget(): void {
    this.#follow = this.#last = undefined;
    this.#events = [];
  }
}

const MOST_EVENTS = 100_000;

/** The events of sessions. Of those that were read lately, only what has been added since is read again. */
export class Histories {
  readonly #journal: Journal;
  readonly #recent = new LRUCache<string, History>({
    max: 128,
    maxSize: MOST_EVENTS,
    ttl: 30 * 60_000,
    ttlAutopurge: true,
  });

  constructor(journal: Journal) {
    this.#journal = journal;
  }

  /** All that was committed before the call, and perhaps more. */
  async eventsOf(ref: SessionRef): Promise<readonly SessionEvent[]> {
    const name = nameOf(ref);
    const history = this.#recent.get(name) ?? new History(this.#journal, journalKeyOf(ref));
    this.#recent.set(name, history, { size: 1 });
    const events = await history.read();
    // The size of what it holds already can only be changed by putting it in again.
    if (this.#recent.delete(name)) this.#recent.set(name, history, { size: Math.min(events.length + 1, MOST_EVENTS) });
    return events;
  }

  forget(ref: SessionRef): void {
    this.#recent.delete(nameOf(ref));
  }
}
