import type { Redis } from 'ioredis';

const PING_MS = 2_000;
/** Streamed text would otherwise cost Redis a command for each word. */
const GATHER_MS = 50;

/** Stands in for messages that may have been lost. */
interface Resync {
  readonly type: 'resync';
}

export const RESYNC: Resync = { type: 'resync' };

/** A named channel of JSON messages between the nodes of one cluster. */
export interface Channel<Message> {
  /** One that is sent `later` waits a moment for others, but never falls behind one that follows it. */
  publish(message: Message | Resync, when?: 'now' | 'later'): void;
  /** Gives a message to the listeners in this process alone, without Redis. */
  echo(message: Message): void;
  /** Never rejects: while Redis is away the listener is kept, and it gets a `resync` when Redis is back. */
  subscribe(listener: (message: Message | Resync) => void): Promise<() => void>;
}

interface Subscription {
  /** Each is given a batch of messages, as JSON. */
  readonly readers: Set<(batch: string) => void>;
  readonly confirmed: Promise<unknown>;
}

const ignore = (): void => {};

/** Redis pub/sub. It can lose messages, but not silently: whichever end lost its connection says so afterwards. */
export class Bus {
  readonly #prefix: string;
  readonly #out: Redis;
  readonly #in: Redis;
  readonly #subscriptions = new Map<string, Subscription>();
  readonly #unsent = new Map<string, unknown[]>();
  /** The channels on which a batch could not be published. */
  readonly #behind = new Set<string>();
  /** The channels whose batches go in this turn of the event loop. */
  readonly #urgent = new Set<string>();
  readonly #timer: NodeJS.Timeout;
  #gathering: NodeJS.Timeout | undefined;

  constructor(prefix: string, publisher: Redis, subscriber: Redis) {
    this.#prefix = prefix;
    this.#out = publisher.on('ready', () => this.#catchUp());
    this.#in = subscriber
      .on('message', (name: string, batch: string) => this.#deliver(name, batch))
      .on('ready', () => this.#subscribeAgain());
    this.#timer = setInterval(() => {
      this.#catchUp();
      // A connection that only listens would never notice that its peer is gone.
      if (this.connected) subscriber.ping().catch(() => this.#reconnect());
    }, PING_MS).unref();
  }

  get connected(): boolean {
    return this.#in.status === 'ready';
  }

  channel<Message>(topic: string): Channel<Message> {
    const name = `${this.#prefix}:${topic}`;
    return {
      publish: (message, when) => this.#publish(name, message, when),
      echo: (message) => this.#deliver(name, JSON.stringify([message])),
      subscribe: (listener) =>
        this.#subscribe(name, (batch) => {
          for (const message of JSON.parse(batch)) listener(message);
        }),
    };
  }

  /** How many nodes listen on a channel. */
  async audience(topic: string): Promise<number> {
    const [, count] = await this.#out.pubsub('NUMSUB', `${this.#prefix}:${topic}`);
    return Number(count);
  }

  /** Rejects if Redis keeps this user from the cluster's channels, as it does a new user by default. */
  async check(): Promise<void> {
    const name = `${this.#prefix}:check`;
    await Promise.all([this.#in.subscribe(name), this.#in.unsubscribe(name), this.#out.publish(name, '[]')]);
  }

  /** Sends what is left. The connections are their server's to close. */
  async close(): Promise<void> {
    clearInterval(this.#timer);
    await Promise.all(this.#flushAll());
  }

  #publish(name: string, message: unknown, when: 'now' | 'later' = 'now'): void {
    const batch = this.#unsent.get(name);
    if (batch) batch.push(message);
    else this.#unsent.set(name, [message]);
    if (when === 'later') this.#gathering ??= setTimeout(() => this.#flushAll(), GATHER_MS);
    else {
      if (this.#urgent.size === 0) setImmediate(() => this.#flush(this.#urgent));
      this.#urgent.add(name);
    }
  }

  #flushAll(): Promise<unknown>[] {
    clearTimeout(this.#gathering);
    this.#gathering = undefined;
    return this.#flush(this.#unsent.keys());
  }

  #flush(names: Iterable<string>): Promise<unknown>[] {
    const { stream } = this.#out;
    // One write for all the channels is much cheaper for both ends.
    stream.cork();
    const sent = [...names].map((name) => {
      const batch = JSON.stringify(this.#unsent.get(name));
      this.#unsent.delete(name);
      this.#urgent.delete(name);
      return this.#out.publish(name, batch).catch(() => this.#behind.add(name));
    });
    stream.uncork();
    return sent;
  }

  #catchUp(): void {
    if (this.#out.status !== 'ready') return;
    for (const name of this.#behind) this.#publish(name, RESYNC);
    this.#behind.clear();
  }

  async #subscribe(name: string, reader: (batch: string) => void): Promise<() => void> {
    const subscription = this.#subscriptions.get(name) ?? {
      readers: new Set(),
      confirmed: this.#in.subscribe(name).catch(() => this.#reconnect()),
    };
    this.#subscriptions.set(name, subscription);
    const { readers, confirmed } = subscription;
    readers.add(reader);
    await confirmed;
    return () => {
      if (!readers.delete(reader) || readers.size > 0) return;
      this.#subscriptions.delete(name);
      this.#in.unsubscribe(name).catch(ignore);
    };
  }

  #subscribeAgain(): void {
    for (const name of this.#subscriptions.keys()) {
      this.#in.subscribe(name).then(
        () => this.#deliver(name, JSON.stringify([RESYNC])),
        () => this.#reconnect(),
      );
    }
  }

  #reconnect(): void {
    if (this.connected) this.#in.disconnect(true);
  }

  #deliver(name: string, batch: string): void {
    for (const read of this.#subscriptions.get(name)?.readers ?? []) read(batch);
  }
}
