import { ONE_CALL } from '../authority/account.js';
import { type LiabilityRecord, recordOf } from '../authority/liability.js';
import { BehalfError } from '../errors/behalf-error.js';
import { frozen } from '../messages/plain-data.js';
import type { EventBody } from '../session/events.js';
import type { ApprovalRequest, ReceiptLine } from '../session/result.js';
import { sameInput, signatureOf } from '../tools/signature.js';
import type { ApprovalEntry, DecisionEntry, Stamp, ToolResultEntry } from './entry.js';
import { countUse } from './fold-use.js';
import type { Call, SessionState, Thread, Turn } from './state.js';

/** Up to this many calls, a search costs less than an index. */
const FEW_CALLS = 16;

export function callOf(turn: Turn, callId: string): Call {
  if (turn.calls.length > FEW_CALLS) turn.callsById ??= new Map(turn.calls.map((each) => [each.part.id, each]));
  const call = turn.callsById ? turn.callsById.get(callId) : turn.calls.find(({ part }) => part.id === callId);
  if (call) return call;
  throw new BehalfError('JOURNAL_DAMAGED', `The journal speaks of a call "${callId}" that was never made.`);
}

export function foldDecision(
  state: SessionState,
  thread: Thread,
  turn: Turn,
  entry: DecisionEntry,
): EventBody | undefined {
  const call = callOf(turn, entry.callId);
  call.decision = entry;
  if (entry.input !== undefined) call.input = frozen(entry.input);
  if (!entry.request) return undefined;
  const { callId, risk, targets, reason = '' } = entry;
  const asked = {
    ...entry.request,
    input: call.input,
    callId,
    reason,
    ...(risk && { risk }),
    ...(targets && { targets }),
  };
  const request: ApprovalRequest = { ...asked, name: call.part.name, ...(thread.path && { path: thread.path }) };
  call.asked = frozen(request);
  call.answer = undefined;
  state.waiting.set(request.approvalId, { thread, call, request });
  for (let owner: Thread | undefined = thread; owner; owner = owner.parent) {
    owner.requests ??= new Set();
    owner.requests.add(request);
  }
  return { type: 'approval-required', toolName: call.part.name, ...asked };
}

/** Gives the call that waited, if one did. */
function stopWaiting(state: SessionState, approvalId: string): Call | undefined {
  const waiting = state.waiting.get(approvalId);
  if (!waiting) return undefined;
  state.waiting.delete(approvalId);
  for (let owner: Thread | undefined = waiting.thread; owner; owner = owner.parent)
    owner.requests?.delete(waiting.request);
  return waiting.call;
}

export function foldApproval(state: SessionState, entry: ApprovalEntry & Stamp): EventBody | undefined {
  const { approvalId, approved, approver, reason, grantUntil } = entry;
  const call = stopWaiting(state, approvalId);
  if (!call) return undefined;
  call.answer = entry;
  if (grantUntil !== undefined) {
    const grant = { name: call.part.name, input: call.input, until: grantUntil, risk: call.asked?.risk, approver };
    state.grants = [...state.grants.filter(({ until }) => until > entry.at), grant];
  }
  return { type: 'approval-decided', approvalId, callId: call.part.id, approved, approver, reason };
}

export function foldStart(
  thread: Thread,
  turn: Turn,
  entry: { callId: string; idempotent?: true },
): EventBody | undefined {
  const call = callOf(turn, entry.callId);
  if (call.started) return undefined;
  call.started = entry;
  countUse(thread, ONE_CALL);
  return { type: 'tool-call-start', callId: entry.callId, toolName: call.part.name, input: call.input };
}

export function foldResult(state: SessionState, thread: Thread, turn: Turn, entry: ToolResultEntry & Stamp): EventBody {
  const { callId, outcome, content } = entry;
  const call = callOf(turn, callId);
  const { input } = call;
  const { name } = call.part;
  if (!call.result) turn.unsettled--;
  call.result = entry;
  if (call.asked) stopWaiting(state, call.asked.approvalId);

  const approver = call.answer?.approver ?? call.decision?.approver;
  let line: ReceiptLine = { name, input, outcome };
  if (approver) line = { ...line, approver };
  if (thread.path) line = { ...line, path: thread.path };
  let record: LiabilityRecord | undefined;
  for (let owner: Thread | undefined = thread; owner?.turn; owner = owner.parent) {
    owner.turn.receipt.push({ order: call.order, line });
    if (!owner.turn.input.audited) continue;
    record ??= recordOf(state.key, thread, call, entry);
    if (owner.parent) owner.turn.records ??= [];
    (owner.turn.records ?? state.undelivered).push(record);
  }

  if (outcome === 'unknown') state.unknown.push({ name, input });
  else if (outcome === 'ok' && call.answer) {
    // A person has seen the doubt and the call has now certainly happened.
    state.unknown = state.unknown.filter((past) => past.name !== name || !sameInput(past.input, input));
  }
  if (outcome === 'ok') turn.failures = undefined;
  else {
    const signature = `${name} ${call.part.rawInput ?? signatureOf(input)}`;
    // Twins in one step fail together, before the model could learn from either.
    turn.failedInStep ??= new Set();
    turn.failures ??= new Map();
    if (!turn.failedInStep.has(signature)) turn.failures.set(signature, (turn.failures.get(signature) ?? 0) + 1);
    turn.failedInStep.add(signature);
  }
  return { type: 'tool-call-end', callId, toolName: name, input, result: content, outcome };
}
