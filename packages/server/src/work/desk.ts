import {
  type AgentDefinition,
  type AgentEvent,
  type BehalfError,
  type Run,
  type RunResult,
  Session,
} from '@behalf/core';
import { isStoreFailure, type Journal, type Placer } from '@behalf/core/spi';
import { Cast, type Stage } from '../agents/cast.js';
import { TEAM_AGENT } from '../agents/roles.js';
import { stopping } from '../protocol/refusals.js';
import type { Body, ServerFrame } from '../protocol/server-frames.js';
import { journalKeyOf, type SessionRef } from '../sessions/session-ref.js';
import type { Metrics } from '../telemetry/metrics.js';
import type { Command, Notice, Publish } from './dispatcher.js';
import { Outflow } from './outflow.js';
import { givenUp, Retry } from './retry.js';
import type { RetryFloor } from './retry-floor.js';

export interface Office extends Stage {
  readonly metrics: Metrics;
  readonly publish: Publish;
  readonly placer: Placer | undefined;
  readonly floor: RetryFloor;
}

/** The journal that desks write to, and whether they have been cut off from it. */
interface Pen {
  readonly journal: Journal;
  readonly severed: boolean;
}

type Work = Exclude<Command, { type: 'recite' }>;

interface Job {
  readonly command: Work;
  readonly abort: AbortController;
  readonly since: number;
  readonly retry: Retry | undefined;
  done?: Promise<unknown>;
  stage: 'waiting' | 'started' | 'streaming';
}

/** The turn is still open, and goes on in another process or after a restart. */
export const MOVED_ON: readonly string[] = ['HANDED_OVER', 'SESSION_CLOSED', 'STALE_WRITER', 'SERVER_STOPPING'];

const isPassing = (error: BehalfError): boolean => MOVED_ON.includes(error.code) || isStoreFailure(error);

/** Where one session's commands are carried out, one at a time. It holds nothing that the store does not. */
export class Desk {
  readonly session: Session;
  readonly outflow: Outflow;
  readonly #office: Office;
  readonly #pen: Pen;
  readonly #ref: SessionRef;
  readonly #cast: Cast;
  readonly #jobs: Job[] = [];

