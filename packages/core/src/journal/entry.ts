import type { Problem } from '../errors/behalf-error.js';
import type { Passage } from '../knowledge/retriever.js';
import type { Message, ReplyPart, ToolContent } from '../messages/message.js';
import type { Finish, ModelUsage, ToolSpec } from '../model/client.js';
import type { CallOutcome, RunStatus } from '../session/result.js';
import type { Risk } from '../tools/risk.js';
import type { Preview } from '../tools/tool.js';

/** The version of the stored entry format. */
export const FORMAT_VERSION = 1;

/** Who runs a turn. */
export interface Actor {
  readonly agentId: string;
  readonly name: string;
  /** The principal's id. */
  readonly principal: string;
  readonly fingerprint?: string;
  readonly tenant?: string;
}

/** Opens a turn. For a child it also opens the thread. */
export interface InputEntry {
  readonly type: 'input';
  readonly runId: string;
  readonly actor: Actor;
  readonly messages: readonly Message[];
  readonly requestId?: string;
  /** How many calls of an unfinished turn were closed to make way. They head this turn's receipt. */
  readonly closed?: number;
  readonly useTools?: false;
  /** The turn is this one call, with no model. */
  readonly action?: { readonly name: string; readonly input: unknown };
  /** A sink is owed this turn's records. */
  readonly audited?: true;
  /** For a child: the thread that spawned it (`''` is the root), and the call or turn that did. */
  readonly parent?: { readonly thread: string; readonly owner: string };
}

/** Messages from outside a turn's input. With `steer`, the open turn must answer them. */
export interface MessagesEntry {
  readonly type: 'messages';
  readonly messages: readonly Message[];
  readonly steer?: true;
}

/** The parts of the prompt that differ from the last such entry. */
export interface PromptEntry {
  readonly type: 'prompt';
  readonly instructions?: string;
  readonly tools?: readonly ToolSpec[];
}

/** Text that the model sees after the stable prefix and that is not part of the conversation. */
export type ContextEntry =
  | { readonly type: 'context'; readonly kind: 'state' | 'repair' | 'continue'; readonly text: string }
  /** `passages` are positions among those that the turn has retrieved. */
  | { readonly type: 'context'; readonly kind: 'passages'; readonly passages: readonly number[] };

/** One attempt at a model call, whether or not it gave a reply. */
export interface UsageEntry {
  readonly type: 'usage';
  readonly model?: string;
  readonly usage: ModelUsage;
  readonly costUSD?: number;
  /** The endpoint reported nothing, so the figures are Behalf's. */
  readonly estimated?: true;
  /** The size of the step's request, against which later estimates are corrected. */
  readonly bytes?: number;
  readonly failure?: Problem;
  /** Listeners were given deltas that they must now drop. */
  readonly reset?: true;
}

export interface ReplyEntry {
  readonly type: 'reply';
  readonly content: readonly ReplyPart[];
  readonly finish: Finish;
  /** Why the turn cannot end as done with this reply. */
  readonly shortfall?: Problem;
  readonly output?: unknown;
}

/** The reply to an extra model call, which never enters the conversation and whose calls never run. */
export interface AsideEntry {
  readonly type: 'aside';
  readonly key: string;
  readonly content: readonly ReplyPart[];
  readonly finish: Finish;
}

/** The part of the gate that settled a call. */
export type Rule = 'scope' | 'escalation' | 'filter' | 'autonomy' | 'confirmation' | 'repeat' | 'approval' | 'grant';

/** The gate's verdict on a call. */
export interface DecisionEntry {
  readonly type: 'decision';
  readonly callId: string;
  readonly verdict: 'allow' | 'deny' | 'ask';
  readonly rule: Rule;
  readonly reason?: string;
  readonly risk?: Risk;
  readonly targets?: readonly string[];
  /** Only where middleware changed what the model sent. */
  readonly input?: unknown;
  /** For a grant: who gave it. */
  readonly approver?: string;
  readonly request?: { readonly approvalId: string; readonly expiresAt?: number; readonly preview?: Preview };
}

export interface ApprovalEntry {
  readonly type: 'approval';
  readonly approvalId: string;
  readonly approved: boolean;
  readonly approver?: string;
  readonly reason?: string;
  readonly grantUntil?: number;
}

export interface ToolResultEntry {
  readonly type: 'tool-result';
  readonly callId: string;
  readonly outcome: CallOutcome;
  readonly content: ToolContent;
}

/** Changes session values. Those named in `momentary` are dropped when the turn ends. */
export interface KnobEntry {
  readonly type: 'knob';
  readonly values: Readonly<Record<string, unknown>>;
  readonly momentary?: readonly string[];
}

/** Changes the model's view: `insert` takes the place of the first `drop` messages. */
export interface CompactionEntry {
  readonly type: 'compaction';
  /** `prune` and `clear` also take the messages out of the history. */
  readonly reason: 'budget' | 'overflow' | 'prune' | 'clear';
  readonly drop: number;
  readonly insert: readonly Message[];
  /** Follows `insert`, in place of what was dropped. */
  readonly summary?: string;
  /** Shortens each tool result and passage of the live turn to this many characters. */
  readonly cutAt?: number;
}

/** From here to the end of its turn, the thread's use counts against a scope whose limits no ledger keeps. */
export interface BudgetEntry {
  readonly type: 'budget';
  /** Whose scope it is, by a name that a restart does not change. */
  readonly holder: string;
  /** The scope object, and that of the root agent. */
  readonly mark: string;
  readonly rootMark: string;
}

/** Ends a run. Every status but `pending` also ends the turn. */
export interface OutcomeEntry {
  readonly type: 'outcome';
  readonly status: RunStatus;
  /** Only where it is not the text of the last reply. */
  readonly text?: string;
  readonly output?: unknown;
  readonly error?: Problem;
}

export type EntryBody =
  | InputEntry
  | MessagesEntry
  | PromptEntry
  | ContextEntry
  | UsageEntry
  | ReplyEntry
  | AsideEntry
  | DecisionEntry
  | ApprovalEntry
  | ToolResultEntry
  | KnobEntry
  | CompactionEntry
  | BudgetEntry
  | OutcomeEntry
  /** A new run takes up the open turn. */
  | { readonly type: 'resume' }
  | { readonly type: 'knowledge'; readonly passages: readonly Passage[] }
  /** A step's model call begins. */
  | { readonly type: 'step' }
  | { readonly type: 'tool-start'; readonly callId: string; readonly idempotent?: true }
  | ({ readonly type: 'warning' } & Problem)
  /** The sink has the records of all results up to entry `through`. */
  | { readonly type: 'delivered'; readonly through: number };

export interface Stamp {
  readonly v: number;
  /** Counted from 1. */
  readonly seq: number;
  /** Milliseconds since the epoch. */
  readonly at: number;
  /** The child that the entry belongs to. A session's children share its journal, lease and chain. */
  readonly thread?: string;
}

/** One entry of a session's journal. */
export type Entry = EntryBody & Stamp;

/**
 * Room for the stamp, which the entries of every step are written with. Adding the fields to them afterwards took a fifth
 * of a step's CPU.
 */
export interface Room {
  readonly v?: 0;
  readonly seq?: 0;
  readonly at?: 0;
}
