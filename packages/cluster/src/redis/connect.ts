import { BehalfError } from '@behalf/core';
import { messageOf, type StoreAddress, serviceAddress } from '@behalf/core/spi';
import type { Redis, RedisOptions } from 'ioredis';

const ANSWER_MS = 3_000;

/** For a caller that has PostgreSQL to fall back on: a command fails at once or soon, and is never sent twice. */
const IMPATIENT = { enableOfflineQueue: false, maxRetriesPerRequest: 0, commandTimeout: ANSWER_MS } as const;
/** What BullMQ asks of a worker's connections. */
const PATIENT = { maxRetriesPerRequest: null } as const;

/** One Redis server. Its connections come back by themselves after a loss, and its errors hold no password. */
export class RedisServer {
  readonly #url: string;
  readonly #address: StoreAddress;
  #connections: Redis[] = [];

  /** Throws `STORE_LOCATION_INVALID` for a URL that cannot be a Redis server's. */
  constructor(url: string) {
    this.#address = serviceAddress('Redis', ['redis', 'rediss'], url, 'numbered');
    this.#url = url;
  }

  /** Throws `QUEUE_UNAVAILABLE` unless the server accepts the connection now. */
  async connect(manner: 'impatient' | 'patient'): Promise<Redis> {
    const { Redis } = await import('ioredis');
    const connections = this.#connections;
    const options = {
      lazyConnect: true,
      connectTimeout: ANSWER_MS,
      keepAlive: 10_000,
      disconnectTimeout: 100,
      // BullMQ's copies of a connection share this, and would otherwise outlive a close during an outage.
      retryStrategy: (tries: number) => (connections === this.#connections ? Math.min(tries * 50, 1_000) : null),
      // After a failover, the address leads to the new primary only over a new connection.
      reconnectOnError: ({ message }: Error) => message.startsWith('READONLY'),
      autoResubscribe: false,
      disableClientInfo: true,
      maintNotifications: 'disabled',
      protocol: 2,
      ...(manner === 'patient' ? PATIENT : IMPATIENT),
    } satisfies RedisOptions;
    const redis = new Redis(this.#url, options);
    connections.push(redis);
    // The event has the real cause, and is the only sign that the database number was refused.
    await new Promise((resolve, reject) => redis.on('error', reject).connect().then(resolve, reject)).catch(
      (error: unknown) => Promise.reject(this.unavailable(error)),
    );
    return redis;
  }

  unavailable(error: unknown): BehalfError {
    const { label, password } = this.#address;
    const reason = password ? messageOf(error).replaceAll(password, '***') : messageOf(error);
    return new BehalfError(
      'QUEUE_UNAVAILABLE',
      `The queue, ${label}, is not available (${reason}). Check that it runs, the URL's host, port and password, and that its user may use keys and channels.`,
    );
  }

  close(): void {
    for (const redis of this.#connections) redis.disconnect();
    this.#connections = [];
  }
}
