import { BehalfError, messageOf } from '../errors/behalf-error.js';
import { isStoreFailure } from '../journal/journal.js';
import type { Call } from '../journal/state.js';
import type { Frame } from '../loop/frame.js';
import { type CallResult, type Middleware, nest, type ToolCall } from '../loop/middleware.js';
import type { Prepared } from '../loop/prepare.js';
import { closeChildren, outcomeUnknown } from '../loop/turn.js';
import { thawed } from '../messages/plain-data.js';
import type { Tool } from '../tools/tool.js';
import { gate } from './gate.js';
import { Place } from './order.js';

const MOST_NAMES = 50;

function noSuchTool({ offer }: Prepared, { part, started }: Call): CallResult {
  if (started)
    return { outcome: 'unknown', content: outcomeUnknown('the tool was interrupted and is no longer offered') };
  const names = offer.specs.slice(0, MOST_NAMES).map(({ name }) => name);
  return {
    outcome: 'failed',
    content: `There is no tool "${part.name}". The tools are: ${names.join(', ') || 'none'}.`,
  };
}

/** Takes a call through the middleware to the gate, whose outcome is the one that counts. */
async function throughMiddleware(frame: Frame, tool: Tool, call: Call, place: Place | undefined): Promise<CallResult> {
  const { info } = frame;
  const resumed = call.decision !== undefined;
  let gated: Promise<CallResult> | undefined;
  const enter = nest<Middleware, ToolCall, CallResult>(
    frame.middleware,
    (layer, sent: ToolCall, next) => (layer.tool ? layer.tool(sent, next, info) : next(sent)),
    // What was once put to a person or started stays as it was.
    ({ input }) => (gated ??= gate(frame, tool, call, resumed ? call.input : input, place)),
  );
  let content: CallResult['content'] | undefined;
  let failure = '';
  try {
    ({ content } = await enter({
      id: call.part.id,
      name: tool.name,
      input: thawed(call.part.input),
      resumed,
    }));
  } catch (error) {
    // An outage is no verdict on the call, so the turn stays open.
    if (!gated && BehalfError.is(error) && isStoreFailure(error)) throw error;
    failure = messageOf(error);
  }
  // The middleware may have been there to redact the result, so the model does not get it raw.
  if (gated)
    return {
      outcome: (await gated).outcome,
      content: content ?? `The result was withheld, because a middleware failed: ${failure}`,
    };
  if (call.started)
    return { outcome: 'unknown', content: outcomeUnknown('a middleware kept the interrupted call from going on') };
  return content === undefined ? { outcome: 'denied', content: `Denied: ${failure}` } : { outcome: 'not-run', content };
}

async function settle(frame: Frame, prepared: Prepared, call: Call, place: Place | undefined): Promise<boolean> {
  const { log } = frame.host;
  const tool = prepared.offer.byName.get(call.part.name);
  const wrapped = frame.middleware.some((layer) => layer.tool);
  const { outcome, content } = !tool
    ? noSuchTool(prepared, call)
    : await (wrapped ? throughMiddleware(frame, tool, call, place) : gate(frame, tool, call, call.input, place));
  if (outcome !== 'pending') {
    frame.assertLive();
    closeChildren(log, frame.thread, 'its parent was interrupted', call.key);
    frame.record({ type: 'tool-result', v: 0, seq: 0, at: 0, callId: call.part.id, outcome, content });
    await log.commit();
  }
  place?.leave(outcome === 'pending');
  return outcome !== 'pending';
}

/** Settles the open calls of a step, in parallel where their risk allows. False means that some wait for approval. */
export async function runCalls(frame: Frame, prepared: Prepared): Promise<boolean> {
  let last: Place | undefined;
  const settled = frame.turn.calls
    .filter(({ result }) => !result)
    .map((call) => {
      if (!prepared.offer.byName.get(call.part.name)?.risk) return settle(frame, prepared, call, undefined);
      last = new Place(last);
      return settle(frame, prepared, call, last);
    });
  return (await Promise.all(settled)).every(Boolean);
}
