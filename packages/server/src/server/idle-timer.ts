import { startTimer } from '@behalf/core/spi';

/** Fires once when a server has had no connection for a while and has no work. */
export class IdleTimer {
  readonly #ms: number;
  readonly #isBusy: () => boolean;
  readonly #fire: () => void;
  #timer: NodeJS.Timeout | undefined;
  #connections = 0;
  #running = false;

  constructor(ms: number, isBusy: () => boolean, fire: () => void) {
    this.#ms = ms;
    this.#isBusy = isBusy;
    this.#fire = fire;
  }

  start(): void {
    this.#running = true;
    this.#arm();
  }

  stop(): void {
    this.#running = false;
    clearTimeout(this.#timer);
  }

  /** A socket or an API request begins, which cancels the timer. Returns the function for its end; the last one restarts it. */
  enter(): () => void {
    this.#connections++;
    clearTimeout(this.#timer);
    return () => {
      this.#connections--;
      this.#arm();
    };
  }

  #arm(): void {
    if (!this.#running || this.#connections > 0) return;
    this.#timer = startTimer(this.#ms, () => {
      if (this.#isBusy()) this.#arm();
      else this.#fire();
    });
  }
}
