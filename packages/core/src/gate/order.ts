/** Resolves, once some calls are out of the way, to whether one of them still waits for approval. */
type Cleared = Promise<boolean>;

/**
 * A rated call's place among those of its step. Neighbouring reads, which are of low risk, run together; every other
 * pair keeps the model's order. A call that waits for approval holds up those that wait for it.
 */
export class Place {
  /** The calls ahead, and those of them that are not reads. */
  readonly callsAhead: Cleared | undefined;
  readonly writesAhead: Cleared | undefined;
  /** The same for the next call. */
  readonly calls: Cleared;
  readonly writes: Cleared;
  #leaveCalls: (waiting: boolean | Cleared) => void = () => {};
  #leaveWrites: (waiting: boolean | Cleared) => void = () => {};

  constructor(ahead: Place | undefined) {
    this.callsAhead = ahead?.calls;
    this.writesAhead = ahead?.writes;
    this.calls = new Promise((resolve) => {
      this.#leaveCalls = resolve;
    });
    this.writes = new Promise((resolve) => {
      this.#leaveWrites = resolve;
    });
  }

  /** The call has turned out to be a read, so the reads behind it need not wait for it. */
  read(): void {
    this.#leaveWrites(this.writesAhead ?? false);
  }

  leave(waiting: boolean): void {
    this.#leaveWrites(waiting || (this.writesAhead ?? false));
    this.#leaveCalls(waiting || (this.callsAhead ?? false));
  }
}
