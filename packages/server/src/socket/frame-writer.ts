import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';

const BATCH_LENGTH = 64 * 1024;

/**
 * Sends the frames of one tick in one write. They wait here as text: in a stream that stayed corked for the tick, the
 * chunks of a thousand sockets would outlive the young generation, and the process would need half as much memory again.
 */
export class FrameWriter {
  readonly #socket: WebSocket;
  readonly #stream: Duplex;
  readonly #texts: string[] = [];
  #length = 0;
  #inTick = false;
  #draining: Promise<void> | undefined;

  constructor(socket: WebSocket, stream: Duplex) {
    this.#socket = socket;
    this.#stream = stream;
  }

  /** What the reader has left from earlier ticks. This tick's does not count, so that one large frame is no backlog. */
  get unread(): number {
    return this.#inTick ? 0 : this.#stream.writableLength;
  }

  write(text: string): void {
    if (!this.#inTick) process.nextTick(this.#endTick);
    this.#inTick = true;
    this.#texts.push(text);
    this.#length += text.length;
    if (this.#length > BATCH_LENGTH) this.flush();
  }

  flush(): void {
    this.#stream.cork();
    for (const text of this.#texts) this.#socket.send(text);
    this.#stream.uncork();
    this.#texts.length = this.#length = 0;
  }

  /** While much is unread: resolves when the reader has caught up or gone. */
  backlog(): Promise<void> | undefined {
    if (!this.#stream.writableNeedDrain) return undefined;
    if (!this.#draining) {
      const done = new AbortController();
      const finish = (): void => {
        this.#draining = undefined;
        done.abort();
      };
      const ends = ['drain', 'close'].map((name) => once(this.#stream, name, { signal: done.signal }));
      this.#draining = Promise.race(ends).then(finish, finish);
    }
    return this.#draining;
  }

  readonly #endTick = (): void => {
    this.#inTick = false;
    this.flush();
  };
}
