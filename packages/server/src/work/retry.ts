import { type AgentDefinition, BehalfError } from '@behalf/core';
import type { Entry } from '@behalf/core/spi';
import type { Stage } from '../agents/cast.js';
import type { SessionRecord } from '../sessions/directory.js';
import type { SessionRef } from '../sessions/session-ref.js';

const MOST_RETRIES = 3;

/** A crash cuts short every turn of its process. So last tries run one at a time, and only the cause is given up. */
let lastTries: Promise<unknown> = Promise.resolve();

/** The agent with nothing left that could crash. Its turn ends as an error, like any other that fails. */
function givenUp(agent: AgentDefinition): AgentDefinition {
  const error = new BehalfError(
    'TURN_CRASHED',
    `The process that ran this turn died at the same step ${MOST_RETRIES + 1} times, so the turn was given up. Look in its log for a tool or an input that crashes it, then send a new message.`,
  );
  return { ...agent, middleware: [], render: () => Promise.reject(error) };
}

/** One more try at work that was begun before. It is counted in the store until it ends, so a crash leaves it counted. */
export class Retry {
  readonly #stage: Stage;
  readonly #ref: SessionRef;
  #counted: Promise<unknown> | undefined;
  #makeWay: (() => void) | undefined;
  #ended = false;

  constructor(stage: Stage, ref: SessionRef) {
    this.#stage = stage;
    this.#ref = ref;
  }

  /** Gives the agent to go on with. The session's lease must be held, and `entries` be all of its journal. */
  async admit(agent: AgentDefinition, entries: readonly Entry[]): Promise<AgentDefinition> {
    const after = entries.findLast(({ type }) => type === 'reply' || type === 'outcome')?.seq ?? 0;
    const { retries } = await this.#stage.directory.get(this.#ref);
    const count = 1 + (retries?.after === after ? retries.count : 0);
    if (count === MOST_RETRIES && !this.#ended) await this.#takeTurn();
    if (this.#ended) return agent;
    this.#counted = this.#store({ after, count });
    await this.#counted;
    return count > MOST_RETRIES ? givenUp(agent) : agent;
  }

  /** The turn has got past the step at which it stood. */
  progressed(): void {
    this.#makeWay?.();
  }

  /** The process has outlived the try. A count that cannot be taken back lapses with the turn's next step. */
  async end(): Promise<void> {
    this.#ended = true;
    this.#makeWay?.();
    await this.#counted?.then(() => this.#store(undefined)).catch(() => {});
  }

  #takeTurn(): Promise<unknown> {
    const before = lastTries;
    const over = new Promise<void>((resolve) => {
      this.#makeWay = resolve;
    });
    lastTries = before.then(() => over);
    return before;
  }

  #store(retries: SessionRecord['retries']): Promise<unknown> {
    return this.#stage.directory.update(this.#ref, (record) => ({ ...record, retries }));
  }
}
