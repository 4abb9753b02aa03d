import { outboxOf } from '../authority/outbox.js';
import { BehalfError, messageOf } from '../errors/behalf-error.js';
import { log } from '../errors/logger.js';
import { Cancellation } from '../loop/cancellation.js';
import type { MemoryStore } from '../memory/memory-store.js';
import { registry } from '../plugins/registry.js';
import type { RunResult } from '../session/result.js';
import { startTimer, toMillis } from '../time/duration.js';
import type { Assembly } from './assembly.js';
import type { AgentDefinition } from './definition.js';
import type { Sessions } from './sessions.js';

/** `degraded`: the last run failed, or the liability sink is refusing records. */
export type HealthState = 'healthy' | 'degraded' | 'suspended' | 'stopped';

type Member = { readonly definition: AgentDefinition };

/** An agent's life cycle: starting, idle suspension, stopping and health. */
export class Life {
  readonly #agent: Member;
  readonly #assembly: Assembly;
  readonly #sessions: Sessions<unknown>;
  readonly #ownStore: MemoryStore | undefined;
  #phase: 'awake' | 'suspended' | 'stopped' = 'awake';
  #failed = false;
  #busy = false;
  #idleTimer: NodeJS.Timeout | undefined;
  #recovery: Promise<void> | undefined;
  /** Resolves to the functions that leave its groups. */
  #joined: Promise<(() => void)[]> | undefined;
  #stopping: Promise<void> | undefined;
  #stops = 0;
  /** Cancelled by a stop, and replaced by the next start. */
  #term = new Cancellation();

  /** `ownStore` is one that the agent opened itself, and so closes. */
  constructor(agent: Member, assembly: Assembly, sessions: Sessions<unknown>, ownStore: MemoryStore | undefined) {
    this.#agent = agent;
    this.#assembly = assembly;
    this.#sessions = sessions;
    this.#ownStore = ownStore;
    this.onActivity(false);
  }

  get health(): HealthState {
    if (this.#phase !== 'awake') return this.#phase;
    const { sink } = this.#assembly.definition;
    return this.#failed || (sink && outboxOf(sink).failing) ? 'degraded' : 'healthy';
  }

  /** Of a start and a stop that overlap, the one that was called last holds. */
  async start(): Promise<void> {
    const stops = this.#stops;
    // A failure to stop is told to whoever stopped.
    if (this.#stopping) await this.#stopping.catch(() => {});
    if (stops !== this.#stops) return;
    this.#stopping = undefined;
    if (this.#term.reason) this.#term = new Cancellation();
    this.#phase = 'awake';
    await this.enter();
    if (stops !== this.#stops) return;
    await Promise.all([this.#assembly.loadModels(), this.#ownStore?.journal.ledger.get(''), this.#recovery]);
    this.onActivity(this.#busy);
  }

  /** Makes ready for a turn, and gives the definition to run. */
  async enter(): Promise<AgentDefinition> {
    const { definition, settings, store } = this.#assembly;
    if (this.#term.reason) throw this.#term.reason;
    if (definition.sink && store.journal.persistent) this.#recovery ??= this.#recover();
    await this.#assembly.ready();
    if (settings.groups?.length && !this.#stopping) {
      this.#joined ??= this.#join(settings.groups);
      await this.#joined;
    }
    return definition;
  }

  stop(): Promise<void> {
    this.#phase = 'stopped';
    this.#stops++;
    const { name } = this.#assembly.definition;
    this.#term.cancel(new BehalfError('AGENT_STOPPED', `Agent "${name}" is stopped. Call start() to use it again.`));
    clearTimeout(this.#idleTimer);
    this.#stopping ??= this.#release();
    return this.#stopping;
  }

  onStop(listener: (reason: BehalfError) => void): () => void {
    return this.#term.onCancel(listener);
  }

  onActivity(busy: boolean, result?: RunResult): void {
    if (result) this.#failed = result.status === 'error';
    this.#busy = busy;
    clearTimeout(this.#idleTimer);
    if (this.#phase === 'stopped') return;
    this.#phase = 'awake';
    const { idleTimeoutMs } = this.#assembly.settings;
    if (busy || !idleTimeoutMs) return;
    this.#idleTimer = startTimer(toMillis(idleTimeoutMs), () => {
      this.#phase = 'suspended';
      this.#sessions.suspend();
    })?.unref();
  }

  async #release(): Promise<void> {
    await this.#sessions.close();
    for (const leave of (await this.#joined?.catch(() => [])) ?? []) leave();
    this.#joined = undefined;
    const { sink } = this.#assembly.definition;
    await Promise.all([this.#assembly.unload(), sink && outboxOf(sink).flush(), this.#ownStore?.close()]);
  }

  async #join(groups: readonly string[]): Promise<(() => void)[]> {
    const planner = await registry.optional('planner');
    return planner ? groups.map((group) => planner.join(group, this.#agent)) : [];
  }

  /** Offers the sink the records that an earlier process could not deliver. */
  async #recover(): Promise<void> {
    const { definition, store } = this.#assembly;
    try {
      const owing = await store.sessions({ agent: definition.id, tenant: definition.tenantId, status: 'undelivered' });
      for (const { id, tenant } of owing.reverse()) await this.#sessions.open(id, tenant).resume();
    } catch (error) {
      this.#recovery = undefined;
      log('warn', { code: 'SINK_FAILED', message: `Undelivered records could not be looked up: ${messageOf(error)}` });
    }
  }
}
