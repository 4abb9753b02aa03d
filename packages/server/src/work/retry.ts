import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type AgentDefinition, AuthorityScope, BehalfError } from '@behalf/core';
import { isStoreFailure } from '@behalf/core/spi';
import type { Directory, SessionRecord } from '../sessions/directory.js';
import type { SessionRef } from '../sessions/session-ref.js';
import type { RetryFloor } from './retry-floor.js';

const MOST_RETRIES = 3;
/** A process that has run a try for this long is in no loop of crashes, however it then ends. */
const PROBATION_MS = 5 * 60_000;
const OUTAGE_PAUSE_MS = 500;

/** Stands in for an agent with nothing of it that could crash. Its turn ends as an error, like any other that fails. */
export function givenUp(id: string): AgentDefinition {
  const error = new BehalfError(
    'TURN_CRASHED',
    'The process that ran this turn kept dying at the same step, so the turn was given up. Look in its log for a tool or an input that crashes it, then send a new message.',
  );
  return {
    id,
    name: id,
    description: '',
    principal: { id: 'behalf-server' },
    scope: AuthorityScope.of({ actions: [] }),
    maxSteps: Infinity,
    middleware: [],
    render: () => Promise.reject(error),
  };
}

/** One more try at work that was begun before. It is in the store until it ends, so a crash leaves it there. */
export class Retry {
  readonly #id = randomUUID();
  readonly #directory: Directory;
  readonly #floor: RetryFloor;
  readonly #ref: SessionRef;
  readonly #over: Promise<void>;
  #makeWay = (): void => {};
  #alone = false;
  #stored: Promise<unknown> | undefined;
  #probation: NodeJS.Timeout | undefined;
  #ending: Promise<void> | undefined;

  constructor(directory: Directory, floor: RetryFloor, ref: SessionRef) {
    this.#directory = directory;
    this.#floor = floor;
    this.#ref = ref;
    this.#over = new Promise((resolve) => {
      this.#makeWay = resolve;
    });
  }

  /** False means that `step`, which names where the work stands, is to be given up. The session's lease must be held. */
  async admit(step: string): Promise<boolean> {
    const { retries } = await this.#directory.get(this.#ref);
    const crashed = retries?.step === step ? retries.tries : [];
    if (crashed.length >= MOST_RETRIES) return false;
    this.#alone = crashed.length > 0;
    await (this.#alone ? this.#floor.take(this.#over) : this.#floor.share(this.#over));
    if (this.#ending) return true;
    this.#probation = setTimeout(() => void this.end(), PROBATION_MS).unref();
    this.#stored = this.#change(() => ({ step, tries: [...crashed, this.#id] }));
    await this.#stored;
    return true;
  }

  /** The turn has got past its step. A first retry stays on the floor, since its turn may crash at one step after another. */
  progressed(): void {
    if (this.#alone) this.#makeWay();
  }

  /** The process has outlived the try, or is stopping of its own accord. It never rejects. */
  end(): Promise<void> {
    clearTimeout(this.#probation);
    this.#makeWay();
    this.#ending ??= this.#stored ? this.#stored.catch(() => {}).then(() => this.#acquit()) : Promise.resolve();
    return this.#ending;
  }

  /** Forgets this try and those before it. After an outage, another process may have added later ones. */
  async #acquit(): Promise<void> {
    try {
      await this.#change((retries) => {
        const tries = retries?.tries.slice(retries.tries.indexOf(this.#id) + 1) ?? [];
        return retries && tries.length > 0 ? { ...retries, tries } : undefined;
      });
    } catch (error) {
      if (BehalfError.is(error) && isStoreFailure(error) && error.code !== 'STORE_CLOSED')
        void sleep(OUTAGE_PAUSE_MS, undefined, { ref: false }).then(() => this.#acquit());
    }
  }

  #change(change: (retries: SessionRecord['retries']) => SessionRecord['retries']): Promise<unknown> {
    return this.#directory.update(this.#ref, (record) => ({ ...record, retries: change(record.retries) }));
  }
}
