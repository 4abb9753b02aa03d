import { randomUUID } from 'node:crypto';
import { BehalfError } from '@behalf/core';
import { type Journal, updateLedger } from '@behalf/core/spi';
import { type Command, type Log, type Notice, nameOf, type Reading, type SessionRef } from '@behalf/server';
import type { Redis } from 'ioredis';
import { Inboxes } from './inbox.js';
import { Bus, type Channel } from './redis/bus.js';
import type { RedisServer } from './redis/connect.js';
import { Queues } from './redis/queues.js';

const ID_KEY = 'cluster/id';
const WORKERS = 'workers';

/** For whichever worker runs the session. After a `cancel`, that worker finds the command itself in the inbox. */
export interface Nudge {
  readonly type: 'cancel' | 'recite';
  readonly session: SessionRef;
}

const COUNTERS = {
  takeovers: 'Open turns that a worker took up after a crash, a stall, a drain or an outage.',
  members_moved: "Team members that ran on another worker than their session's.",
} as const;

/** What servers and workers share: the inboxes in the store, and the queues and channels in Redis. */
export class Cluster {
  readonly inboxes: Inboxes;
  readonly queues: Queues;
  readonly bus: Bus;
  readonly workers: Channel<Nudge>;
  /** Begins the name of every key and channel. */
  readonly prefix: string;
  readonly server: RedisServer;
  readonly #journal: Journal;
  readonly #redis: Redis;

  private constructor(parts: Pick<Cluster, 'server' | 'prefix' | 'queues' | 'bus'>, journal: Journal, redis: Redis) {
    ({ server: this.server, prefix: this.prefix, queues: this.queues, bus: this.bus } = parts);
    this.inboxes = new Inboxes(journal.ledger);
    this.workers = this.bus.channel(WORKERS);
    this.#journal = journal;
    this.#redis = redis;
  }

  /** Throws unless both services answer. */
  static async join(server: RedisServer, journal: Journal, log: Log): Promise<Cluster> {
    if (!journal.persistent) {
      throw new BehalfError(
        'INVALID_CONFIG',
        'A cluster needs a store that all its nodes share, and this one is in memory. Call .store(new PostgresStore(url)).',
      );
    }
    try {
      // The store names the cluster, so nodes with different stores never take each other's jobs.
      const id = await updateLedger(journal.ledger, ID_KEY, (known) => known ?? randomUUID().slice(0, 8));
      const redis = await server.connect('impatient');
      // Channels, unlike keys, are common to all of a server's databases.
      const prefix = `behalf-cluster:${id}:${redis.options.db ?? 0}`;
      const bus = new Bus(prefix, redis, await server.connect('impatient'));
      const [queues] = await Promise.all([Queues.open(prefix, redis), bus.check()]).catch(async (error) => {
        await bus.close();
        throw server.unavailable(error);
      });
      let connected = true;
      redis.on('reconnecting', () => {
        if (connected) log('warn', 'queue_lost');
        connected = false;
      });
      redis.on('ready', () => {
        connected = true;
        log('info', 'queue_back');
      });
      return new Cluster({ server, prefix, queues, bus }, journal, redis);
    } catch (error) {
      server.close();
      throw error;
    }
  }

  notices(session: SessionRef): Channel<Notice> {
    return this.bus.channel(`session:${nameOf(session)}`);
  }

  /** Commits a command, and then wakes a worker for it. If the waking fails, a sweep does it. */
  async post(session: SessionRef, command: Command, queuedTurns?: number): Promise<void> {
    await this.inboxes.add(session, command, queuedTurns);
    this.queues.wake(session).catch(() => {});
  }

  /** Throws unless both services answer now. */
  async ready(): Promise<void> {
    const answers = async (): Promise<void> => {
      if (!this.bus.connected) throw new Error('no connection');
      await this.#redis.ping();
    };
    await Promise.all([
      this.#journal.ledger.get(ID_KEY),
      answers().catch((error) => Promise.reject(this.server.unavailable(error))),
    ]);
  }

  count(counter: keyof typeof COUNTERS): void {
    this.#redis.hincrby(`${this.prefix}:counters`, counter, 1).catch(() => {});
  }

  workerCount(): Promise<number> {
    return this.bus.audience(WORKERS);
  }

  /** Figures for the whole cluster, the same on every node. While Redis is away there is only the one that says so. */
  async metrics(): Promise<Reading[]> {
    const up = { name: 'behalf_queue_up', help: 'Whether this node reaches Redis.' };
    try {
      const [{ waiting, active }, workers, counts] = await Promise.all([
        this.queues.depth(),
        this.workerCount(),
        this.#redis.hgetall(`${this.prefix}:counters`),
      ]);
      return [
        { ...up, value: 1 },
        { name: 'behalf_queue_depth', help: 'Sessions that wait for a worker.', value: waiting },
        { name: 'behalf_queue_active', help: 'Sessions that have a worker.', value: active },
        { name: 'behalf_workers', help: 'Workers that are connected.', value: workers },
        ...Object.entries(COUNTERS).map(([name, help]) => ({
          name: `behalf_${name}_total`,
          help,
          value: Number(counts[name] ?? 0),
        })),
      ];
    } catch {
      return [{ ...up, value: 0 }];
    }
  }

  async leave(): Promise<void> {
    await this.bus.close();
    this.server.close();
  }
}
