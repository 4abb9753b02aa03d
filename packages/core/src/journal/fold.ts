import { BehalfError } from '../errors/behalf-error.js';
import { quote } from '../knowledge/quote.js';
import { callsOf, type Message, type ToolCallPart, textOf } from '../messages/message.js';
import { frozen } from '../messages/plain-data.js';
import type { AgentEvent, EventBody } from '../session/events.js';
import type { ContextEntry, Entry, InputEntry, MessagesEntry, OutcomeEntry, ReplyEntry, Stamp } from './entry.js';
import { foldApproval, foldDecision, foldResult, foldStart } from './fold-calls.js';
import { foldBudget, foldUsage } from './fold-use.js';
import {
  newThread,
  newTurn,
  openTurn,
  publicValues,
  resultOf,
  type SessionState,
  type Thread,
  type Turn,
} from './state.js';

/** Applies one entry to the state, and adds the events that it stands for to `events`. */
export function fold(state: SessionState, entry: Entry, events?: AgentEvent[]): void {
  const thread = threadOf(state, entry);
  const ends = entry.type === 'input' || (entry.type === 'outcome' && entry.status !== 'pending');
  if (ends && thread.momentary.length > 0) emit(state, thread, entry, dropMomentary(thread), events);
  const event = apply(state, thread, entry);
  if (entry.type === 'outcome' && entry.status === 'error' && entry.error) {
    emit(state, thread, entry, { type: 'error', ...entry.error }, events);
  }
  emit(state, thread, entry, event, events);
}

type Unnumbered = EventBody & { seq?: number; at?: number; path?: readonly string[]; thread?: string };

function emit(
  state: SessionState,
  thread: Thread,
  { at }: Entry,
  event: Unnumbered | undefined,
  events?: AgentEvent[],
): void {
  if (!event) return;
  event.seq = ++state.events;
  event.at = at;
  if (thread.path) {
    event.path = thread.path;
    event.thread = thread.id;
  }
  events?.push(event);
}

function apply(state: SessionState, thread: Thread, entry: Entry): EventBody | undefined {
  switch (entry.type) {
    case 'input':
      return foldInput(state, thread, entry);
    case 'messages':
      return foldMessages(state, thread, entry);
    case 'prompt':
      thread.instructions = entry.instructions ?? thread.instructions;
      thread.tools = entry.tools ?? thread.tools;
      if (thread.view.counted) thread.view.counted.whole = false;
      return undefined;
    case 'knob':
      for (const [name, value] of Object.entries(entry.values)) thread.values.set(name, frozen(value));
      thread.momentary.push(...(entry.momentary ?? []));
      return stateChanged(entry.values);
    case 'compaction':
      thread.view.compact(entry);
      if (entry.reason === 'clear') thread.values.clear();
      return { type: 'compaction', reason: entry.reason, dropped: entry.drop, summary: entry.summary };
    case 'budget':
      foldBudget(state, thread, entry);
      return undefined;
    case 'warning':
      return { type: 'warning', code: entry.code, message: entry.message };
    case 'delivered':
      state.undelivered = state.undelivered.filter(({ seq }) => seq > entry.through);
      return undefined;
  }
  const { turn } = thread;
  if (!turn) throw damaged(entry);
  switch (entry.type) {
    case 'resume':
      turn.outcome = undefined;
      if (turn.next === 'replying') turn.next = 'model';
      if (turn.next === 'model') emptyInbox(thread, turn);
      return runStart(turn, true);
    case 'knowledge':
      turn.passages = [...(turn.passages ?? []), ...entry.passages];
      return { type: 'knowledge', passages: entry.passages };
    case 'context':
      foldContext(thread, turn, entry);
      return undefined;
    case 'step':
      turn.next = 'replying';
      return { type: 'step-start', step: turn.steps + 1 };
    case 'usage':
      foldUsage(thread, entry);
      return entry.reset && { type: 'attempt-reset' };
    case 'aside':
      turn.asides ??= new Map();
      turn.asides.set(entry.key, { content: entry.content, finish: entry.finish });
      return undefined;
    case 'reply':
      return foldReply(state, thread, turn, entry);
    case 'decision':
      return foldDecision(state, thread, turn, entry);
    case 'approval':
      return foldApproval(state, entry);
    case 'tool-start':
      return foldStart(thread, turn, entry);
    case 'tool-result': {
      const event = foldResult(state, thread, turn, entry);
      if (turn.unsettled === 0) closeCalls(thread, turn);
      return event;
    }
    case 'outcome':
      return foldOutcome(state, thread, turn, entry);
  }
}

const damaged = (entry: Entry): BehalfError =>
  new BehalfError(
    'JOURNAL_DAMAGED',
    `Entry ${entry.seq} belongs to no turn. Run \`behalf audit verify\` on the session.`,
  );

function threadOf(state: SessionState, entry: Entry): Thread {
  if (entry.thread === undefined) return state.root;
  const known = state.threads.get(entry.thread);
  if (known) return known;
  if (entry.type !== 'input') throw damaged(entry);
  const parent = state.threads.get(entry.parent?.thread ?? '') ?? state.root;
  const child = newThread(entry.thread, parent, [...(parent.path ?? []), entry.actor.name]);
  const owner = entry.parent?.owner ?? '';
  parent.children ??= new Map();
  const siblings = parent.children.get(owner) ?? [];
  siblings.push(child);
  parent.children.set(owner, siblings);
  state.threads.set(child.id, child);
  return child;
}

function stateChanged(changed: Readonly<Record<string, unknown>>): EventBody | undefined {
  const values = publicValues(Object.entries(changed));
  return Object.keys(values).length > 0 ? { type: 'state-changed', values } : undefined;
}

