import type { AgentDefinition } from '../agent/definition.js';
import { carryOver } from '../authority/carry-over.js';
import type { LiabilitySink } from '../authority/liability.js';
import { outboxOf } from '../authority/outbox.js';
import { TenantContext } from '../authority/tenant.js';
import { BehalfError } from '../errors/behalf-error.js';
import { isStoreFailure, type Journal, type SessionKey } from '../journal/journal.js';
import { SessionLog } from '../journal/log.js';
import { openTurn, resultOf, type SessionState } from '../journal/state.js';
import type { Activity } from '../loop/activity.js';
import { run } from '../loop/advance.js';
import { Cancellation } from '../loop/cancellation.js';
import { Frame, type Host } from '../loop/frame.js';
import type { Placer } from '../loop/placement.js';
import type { AgentEvent, Listener } from './events.js';
import { lastKnown } from './last-known.js';
import { type AgentLookup, abandon, type Opening } from './openings.js';
import { emptyResult, type RunResult } from './result.js';
import { tell } from './run.js';

export interface SessionOptions {
  readonly journal: Journal;
  readonly key: SessionKey;
  readonly agent: AgentLookup;
  /** Told when the session gets work, and when it has none left. `result` is that of its last run. */
  readonly onActivity?: (busy: boolean, result?: RunResult) => void;
  /** Spreads a team's members over other processes. */
  readonly placer?: Placer;
}

const HANDED_OVER = {
  code: 'HANDED_OVER',
  message: 'This process is stopping. The turn is still open, and resume() finishes it.',
};

/** An abort returns at once, so it waits only for a sink that is quick. A slow one gets its records later. */
const ABORT_PATIENCE_MS = 50;

/** Does a session's work one job at a time, each under the lease. */
export class Writer implements Host {
  readonly log: SessionLog;
  readonly journal: Journal;
  readonly parked: Map<string, Activity> = new Map();
  readonly run = run;
  readonly placer: Placer | undefined;
  startedAt = 0;
  handingOver = false;
  subscribers: readonly Listener[] = [];
  /** The jobs that wait or run, oldest first. */
  readonly jobs: Set<Cancellation> = new Set();
  readonly #options: SessionOptions;
  #line: Promise<unknown> | undefined;
  #emit: Listener | undefined;
  #sink: LiabilitySink | undefined;
  /** The last entry whose record this run has posted to the sink. */
  #posted = 0;
  #last: RunResult | undefined;
  /** Those who wait for a turn to open, or for the runs to end. */
  #watchers: (() => void)[] = [];
  /** How many of the jobs are runs. */
  #runs = 0;
  #advancing = false;

  constructor(options: SessionOptions) {
    this.#options = options;
    this.journal = options.journal;
    this.placer = options.placer;
    this.log = new SessionLog(options.journal, options.key, this.announce);
  }

