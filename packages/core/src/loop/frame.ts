import type { AgentDefinition } from '../agent/definition.js';
import { type Authority, delegate } from '../authority/authority.js';
import { BehalfError } from '../errors/behalf-error.js';
import type { EntryBody, Room } from '../journal/entry.js';
import type { Journal } from '../journal/journal.js';
import type { Log } from '../journal/log.js';
import type { Thread, Turn } from '../journal/state.js';
import type { Delta, LLMClient } from '../model/client.js';
import type { Listener } from '../session/events.js';
import type { RunResult } from '../session/result.js';
import type { Activity, Ending, SpawnOptions } from './activity.js';
import type { Cancellation } from './cancellation.js';
import { inherit, type Middleware, type RunInfo } from './middleware.js';
import type { Placer } from './placement.js';
import type { Prepared } from './prepare.js';
import { type SessionValues, valuesOf } from './values.js';

/** What all the agents of one run share. */
export interface Host {
  readonly log: Log;
  readonly journal: Journal;
  /** When the run began, by `performance.now()`. */
  readonly startedAt: number;
  /** Takes the deltas, which are not journalled. */
  readonly announce: Listener;
  /** Tool bodies that wait for a child's approval and cannot be run again, by idempotency key. */
  readonly parked: Map<string, Activity>;
  /** Advances an agent until it ends or pauses. */
  run(frame: Frame): Promise<RunResult>;
  /** Asks the loop to stop between moves and leave the turn open for another process. */
  handingOver: boolean;
  /** Spreads a team's members over other processes. */
  readonly placer?: Placer;
  /** Runs one member for a writer in another process, and does not see what the others do meanwhile. */
  readonly guest?: true;
}

/** One agent's part in one run: the root's, or a child's. Once it is cancelled or over, it can record nothing. */
export class Frame {
  readonly host: Host;
  readonly agent: AgentDefinition;
  readonly thread: Thread;
  readonly turn: Turn;
  readonly cancellation: Cancellation;
  readonly parent: Frame | undefined;
  readonly authority: Authority;
  readonly middleware: readonly Middleware[];
  /** This agent and those above it, nearest first. */
  readonly lineage: readonly AgentDefinition[];
  readonly values: SessionValues = valuesOf(() => this.#newest());
  /** The frame that woke this one's parked tool, whose body may still hold `values`. */
  successor: Frame | undefined;
  over = false;
  /** The text that has streamed in the step under way. */
  streamed = '';
  prepared: Prepared | undefined;
  /** For a child: tells its spawner of a wait for approval. */
  onWait: SpawnOptions['onWait'];
  /** How the last tool body ended: what an `executeAction` returns or throws. */
  lastEnding: Ending | undefined;

  constructor(
    host: Host,
    agent: AgentDefinition,
    thread: Thread,
    turn: Turn,
    cancellation: Cancellation,
    parent?: Frame,
  ) {
    this.host = host;
    this.agent = agent;
    this.thread = thread;
    this.turn = turn;
    this.cancellation = cancellation;
    this.parent = parent;
    this.authority = parent ? delegate(parent.authority, agent.scope.authority) : agent.scope.authority;
    this.middleware = parent ? inherit(parent.middleware, agent.middleware) : agent.middleware;
    this.lineage = [agent, ...(parent?.lineage ?? [])];
  }

  /** The model of the nearest agent above that has one. */
  get inheritedModel(): LLMClient | undefined {
    return this.parent && (this.parent.prepared?.model ?? this.parent.inheritedModel);
  }

  get info(): RunInfo {
    const { agent, turn } = this;
    return {
      sessionId: this.host.log.state.key.id,
      runId: turn.input.runId,
      agentId: agent.id,
      agentName: agent.name,
      principal: agent.principal,
      tenantId: turn.input.actor.tenant,
      path: this.thread.path ?? [],
      task: turn.task,
      signal: this.cancellation.signal,
    };
  }

  #newest(): Frame {
    return this.successor ? this.successor.#newest() : this;
  }

  /** Throws unless this agent may still act. */
  assertLive(): void {
    if (this.cancellation.reason) throw this.cancellation.reason;
    if (this.over) throw new BehalfError('RUN_OVER', 'The run that this belongs to has ended or paused.');
  }

  record(body: EntryBody & Room): void {
    this.assertLive();
    this.host.log.record(this.thread.id, body);
  }

  warn(code: string, message: string): void {
    this.record({ type: 'warning', code, message });
  }

  stream(delta: Delta): void {
    if (delta.type === 'text-delta') this.streamed += delta.text;
    else if (delta.type === 'attempt-reset') this.streamed = '';
    const { path, id } = this.thread;
    this.host.announce(path ? { ...delta, path, thread: id } : delta);
  }
}
