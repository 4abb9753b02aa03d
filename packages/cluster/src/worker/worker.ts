import { setMaxListeners } from 'node:events';
import { BehalfError } from '@behalf/core';
import type { AgentServerBuilder, Executor } from '@behalf/server';
import { Cluster } from '../cluster.js';
import { host } from '../members/guest.js';
import { Offers } from '../members/offers.js';
import { RedisServer } from '../redis/connect.js';
import { Advancer } from './advance.js';
import { type Consumers, consume } from './consumers.js';
import { type Probes, serveProbes } from './probes.js';
import { askForSweeps, doChore } from './sweep.js';

const DEFAULT_CONCURRENCY = 500;
const TICK_MS = 1_000;

export interface WorkerOptions {
  /** `redis://user:password@host:port/database`, the same as the servers'. */
  readonly queue: string;
  /** How many sessions it advances at once, and how many team members it takes besides. Default 500. */
  readonly concurrency?: number;
  /** Serves `/health/live`, `/health/ready` and `/metrics`, with no token. 0 picks a free port. By default there is no listener. */
  readonly port?: number;
  /** Default 127.0.0.1. */
  readonly host?: string;
}

/** A process's part in running a cluster's turns. */
export interface ClusterWorker {
  /** The port of its health checks, if it serves them. */
  readonly port: number | undefined;
  /** Throws unless it takes work and both services answer. */
  ready(): Promise<void>;
  /** Takes no more work, lets steps finish within the builder's `drainTimeout`, and leaves their turns to other workers. */
  stop(): Promise<void>;
}

class Worker implements ClusterWorker {
  readonly advancer: Advancer;
  readonly offers: Offers;
  readonly #cluster: Cluster;
  readonly #executor: Executor;
  readonly #draining = new AbortController();
  readonly #stopped = new AbortController();
  #probes: Probes | undefined;
  #consumers: Consumers | undefined;
  #unsubscribe: (() => void) | undefined;
  #timer: NodeJS.Timeout | undefined;
  #stopping: Promise<void> | undefined;

  constructor(cluster: Cluster, executor: Executor) {
    this.#cluster = cluster;
    this.#executor = executor;
    this.advancer = new Advancer(cluster, executor);
    this.offers = new Offers(cluster);
    setMaxListeners(0, this.#stopped.signal);
  }

  get port(): number | undefined {
    return this.#probes?.port;
  }

  async start({ concurrency = DEFAULT_CONCURRENCY, port, host: address = '127.0.0.1' }: WorkerOptions): Promise<void> {
    const cluster = this.#cluster;
    const executor = this.#executor;
    const advancer = this.advancer;
    const shutdown = { draining: this.#draining.signal, stopped: this.#stopped.signal };
    if (port !== undefined)
      this.#probes = await serveProbes(port, address, { ready: () => this.ready(), metrics: () => executor.metrics() });
    this.#unsubscribe = await cluster.workers.subscribe((message) =>
      message.type === 'resync' ? advancer.lookForCancels() : advancer.heed(message),
    );
    this.#consumers = await consume(cluster, concurrency, executor.log, {
      sessions: (session, stalled) => advancer.advance(session, stalled),
      members: (offer) => this.offers.takeOwn(offer.id) ?? host(cluster, executor, offer, shutdown),
      chores: (chore) => doChore(cluster, executor, chore),
    });
    this.#timer = setInterval(() => this.#tick(), TICK_MS);
    this.#tick();
  }

  async ready(): Promise<void> {
    if (this.#stopping) throw new BehalfError('SERVER_STOPPING', 'The worker is stopping, and takes no more work.');
    await this.#cluster.ready();
  }

  stop(): Promise<void> {
    this.#stopping ??= this.#drain();
    return this.#stopping;
  }

  #tick(): void {
    if (!this.#cluster.bus.connected) this.advancer.lookForCancels();
    else if (!this.#stopping) askForSweeps(this.#cluster).catch(() => {});
  }

  async #drain(): Promise<void> {
    this.#consumers?.pause();
    this.advancer.stop();
    this.#draining.abort();
    await this.#executor.stop();
    this.#stopped.abort();
    clearInterval(this.#timer);
    this.#unsubscribe?.();
    await this.#consumers?.close();
    await this.#cluster.leave();
    this.#probes?.close();
  }
}

/**
 * Runs the turns that a cluster's servers accept. `builder` describes the same agents, store and workspace as theirs.
 * It rejects unless both services answer. Signals are the caller's to handle: call `stop()` on SIGTERM.
 */
export async function startWorker(builder: AgentServerBuilder, options: WorkerOptions): Promise<ClusterWorker> {
  const { queue, concurrency = DEFAULT_CONCURRENCY } = options;
  if (!Number.isSafeInteger(concurrency) || concurrency < 1)
    throw new BehalfError('INVALID_CONFIG', `A worker's concurrency is a whole number from 1, not ${concurrency}.`);
  const server = new RedisServer(queue);
  let worker: Worker | undefined;
  const executor = await builder.openExecutor((session, notice) => worker?.advancer.publish(session, notice), {
    placer: (posting, home) => worker?.offers.place(posting, home) ?? home.here(),
  });
  try {
    worker = new Worker(await Cluster.join(server, executor.journal, executor.log), executor);
    await worker.start(options);
    return worker;
  } catch (error) {
    await (worker ?? executor).stop();
    throw error;
  }
}
