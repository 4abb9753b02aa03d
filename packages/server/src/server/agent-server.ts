import { messageOf } from '@behalf/core/spi';
import { hostnameOf } from '../security/addresses.js';
import { ServerBuilder } from './builder.js';
import { IdleTimer } from './idle-timer.js';
import type { Listener } from './listener.js';
import type { Front } from './services.js';
import { type Settings, settle } from './settings.js';
import { stopOnSignals } from './signals.js';

/** What `AgentServer.builder()` gives. */
export type AgentServerBuilder = ServerBuilder<AgentServer>;

/** What a server holds between a start and a stop. */
interface Life {
  readonly front: Front;
  readonly idle: IdleTimer;
  readonly listener: Listener;
  readonly forgetSignals: (() => void) | undefined;
}

/** Serves agents over HTTP and WebSocket. After `stop()` it can be started again. */
export class AgentServer {
  readonly #settings: Settings;
  #life: Life | undefined;
  /** Starts and stops take turns. */
  #line: Promise<unknown> = Promise.resolve();
  #port: number;
  #whenStopped: (() => void)[] = [];

  private constructor(settings: Settings) {
    this.#settings = settings;
    this.#port = settings.port;
  }

  static builder(): AgentServerBuilder {
    return new ServerBuilder((options) => new AgentServer(settle(options)));
  }

  /** Once started, the port that was bound. */
  get port(): number {
    return this.#port;
  }

  /** The address at which this machine reaches it, with no slash at the end. */
  get url(): string {
    const hostname = hostnameOf(this.#settings.host);
    return `http://${hostname === '0.0.0.0' || hostname === '[::]' ? 'localhost' : hostname}:${this.#port}`;
  }

  /** The bearer token, given or generated. There is none if it was turned off or `authenticate` replaces it. */
  get token(): string | undefined {
    return this.#settings.token;
  }

  get running(): boolean {
    return this.#life !== undefined;
  }

  /** Resolves when the server has stopped, whether by `stop()`, a signal or idleness. */
  get stopped(): Promise<void> {
    return this.#line.then(() => this.#life && new Promise((resolve) => this.#whenStopped.push(resolve)));
  }

  /** Resolves once the listener is up. Turns that an earlier process left open then go on by themselves. */
  start(): Promise<void> {
    return this.#inLine(async () => {
      this.#life ??= await this.#open();
    });
  }

  /** Ends the idle timer, then waiting approvals and running work, then the listener. A persistent store keeps its approvals. */
  stop(): Promise<void> {
    return this.#inLine(async () => {
      if (!this.#life) return;
      const { front, idle, listener, forgetSignals } = this.#life;
      idle.stop();
      forgetSignals?.();
      try {
        await wind(front).finally(() => listener.close());
      } finally {
        this.#life = undefined;
        this.#settings.log('info', 'stopped');
        for (const resolve of this.#whenStopped.splice(0)) resolve();
      }
    });
  }

  #inLine(work: () => Promise<void>): Promise<void> {
    const done = this.#line.then(work);
    this.#line = done.catch(() => {});
    return done;
  }

  async #open(): Promise<Life> {
    // A program that only builds agents or runs hooks does not pay for these.
    const [{ LocalDispatcher }, { openServices }, { listen }] = await Promise.all([
      import('../work/local-dispatcher.js'),
      import('./services.js'),
      import('./listener.js'),
    ]);
    const settings = this.#settings;
    const { dispatcher = new LocalDispatcher(), log, limits } = settings;
    const services = await openServices(settings, (session, notice) => dispatcher.publish(session, notice));
    const { executor } = services;
    // Nothing is taken until the dispatcher has started, and that resumes turns, so it waits until the port is ours.
    const front: Front = { ...services, dispatcher, stopping: true };
    const idle = new IdleTimer(
      settings.idleMs,
      () => executor.running > 0,
      () => void this.#onIdle(),
    );
    const listener = await listen(front, idle).catch(async (error) => {
      await executor.stop();
      throw error;
    });
    try {
      await dispatcher.start({ executor, log, queuedTurns: limits.queuedTurns });
    } catch (error) {
      await Promise.allSettled([wind(front), listener.close()]);
      throw error;
    }
    front.stopping = false;
    this.#port = listener.port;
    idle.start();
    log('info', 'listening', { url: this.url, workspace: settings.workspace, search: services.index !== undefined });
    return {
      front,
      idle,
      listener,
      forgetSignals: settings.handleSignals ? stopOnSignals(() => this.stop()) : undefined,
    };
  }

  async #onIdle(): Promise<void> {
    const { log, onIdleShutdown = () => this.stop() } = this.#settings;
    log('info', 'idle');
    try {
      await onIdleShutdown();
    } catch (error) {
      log('error', 'idle_shutdown_failed', { message: messageOf(error) });
    }
  }
}

/** Refuses new work, and ends what there is. */
async function wind(front: Front): Promise<void> {
  front.stopping = true;
  await front.executor.stop().finally(() => front.dispatcher.stop());
}
