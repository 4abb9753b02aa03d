import type { Limits } from '../server/limits.js';

/** A frame of this size counts as two against the rate. */
const BYTES_PER_FRAME = 16_384;
const ATTACHES_AT_ONCE = 32;

export const weightOf = (frame: Buffer): number => 1 + Math.floor(frame.length / BYTES_PER_FRAME);

/** How fast one socket's frames are taken. */
export class Intake {
  readonly #rate: number;
  readonly #burst: number;
  /** The last attach of each lane. */
  readonly #lanes: Promise<void>[] = [];
  /** The weight of the frames that are still being handled. */
  #unhandled = 0;
  #allowance: number;
  #countedAt = performance.now();
  #passes: number;

  constructor({ framesPerSecond, sessions }: Limits) {
    this.#rate = framesPerSecond;
    this.#burst = this.#allowance = 2 * framesPerSecond;
    this.#passes = sessions;
  }

  /** Whether the sender has gone on long after its frames began to be refused. */
  get flooded(): boolean {
    return this.#allowance < -this.#burst;
  }

  /** Counts a frame, and says whether it is within the rate. */
  admit(weight: number): boolean {
    const now = performance.now();
    const earned = ((now - this.#countedAt) / 1000) * this.#rate;
    const allowance = Math.min(this.#burst, this.#allowance + (earned || 0));
    this.#countedAt = now;
    this.#allowance = allowance - weight;
    return allowance >= 1 && this.#unhandled < this.#burst;
  }

  /** Holds a frame's weight against later ones until it has been handled. */
  carry(weight: number, handled: Promise<void>): Promise<void> {
    this.#unhandled += weight;
    return handled.finally(() => {
      this.#unhandled -= weight;
    });
  }

  /**
   * A client that comes back attaches to all its sessions at once. So as many attaches as a user may have sessions are
   * taken off the count, and wait their turn. Past that, this gives nothing and does nothing.
   */
  queueAttach(attach: () => Promise<void>): Promise<void> | undefined {
    if (this.#passes < 1) return undefined;
    this.#passes--;
    this.#allowance++;
    const ahead = this.#lanes.length < ATTACHES_AT_ONCE ? undefined : this.#lanes.shift();
    const done = Promise.resolve(ahead).then(attach);
    this.#lanes.push(done);
    return done;
  }
}