  readonly announce = (event: AgentEvent): void => {
    if (this.#sink && event.type === 'tool-call-end') this.#post(this.#sink);
    this.#emit?.(event);
    for (const listener of this.subscribers) tell(listener, event);
  };

  /** Queues a job. One that is cancelled while it waits rejects at once. */
  async job<T>(cancellation: Cancellation, work: () => Promise<T> | T): Promise<T> {
    const before = this.#line;
    let done = (): void => {};
    const finished = new Promise<void>((resolve) => {
      done = resolve;
    });
    this.#line = before ? before.then(() => finished) : finished;
    if (this.jobs.add(cancellation).size === 1) this.#options.onActivity?.(true);
    try {
      if (before) await cancellation.race(before);
      if (cancellation.reason) throw cancellation.reason;
      if (this.handingOver)
        throw new BehalfError('SESSION_CLOSED', 'The session is closed. Open it again with agent.session(id).');
      try {
        await this.log.open(cancellation);
        return await work();
      } finally {
        this.#advancing = false;
        await this.log.close();
      }
    } catch (error) {
      if (BehalfError.is(error) && isStoreFailure(error))
        this.#last = emptyResult(this.#options.key.id, 'error', error);
      throw error;
    } finally {
      this.jobs.delete(cancellation);
      if (this.jobs.size === 0) {
        this.#line = undefined;
        this.#options.onActivity?.(false, this.#last);
      }
      done();
    }
  }

  /** Records something in the run that is under way or about to start, or else in a job of its own. */
  async amend(record: () => void): Promise<void> {
    while (this.#runs > 0 && !this.#advancing) await new Promise<void>((resolve) => this.#watchers.push(resolve));
    if (!this.#advancing) return this.job(new Cancellation(), record);
    record();
    await this.log.commit();
  }

  /** Does one run, from its opening to the commit of its outcome. It never rejects. */
  async perform(opening: Opening, emit: Listener, cancellation: Cancellation): Promise<RunResult> {
    const { key } = this.#options;
    let ended: RunResult | undefined;
    let started = false;
    const listen: Listener = (event) => {
      // Input that is steered in just after the outcome shares its commit, and belongs to no run.
      if (ended) return;
      if (event.type === 'run-start') started = true;
      // The end of a crashed run that this one has closed is not this run's.
      if (event.type === 'run-end' && !started) return;
      if (event.type === 'run-end') ended = event.result;
      emit(event);
    };
    let result: RunResult;
    let state: SessionState | undefined;
    this.#runs++;
    try {
      result = await this.job(cancellation, () => {
        this.#emit = listen;
        state = this.log.state;
        return TenantContext.run(key.tenant, () => this.#advance(opening, cancellation));
      });
    } catch (thrown) {
      const error = cancellation.reason ?? BehalfError.from(thrown, 'RUN_FAILED');
      result = error.code === 'INTERRUPTED' ? emptyResult(key.id, 'interrupted') : emptyResult(key.id, 'error', error);
      if (started && state) result = { ...result, ...lastKnown(state) };
    }
    this.#runs--;
    this.#wake();
    if (this.#emit === listen) this.#emit = undefined;
    if (ended) return ended;
    // The journal holds no end for this run, so these events have no number.
    const events: AgentEvent[] = [{ type: 'run-end', result }];
    if (result.status === 'error' && result.error) events.unshift({ type: 'error', ...result.error.toJSON() });
    for (const event of events)
      for (const listener of started ? [emit, ...this.subscribers] : [emit]) tell(listener, event);
    return result;
  }

  /** Resolves when the session has no work left. */
  async idle(): Promise<void> {
    while (this.#line) await this.#line;
  }

  /** Within a job: ends a turn that is paused or was left open. */
  async interrupt(why: string): Promise<void> {
    if (!openTurn(this.log.state.root)) return;
    abandon(this.log, why);
    this.log.record('', { type: 'outcome', status: 'interrupted' });
    this.#dropParked();
    await this.#deliver(undefined);
  }

  /** Offers the sink what it is owed, and records how far it got. */
  async #deliver(agent: AgentDefinition | undefined, patienceMs?: number): Promise<void> {
    const { state } = this.log;
    if (state.undelivered.length === 0) return;
    const { sink } = agent ?? (await this.#options.agent(state.root.turn?.input.actor.agentId));
    if (!sink) return;
    await this.log.commit();
    const outbox = outboxOf(sink);
    for (const record of state.undelivered) outbox.post(record);
    await outbox.flush(patienceMs);
    const { undelivered } = state;
    const owed = undelivered.findIndex((record) => !outbox.has(record));
    const through = (owed < 0 ? undelivered.at(-1) : undelivered[owed - 1])?.seq;
    if (through !== undefined) this.log.record('', { type: 'delivered', through });
  }

  async #advance(opening: Opening, cancellation: Cancellation): Promise<RunResult> {
    const { log } = this;
    const { agent: agentFor, key } = this.#options;
    const agent = await opening(log, (id) => cancellation.race(Promise.resolve(agentFor(id))));
    const { root } = log.state;
    let result = root.turn ? resultOf(log.state, root, root.turn) : emptyResult(key.id, 'done');
    if (agent && root.turn) {
      this.#dropParked();
      this.#sink = agent.sink;
      this.#posted = 0;
      this.startedAt = performance.now();
      this.#advancing = true;
      this.#wake();
      const frame = new Frame(this, agent, root, root.turn, cancellation);
      if (agent.scope.unstored.length > 0) await carryOver(frame, agent.scope, agent.id);
      result = await run(frame);
      this.#advancing = false;
      if (!root.turn.outcome)
        result = { ...result, status: 'interrupted', error: new BehalfError(HANDED_OVER.code, HANDED_OVER.message) };
    }
    this.#dropParked();
    if (log.state.undelivered.length > 0)
      await this.#deliver(agent, result.status === 'interrupted' ? ABORT_PATIENCE_MS : undefined);
    this.#last = result;
    return result;
  }

  /** Lets go of the parked bodies whose calls have been closed. */
  #dropParked(): void {
    for (const [key, activity] of this.parked) {
      const { id } = activity.frame.thread;
      const thread = id ? this.log.state.threads.get(id) : this.log.state.root;
      if (thread && openTurn(thread)?.calls.some((call) => call.key === key && !call.result)) continue;
      this.parked.delete(key);
      activity.cancellation.cancel();
    }
  }

  #post(sink: LiabilitySink): void {
    const { committed, state } = this.log;
    if (this.#posted === committed) return;
    const fresh = state.undelivered.slice(state.undelivered.findLastIndex(({ seq }) => seq <= this.#posted) + 1);
    for (const record of fresh) if (record.seq <= committed) outboxOf(sink).post(record);
    this.#posted = committed;
  }

  #wake(): void {
    if (this.#watchers.length > 0) for (const watcher of this.#watchers.splice(0)) watcher();
  }
}