function dropMomentary({ momentary, values }: Thread): EventBody | undefined {
  const names = momentary.splice(0);
  for (const name of names) values.delete(name);
  return stateChanged(Object.fromEntries(names.map((name) => [name, null])));
}

function runStart({ input, task }: Turn, resumed: boolean): EventBody {
  const { runId, actor, requestId } = input;
  return { type: 'run-start', runId, agentId: actor.agentId, input: task, resumed, requestId };
}

function noteIds(state: SessionState, messages: readonly Message[]): void {
  for (const { content } of messages) for (const { id } of callsOf(content)) state.callIds.add(id);
}

function foldInput(state: SessionState, thread: Thread, entry: InputEntry & Stamp): EventBody {
  if (thread.turn) closeTurn(state, thread, thread.turn);
  const asked = entry.messages.findLast(({ role }) => role === 'user');
  const turn = newTurn(entry, textOf(asked?.content ?? ''));
  if (entry.closed) turn.receipt.push(...(thread.turn?.receipt.slice(-entry.closed) ?? []));
  thread.turn = turn;
  thread.tally = undefined;
  thread.view.openTurn(entry.messages);
  noteIds(state, entry.messages);
  if (entry.requestId !== undefined) state.requestIds.add(entry.requestId);
  if (entry.action) openCalls(state, turn, [{ type: 'tool-call', id: entry.runId, ...entry.action }]);
  return thread.parent
    ? { type: 'child-start', agentId: entry.actor.agentId, input: turn.task }
    : runStart(turn, false);
}

function foldMessages(state: SessionState, thread: Thread, entry: MessagesEntry): EventBody | undefined {
  noteIds(state, entry.messages);
  const turn = openTurn(thread);
  if (!turn) thread.view.add(entry.messages);
  else {
    turn.inbox.push(entry);
    if (turn.next === 'model' || turn.next === 'finish') emptyInbox(thread, turn);
  }
  return entry.steer && { type: 'steered', text: entry.messages.map(({ content }) => textOf(content)).join('\n') };
}

/** Providers refuse a request that ends in the assistant's words, so those wait for the end of the turn. */
function emptyInbox(thread: Thread, turn: Turn): void {
  const ready = turn.inbox.findLastIndex(({ messages }) => messages.at(-1)?.role !== 'assistant') + 1;
  for (const { messages, steer } of turn.inbox.splice(0, ready)) {
    thread.view.add(messages);
    if (steer && !turn.input.action) turn.next = 'model';
  }
}

function foldContext(thread: Thread, turn: Turn, entry: ContextEntry): void {
  if (entry.kind === 'passages') {
    const passages = entry.passages.flatMap((index) => turn.passages?.[index] ?? []);
    thread.view.note(quote(passages), { kind: 'passages', passages });
    return;
  }
  thread.view.note(entry.text, { kind: entry.kind });
  if (entry.kind === 'repair') turn.repairs++;
  if (entry.kind !== 'state') turn.next = 'model';
}

function openCalls(state: SessionState, turn: Turn, parts: readonly ToolCallPart[]): void {
  turn.calls = parts.map((part, index) => ({
    part,
    key: `${turn.input.runId}-${turn.steps}-${index}`,
    order: state.calls++,
    input: frozen(part.input),
  }));
  turn.unsettled = parts.length;
  turn.callsById = turn.failedInStep = undefined;
  turn.next = parts.length > 0 ? 'tools' : 'finish';
}

function foldReply(state: SessionState, thread: Thread, turn: Turn, entry: ReplyEntry): EventBody {
  const { content } = entry;
  const parts = callsOf(content);
  turn.steps++;
  turn.reply = entry;
  const { counted } = thread.view;
  if (counted && !content.some(({ type, native }) => type === 'reasoning' || native)) counted.replyTokens = 0;
  // Providers refuse an assistant message that is empty or holds only reasoning.
  if (content.some(({ type }) => type !== 'reasoning')) thread.view.add([{ role: 'assistant', content }]);
  for (const { id } of parts) state.callIds.add(id);
  openCalls(state, turn, parts);
  if (parts.length === 0) emptyInbox(thread, turn);
  const calls = parts.map(({ id, name, input }) => ({ callId: id, toolName: name, input }));
  return { type: 'reply', text: textOf(content), reasoning: textOf(content, 'reasoning'), calls };
}

function closeCalls(thread: Thread, turn: Turn): void {
  turn.next = turn.input.action ? 'finish' : 'model';
  if (turn.input.action) return;
  const content = turn.calls.map(({ part: { id, name }, result }) => {
    const answer = { type: 'tool-result', id, name, content: result?.content ?? '' } as const;
    return result?.outcome === 'ok' ? answer : { ...answer, isError: true };
  });
  thread.view.add([{ role: 'tool', content }]);
  emptyInbox(thread, turn);
}

function foldOutcome(state: SessionState, thread: Thread, turn: Turn, entry: OutcomeEntry): EventBody {
  turn.outcome = entry;
  const result = resultOf(state, thread, turn);
  if (entry.error?.code === 'CONTEXT_OVERFLOW' && turn.steps === 0) thread.view.withdraw(turn.input.messages);
  if (entry.status !== 'pending') closeTurn(state, thread, turn);
  return { type: thread.parent ? 'child-end' : 'run-end', result };
}

function closeTurn(state: SessionState, thread: Thread, turn: Turn): void {
  for (const { messages } of turn.inbox.splice(0)) thread.view.add(messages);
  thread.view.closeTurn();
  thread.children = undefined;
  if (!thread.parent) state.threads.clear();
}
