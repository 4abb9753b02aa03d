/**
 * Keeps apart the retries of one process. A crash cuts short every turn in it, so only a try that ran alone tells whose
 * fault it was. Each method is given the end of a try, and resolves when that try may begin.
 */
export class RetryFloor {
  readonly #sharing = new Set<Promise<void>>();
  #alone: Promise<void> | undefined;
  #line: Promise<void> = Promise.resolve();

  /** Waits only for the one that is alone now, and not for those in line. */
  async share(over: Promise<void>): Promise<void> {
    this.#sharing.add(over);
    void over.then(() => this.#sharing.delete(over));
    await this.#alone;
  }

  take(over: Promise<void>): Promise<void> {
    const cleared = this.#line.then(async () => {
      while (this.#sharing.size > 0) await Promise.all(this.#sharing);
      this.#alone = over;
    });
    this.#line = cleared.then(() => over);
    return cleared;
  }
}
