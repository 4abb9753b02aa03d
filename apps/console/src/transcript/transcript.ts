import type { CallOutcome, Passage, RunStatus, ToolContent } from '@behalf/core';
import type { EventOf, TurnResult } from '@behalf/server/client';

/** What the model said in one step. */
export interface Reply {
  readonly kind: 'reply';
  readonly text: string;
  readonly reasoning: string;
  /** More may come. */
  readonly open: boolean;
}

export type CallState = 'queued' | 'waiting' | 'running' | CallOutcome;

export interface Call {
  readonly kind: 'call';
  readonly callId: string;
  readonly toolName: string;
  readonly input: unknown;
  readonly state: CallState;
  readonly result?: ToolContent;
  readonly request?: EventOf<'approval-required'>;
  readonly verdict?: EventOf<'approval-decided'>;
  readonly startedAt?: number;
  readonly endedAt?: number;
}

/** Something that happened to the run, which is not the model's words. */
export interface Note {
  readonly kind: 'note';
  readonly topic: 'warning' | 'compaction' | 'steered';
  readonly text: string;
}

/** The run of another agent within a turn. Children of every depth are parts of the root's run. */
export interface Child {
  readonly kind: 'child';
  readonly thread: string;
  readonly path: readonly string[];
  readonly run: Run;
}

/** What a JSX agent shows to the user, as Markdown by id, as the run last left it. */
export interface Sections {
  readonly kind: 'sections';
  readonly texts: readonly (readonly [id: string, text: string])[];
}

export type Part = Reply | Call | Note | Child | Sections;

/** A turn, or a child's share of one. */
export interface Run {
  readonly agentId: string;
  readonly input: string;
  readonly status: RunStatus | 'running';
  readonly parts: readonly Part[];
  readonly passages: readonly Passage[];
  readonly result?: TurnResult;
  readonly startedAt?: number;
  readonly endedAt?: number;
}

export type Page = readonly Run[];

/** A session's turns in pages, so that an event copies only the last page and the screen draws only those in view. */
export interface Transcript {
  readonly earlier: readonly Page[];
  readonly recent: Page;
}

export const EMPTY: Transcript = { earlier: [], recent: [] };
