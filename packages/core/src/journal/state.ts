import { NO_USE, type Use } from '../authority/account.js';
import type { LiabilityRecord } from '../authority/liability.js';
import { View } from '../context/view.js';
import { BehalfError } from '../errors/behalf-error.js';
import type { Passage } from '../knowledge/retriever.js';
import { type ToolCallPart, textOf } from '../messages/message.js';
import type { ModelReply, ToolSpec } from '../model/client.js';
import { type ApprovalRequest, NO_USAGE, type ReceiptLine, type RunResult, type Usage } from '../session/result.js';
import type { Risk } from '../tools/risk.js';
import type {
  ApprovalEntry,
  BudgetEntry,
  DecisionEntry,
  InputEntry,
  MessagesEntry,
  OutcomeEntry,
  ReplyEntry,
  Stamp,
  ToolResultEntry,
} from './entry.js';
import type { SessionKey, SessionSummary } from './journal.js';

/** One call of the open step. */
export interface Call {
  readonly part: ToolCallPart;
  /** The idempotency key. */
  readonly key: string;
  /** Counts the session's calls. */
  readonly order: number;
  /** What the gate judged: the model's input, or middleware's rewriting of it. */
  input: unknown;
  decision?: DecisionEntry;
  /** The last request for approval, and its answer. */
  asked?: ApprovalRequest;
  answer?: ApprovalEntry;
  started?: { readonly idempotent?: true };
  /** In the process that runs it: the first start is being committed, so the body has certainly not begun. */
  starting?: boolean;
  result?: ToolResultEntry;
}

export interface Turn {
  readonly input: InputEntry & Stamp;
  /** The text of the input. */
  readonly task: string;
  /** The loop's next move. `replying`: a model call has begun and has no reply yet. */
  next: 'model' | 'replying' | 'tools' | 'finish';
  /** The last run's outcome, until another run takes up the turn. */
  outcome?: OutcomeEntry;
  steps: number;
  calls: Call[];
  /** How many of them have no result. */
  unsettled: number;
  /** For a step with many calls: the same by id. */
  callsById?: Map<string, Call>;
  reply?: ReplyEntry;
  /** Messages that arrived in mid-step and wait for its end. */
  inbox: MessagesEntry[];
  usage: Usage;
  unpriced: boolean;
  /** The calls that have ended, as they ended. `order` is the order in which they were made. */
  readonly receipt: { readonly order: number; readonly line: ReceiptLine }[];
  /** For a child with a sink of its own: its records and its children's. */
  records?: LiabilityRecord[];
  passages?: Passage[];
  asides?: Map<string, ModelReply>;
  repairs: number;
  /** How often each call has failed since one last succeeded. */
  failures?: Map<string, number>;
  /** Those that have failed in this step. */
  failedInStep?: Set<string>;
  /** What the journal cannot hold, for the process that ended the run: the error object and the parsed output. */
  live?: { readonly error?: BehalfError; readonly output?: unknown };
}

/** The state of one agent in a session: the root, or a child. */
export interface Thread {
  /** `''` for the root. */
  readonly id: string;
  readonly parent?: Thread;
  readonly path?: readonly string[];
  /** By the call or step that spawned them. */
  children?: Map<string, Thread[]>;
  readonly view: View;
  readonly values: Map<string, unknown>;
  momentary: string[];
  instructions?: string;
  tools?: readonly ToolSpec[];
  turn?: Turn;
  /** For a child: what it and its own children have used. */
  used?: SessionUse;
  /** The approvals that it and its children wait for. */
  requests?: Set<ApprovalRequest>;
  /** Where its use is counted now. */
  tally?: Tally;
}

/** A call by name and input, as an unknown outcome or a grant remembers it. */
export interface PastCall {
  readonly name: string;
  readonly input: unknown;
}

/** What a session has used, and the part of it that its children used. */
export interface SessionUse {
  readonly all: Use;
  readonly children: Use;
}

/** What one holder has used under one scope object. */
export interface Tally extends Omit<BudgetEntry, 'type'> {
  used: SessionUse;
}

/** The fold of a session's entries. */
export interface SessionState {
  readonly key: SessionKey;
  readonly root: Thread;
  /** The children of the open turn, at any depth. */
  readonly threads: Map<string, Thread>;
  /** The number of the last event. */
  events: number;
  calls: number;
  readonly callIds: Set<string>;
  readonly requestIds: Set<string>;
  readonly waiting: Map<string, { readonly thread: Thread; readonly call: Call; readonly request: ApprovalRequest }>;
  unknown: PastCall[];
  grants: (PastCall & { readonly until: number; readonly risk?: Risk; readonly approver?: string })[];
  undelivered: LiabilityRecord[];
  /** By holder. */
  readonly tallies: Map<string, Tally[]>;
}

export const newThread = (id: string, parent?: Thread, path?: readonly string[]): Thread => ({
  id,
  parent,
  path,
  view: new View(),
  values: new Map(),
  momentary: [],
});

export const newState = (key: SessionKey): SessionState => ({
  key,
  root: newThread(''),
  threads: new Map(),
  events: 0,
  calls: 0,
  callIds: new Set(),
  requestIds: new Set(),
  waiting: new Map(),
  unknown: [],
  grants: [],
  undelivered: [],
  tallies: new Map(),
});

export const newTurn = (input: InputEntry & Stamp, task: string): Turn => ({
  input,
  task,
  next: 'model',
  steps: 0,
  calls: [],
  unsettled: 0,
  inbox: [],
  usage: NO_USAGE,
  unpriced: false,
  receipt: [],
  repairs: 0,
});

export const UNUSED: SessionUse = { all: NO_USE, children: NO_USE };

/** A thread's turn, unless it has ended. */
export function openTurn({ turn }: Thread): Turn | undefined {
  return turn && (!turn.outcome || turn.outcome.status === 'pending') ? turn : undefined;
}

/** The approvals that a thread and its children wait for. */
export const waitingIn = ({ requests }: Thread): ApprovalRequest[] => (requests ? [...requests] : []);

/** Where a turn stands. One that has no outcome yet reads as `pending`. */
export function resultOf(state: SessionState, thread: Thread, turn: Turn): RunResult {
  const { outcome, live } = turn;
  const error = outcome?.error && (live?.error ?? new BehalfError(outcome.error.code, outcome.error.message));
  const output = live?.output === undefined ? outcome?.output : live.output;
  return {
    status: outcome?.status ?? 'pending',
    text: outcome?.text ?? textOf(turn.reply?.content ?? ''),
    ...(output !== undefined && { output }),
    turns: turn.steps,
    usage: turn.usage,
    pending: waitingIn(thread),
    receipt: turn.receipt.toSorted((a, b) => a.order - b.order).map(({ line }) => line),
    ...(error && { error }),
    sessionId: state.key.id,
  };
}

export function summaryOf(state: SessionState, updatedAt: number): SessionSummary {
  const turn = openTurn(state.root);
  if (!turn) return { status: state.undelivered.length > 0 ? 'undelivered' : 'idle', updatedAt };
  if (!turn.outcome) return { status: 'running', updatedAt };
  const wakeAt = waitingIn(state.root).reduce(
    (first, { expiresAt }) => Math.min(first, expiresAt ?? Infinity),
    Infinity,
  );
  return wakeAt === Infinity ? { status: 'pending', updatedAt } : { status: 'pending', updatedAt, wakeAt };
}

/** The session values that listeners may see: those whose names do not begin with `_`. */
export const publicValues = (values: Iterable<[string, unknown]>): Record<string, unknown> =>
  Object.fromEntries([...values].filter(([name]) => !name.startsWith('_')));