  constructor(office: Office, pen: Pen, ref: SessionRef) {
    this.#cast = new Cast(office, ref);
    this.#office = office;
    this.#pen = pen;
    this.#ref = ref;
    this.outflow = new Outflow((notice) => this.#publish(notice));
    this.session = new Session({
      journal: pen.journal,
      placer: office.placer,
      key: journalKeyOf(ref),
      agent: (agentId) => this.#agentFor(agentId),
    });
    this.session.subscribe((event) => this.#onEvent(event));
  }

  /** The commands that wait or run. */
  get load(): number {
    return this.#jobs.length;
  }

  /** Gives the result of the command's run, if it had one. */
  async perform(command: Work): Promise<RunResult | undefined> {
    const [current] = this.#jobs;
    if (command.type === 'cancel' && current) {
      current.abort.abort();
      // With nothing else queued, the job below also ends a turn that paused just as it was aborted.
      if (this.#jobs.length > 1) return void this.#answer(command, { type: 'ack' });
    }
    const before = this.#jobs.at(-1)?.done;
    const again = command.type === 'resume' || (command.redelivered && command.type !== 'cancel');
    const retry = again ? new Retry(this.#office.directory, this.#office.floor, this.#ref) : undefined;
    const job: Job = { command, abort: new AbortController(), since: performance.now(), retry, stage: 'waiting' };
    this.#jobs.push(job);
    const work = this.#carryOut(job, before).finally(() => this.#jobs.splice(this.#jobs.indexOf(job), 1));
    job.done = Promise.allSettled([before, work]).then(() => {});
    return work;
  }

  /** Aborts all that runs or waits. */
  async abort(): Promise<void> {
    for (const { abort } of this.#jobs) abort.abort();
    await this.idle();
  }

  /** The process is stopping, so it is no crash if it is killed before the work has ended. */
  spare(): void {
    for (const { retry } of this.#jobs) void retry?.end();
  }

  async idle(): Promise<void> {
    await Promise.all(this.#jobs.map(({ done }) => done));
  }

  async #carryOut(job: Job, before: Promise<unknown> | undefined): Promise<RunResult | undefined> {
    const { command } = job;
    if (before && command.type === 'decide') {
      const { pending } = await this.session.inspect();
      if (!pending.some(({ approvalId }) => approvalId === command.approvalId)) return this.#notWaiting(command);
    }
    if (before) await before;
    if (command.type === 'cancel') {
      await this.session.cancel();
      return void this.#answer(command, { type: 'ack' });
    }
    if (command.type === 'resume' && !(await this.#office.directory.isHere(this.#ref))) return undefined;
    const result = await this.#start(command, job.abort.signal).result;
    this.outflow.end();
    if (job.retry) await job.retry.end();
    if (this.#pen.severed) throw stopping();
    if (result.error && isPassing(result.error)) throw result.error;
    if (command.type === 'decide' && result.error?.code === 'UNKNOWN_APPROVAL') await this.#notWaiting(command);
    else if (job.stage === 'waiting') this.#explain(command, result);
    else this.#account(job, result);
    return result;
  }

  #start(command: Exclude<Work, { type: 'cancel' }>, signal: AbortSignal): Run {
    switch (command.type) {
      case 'chat': {
        const { message, agentId, requestId, history } = command;
        return this.session.send(message, { agentId, requestId, history, signal });
      }
      case 'team':
        return this.session.send(command.task, { agentId: TEAM_AGENT, requestId: command.requestId, signal });
      case 'decide':
        return this.session.decide(command.approvalId, command.verdict, { signal });
      case 'resume':
        return this.session.resume({ signal });
    }
  }

  async #agentFor(agentId: string | undefined): Promise<AgentDefinition> {
    const { command, retry } = this.#jobs[0] ?? {};
    const { step, startedAt } = await this.#standing(command);
    if (!retry || (await retry.admit(step))) return this.#cast.agentFor(agentId, startedAt);
    this.#office.settings.log('error', 'retries_spent', { sessionId: this.#ref.id });
    return givenUp(agentId ?? '');
  }

  /** When a command's turn began, and a name for the step at which it stands. */
  async #standing(command: Work | undefined): Promise<{ readonly step: string; readonly startedAt: number }> {
    if (command?.type === 'chat' || command?.type === 'team')
      return { step: `request ${command.requestId}`, startedAt: Date.now() };
    const entries = await this.session.entries();
    const done = entries.findLast(({ type }) => type === 'reply' || type === 'outcome');
    const input = entries.findLast(({ type, thread }) => type === 'input' && !thread);
    return { step: `after ${done?.seq ?? 0}`, startedAt: input?.at ?? 0 };
  }

  #onEvent(event: AgentEvent): void {
    const [job] = this.#jobs;
    const { metrics, hooks } = this.#office;
    if (event.type === 'text-delta' || event.type === 'reasoning-delta') {
      this.outflow.take(event);
      if (job?.stage !== 'started') return;
      job.stage = 'streaming';
      metrics.firstToken.observe((performance.now() - job.since) / 1000);
      return;
    }
    const code = event.type === 'run-end' ? event.result.error?.code : event.type === 'error' ? event.code : undefined;
    if (event.seq === undefined && (this.#pen.severed || MOVED_ON.includes(code ?? ''))) return;
    if (event.type === 'run-start' && job) {
      job.stage = 'started';
      this.#answer(job.command, { type: 'ack' });
    }
    if (event.type === 'reply') job?.retry?.progressed();
    this.outflow.take(event);
    metrics.count(event);
    hooks.observe(this.#ref, event);
  }

  async #notWaiting(command: Extract<Work, { type: 'decide' }>): Promise<undefined> {
    const { approvalId, verdict, redelivered } = command;
    const entries = redelivered ? await this.session.entries() : [];
    const repeat = entries.some(
      (entry) => entry.type === 'approval' && entry.approvalId === approvalId && entry.approved === verdict.approve,
    );
    const message = `No approval "${approvalId}" waits in this session. It was already decided, or belongs to another.`;
    this.#answer(command, repeat ? { type: 'ack', repeat } : { type: 'error', code: 'UNKNOWN_APPROVAL', message });
  }

  /** A run that stored nothing concerns only its sender. */
  #explain(command: Work, result: RunResult): void {
    const problem = result.error?.toJSON();
    if (command.type === 'resume') {
      // A finished turn's own error is given again by a resume that finds nothing to do.
      if (problem && result.turns === 0)
        this.#office.settings.log('warn', 'resume_failed', { sessionId: this.#ref.id, ...problem });
    } else if (problem?.code === 'DUPLICATE_REQUEST') this.#answer(command, { type: 'ack', repeat: true });
    else if (command.type === 'decide' || problem?.code === 'NOT_FOUND') {
      const cancelled = { code: 'INTERRUPTED', message: 'The turn was cancelled before the verdict was recorded.' };
      this.#answer(command, { type: 'error', ...(problem ?? cancelled) });
    } else {
      const end = { type: 'event', event: { type: 'run-end', result } } as const;
      if (problem) this.#answer(command, { type: 'event', event: { type: 'error', ...problem } }, end);
      else this.#answer(command, end);
    }
  }

  #account({ command, since }: Job, { status, error, usage }: RunResult): void {
    const ms = Math.round(performance.now() - since);
    const { id: sessionId, user, tenant } = this.#ref;
    this.#office.metrics.runs.observe(ms / 1000);
    const fields = {
      sessionId,
      user,
      tenant,
      command: command.type,
      status,
      ms,
      tokens: usage.totalTokens,
      code: error?.code,
    };
    this.#office.settings.log(status === 'error' ? 'warn' : 'debug', 'run', fields);
  }

  #answer({ ticket }: Command, ...frames: Body<ServerFrame>[]): void {
    if (ticket) this.#publish({ type: 'answer', ticket, frames });
  }

  #publish(notice: Notice): void {
    this.#office.publish(this.#ref, notice);
  }
}
