import type { InputMessage, Verdict } from '@behalf/core';
import type { Awaitable, Journal, SessionOptions } from '@behalf/core/spi';
import type { EventOf, SessionEvent } from '../protocol/events.js';
import type { Body, ServerFrame } from '../protocol/server-frames.js';
import type { SessionRef } from '../sessions/session-ref.js';
import type { Log } from '../telemetry/log.js';

/** Work for a session, as plain JSON. Running a `chat`, `team` or `decide` a second time changes nothing. */
export type Command = {
  /** Names the command in its `answer`. After a `resync`, one that has had none is submitted again with the same ticket. */
  readonly ticket?: string;
  /** It may have been begun before: a verdict that is already on record is no error, and the try counts as a retry. */
  readonly redelivered?: boolean;
} & (
  | {
      readonly type: 'chat';
      readonly message: string;
      readonly agentId: string;
      readonly requestId: string;
      readonly history?: readonly InputMessage[];
    }
  | { readonly type: 'team'; readonly task: string; readonly requestId: string }
  | { readonly type: 'decide'; readonly approvalId: string; readonly verdict: Verdict }
  /** Must reach the executor that is running the session, ahead of any queue. With none, any executor will do. */
  | { readonly type: 'cancel' }
  /** Finishes an open turn and denies overdue approvals. With nothing to do in this workspace, it does nothing. */
  | { readonly type: 'resume' }
  /** Has the executor that is running the session publish the text so far again. It need not be stored. */
  | { readonly type: 'recite' }
);

/** What is published about a session, as plain JSON. Watchers mend gaps and repeats from the journal. */
export type Notice =
  | { readonly type: 'event'; readonly event: SessionEvent }
  /** `attempt` is the `seq` of the event that opened the text, and `offset` is where the delta starts in it. */
  | {
      readonly type: 'delta';
      readonly attempt: number;
      readonly offset: number;
      readonly event: EventOf<'text-delta' | 'reasoning-delta'>;
    }
  /** That the command with this ticket was taken, or why it was not. */
  | { readonly type: 'answer'; readonly ticket: string; readonly frames: readonly Body<ServerFrame>[] }
  /** For all watchers but `except`. */
  | { readonly type: 'frame'; readonly frame: Body<ServerFrame>; readonly except?: string }
  /** A dispatcher gives this to its subscribers when notices may have been lost. */
  | { readonly type: 'resync' };

/** Sends a notice to those who watch a session. */
export type Publish = (session: SessionRef, notice: Notice) => void;

/** A figure for `/metrics`. A name that ends in `_total` is a counter, and any other a gauge. */
export interface Reading {
  readonly name: string;
  readonly help: string;
  readonly value: number;
}

/** Runs commands on sessions. It needs no listener, and publishes all that happens. */
export interface Executor {
  readonly journal: Journal;
  readonly log: Log;
  /** How many sessions have work in this process. */
  readonly running: number;
  /**
   * Resolves when the command's run has ended or paused, or the command was refused; `wakeAt` is when an approval then
   * expires. It rejects if the command should be tried again, followed by `resume`: the store failed, another writer
   * took over, or the executor is stopping. Commands for one session start in the order of the calls.
   */
  execute(session: SessionRef, command: Command): Promise<{ readonly wakeAt?: number }>;
  /** The sessions that need a `resume`, at once or at `wakeAt`. It includes those of other processes and workspaces. */
  unfinished(): Promise<{ readonly session: SessionRef; readonly wakeAt?: number }[]>;
  /** Lends the lookup of a session's agents, for running one of its team members here. */
  withAgent<Value>(session: SessionRef, work: (agentFor: SessionOptions['agent']) => Promise<Value>): Promise<Value>;
  /** Its runs, calls and tokens, as Prometheus text. */
  metrics(): Promise<string>;
  /** Ends running work. With a `drainTimeout` and a persistent store, the turns stay open for `resume`. */
  stop(): Promise<void>;
}

/** How work reaches a session, and how its events come back. The default runs it in this process. */
export interface Dispatcher {
  /** `executor` publishes through this dispatcher. One that only hands work to others can leave it unused. */
  start(host: { readonly executor: Executor; readonly log: Log; readonly queuedTurns: number }): Promise<void>;
  /** Resolves once the command is accepted, not when it has run. Throws `LIMIT_EXCEEDED` past `queuedTurns`. */
  submit(session: SessionRef, command: Command): Promise<void>;
  publish(session: SessionRef, notice: Notice): void;
  /** Once this has resolved, `listener` gets what is published, in order. It gives the function that stops it. */
  subscribe(session: SessionRef, listener: (notice: Notice) => void): Awaitable<() => void>;
  /** Throws while work cannot be taken. `/health/ready` asks. */
  ready?(): Promise<void>;
  /** Added to `/metrics`. */
  metrics?(): Promise<readonly Reading[]>;
  /** Called after the executor has stopped, and before the listener closes. */
  stop(): Promise<void>;
}
