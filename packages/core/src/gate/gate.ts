import { chargeCall, refusal, refuseUnknownRules } from '../authority/authority.js';
import { messageOf } from '../errors/behalf-error.js';
import type { DecisionEntry, Room } from '../journal/entry.js';
import type { Call } from '../journal/state.js';
import { search } from '../knowledge/search.js';
import { Activity } from '../loop/activity.js';
import type { Frame } from '../loop/frame.js';
import type { CallResult } from '../loop/middleware.js';
import { outcomeUnknown } from '../loop/turn.js';
import { riskLevel } from '../tools/risk.js';
import { sameInput } from '../tools/signature.js';
import type { Preview, Tool } from '../tools/tool.js';
import { askFor, consult } from './approval.js';
import { type Assessed, assess } from './assess.js';
import { CallContext, queryOf, resultOfBody } from './body.js';
import type { Place } from './order.js';
import { policy, type Ruling } from './policy.js';

const PENDING: CallResult = { outcome: 'pending', content: '' };
const INTERRUPTED: CallResult = {
  outcome: 'unknown',
  content: outcomeUnknown('the process stopped while the tool was running'),
};

function failed(frame: Frame, error: unknown): CallResult {
  frame.lastEnding = { status: 'threw', error };
  return { outcome: 'failed', content: messageOf(error) };
}

const denied = (reason: string): CallResult => ({
  outcome: 'denied',
  content: `Denied: ${reason}. The call did not run.`,
});

/** Whether an approval was given for the call as it now stands. A link that has moved since changes its targets. */
const covers = (
  { asked, answer }: Call,
  { risk, targets }: Assessed,
  { rule }: Ruling,
  askedUnder: string | undefined,
): boolean =>
  answer?.approved === true &&
  (risk === asked?.risk || (risk !== undefined && riskLevel(risk) === 'low')) &&
  sameInput(targets, asked?.targets) &&
  (rule !== 'repeat' || askedUnder === 'repeat');

/**
 * The only caller of tool bodies: validate input, scope, policy, approval, commit start, run.
 * The caller commits the result.
 */
export async function gate(
  frame: Frame,
  tool: Tool,
  call: Call,
  sent: unknown,
  place: Place | undefined,
): Promise<CallResult> {
  const { log, parked } = frame.host;
  const sleeper = call.started && parked.get(call.key);
  if (sleeper) return resultOfBody(frame, tool, call, sleeper, await sleeper.wake(frame, tool.timeoutMs));
  if (call.started && !(call.started.idempotent && tool.idempotent)) return INTERRUPTED;
  if (call.asked && !call.answer) await consult(frame, call);
  if (call.answer?.approved === false) return denied(call.answer.reason ?? 'a person refused it');

  let assessed: Assessed;
  // The writes ahead can change what this call would do, so it is rated after them.
  let blocked = place?.writesAhead ? await place.writesAhead : false;
  try {
    assessed = await assess(tool, call.part, sent);
  } catch (error) {
    return blocked ? PENDING : call.started ? INTERRUPTED : failed(frame, error);
  }

  const { input, risk, targets } = assessed;
  if (risk && riskLevel(risk) === 'low') place?.read();
  else if (place?.callsAhead) blocked = await place.callsAhead;

  const decision = (ruling: Ruling): DecisionEntry & Room => ({
    type: 'decision',
    v: 0,
    seq: 0,
    at: 0,
    callId: call.part.id,
    verdict: ruling.verdict,
    rule: ruling.rule,
    reason: ruling.reason,
    approver: ruling.approver,
    risk,
    targets,
    input: sent === call.input ? undefined : sent,
  });
  const deny = (ruling: Ruling): CallResult => {
    if (call.started) return INTERRUPTED;
    frame.record(decision(ruling));
    return denied(ruling.reason ?? 'it is not allowed');
  };

  if (frame.authority.own.rings.length > 0) refuseUnknownRules(frame.authority.own, frame.prepared?.offer.byName);
  const checkScope = (): Promise<string | undefined> =>
    refusal(frame.authority.own, { name: tool.name, input, targets }, call.started !== undefined);
  const outOfScope = await checkScope();
  if (outOfScope) return deny({ verdict: 'deny', rule: 'scope', reason: outOfScope });
  let ruling = await policy(frame, tool, assessed, sent);
  if (ruling.verdict === 'deny') return deny(ruling);

  if (!call.started) {
    if (call.asked && !call.answer) return PENDING;
    if (ruling.verdict === 'ask' && !covers(call, assessed, ruling, call.decision?.rule)) {
      let preview: Preview | undefined;
      try {
        preview = await tool.preview?.(input);
      } catch (error) {
        return blocked ? PENDING : failed(frame, error);
      }
      await askFor(frame, call, decision(ruling), preview);
      // Time has passed, so an answer from the approver in this process meets every check again.
      return call.answer ? gate(frame, tool, call, call.input, place) : PENDING;
    }
    if (call.answer) ruling = { verdict: 'allow', rule: 'approval' };
  }
  if (blocked) return PENDING;

  const knowledge = tool.retrieve ? await search(frame, tool.retrieve, queryOf(sent)) : [];
  // A filter or a search can take any time, and the scope may have expired or been revoked meanwhile.
  const lapsed = (tool.retrieve || frame.lineage.some(({ filter }) => filter)) && (await checkScope());
  if (lapsed) return deny({ verdict: 'deny', rule: 'scope', reason: lapsed });
  if (!call.started) {
    frame.assertLive();
    const spent = frame.authority.own.accounts.some(({ limited }) => limited)
      ? await chargeCall(frame.authority.own)
      : undefined;
    if (spent) return deny({ verdict: 'deny', rule: 'scope', reason: spent });
    frame.record(decision(ruling));
  }
  const rerun = call.started !== undefined;
  call.starting = !rerun;
  frame.record({
    type: 'tool-start',
    v: 0,
    seq: 0,
    at: 0,
    callId: call.part.id,
    idempotent: tool.idempotent ? true : undefined,
  });
  await log.commit();
  frame.assertLive();
  call.starting = false;

  const activity = new Activity(frame, call.key, tool.name);
  const ending = await activity.start(
    () => tool.run(input, new CallContext(activity, tool, call, knowledge)),
    tool.timeoutMs,
  );
  // A rerun that fails says nothing of the first attempt. A body that only spawns has its children's record instead.
  if (rerun && ending.status === 'threw' && !activity.hasSpawned) {
    return {
      outcome: 'unknown',
      content: outcomeUnknown(`it was interrupted, and running it again failed (${messageOf(ending.error)})`),
    };
  }
  return resultOfBody(frame, tool, call, activity, ending);
}
