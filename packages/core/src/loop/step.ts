import { fitContext, needsFitting, stepBytes } from '../context/fit.js';
import { visible } from '../context/history-rules.js';
import { addNotes } from '../context/notes.js';
import { BehalfError } from '../errors/behalf-error.js';
import { search } from '../knowledge/search.js';
import type { ModelRequest } from '../model/client.js';
import { sameInput } from '../tools/signature.js';
import { Activity } from './activity.js';
import type { Frame } from './frame.js';
import { generate } from './generate.js';
import type { Prepared } from './prepare.js';
import { recordReply } from './reply.js';
import type { StepReply, StrategyContext } from './strategy.js';

function notePrompt(frame: Frame, { system, offer }: Prepared): void {
  const { thread } = frame;
  const content = system?.content ?? '';
  const instructions = content === thread.instructions ? undefined : content;
  const sameTools = thread.tools !== undefined && sameInput(thread.tools, offer.specs);
  // Equal lists are compared by their text only once.
  if (sameTools) thread.tools = offer.specs;
  if (instructions !== undefined || !sameTools)
    frame.record({ type: 'prompt', instructions, tools: sameTools ? undefined : offer.specs });
}

function requestOf({ thread, turn }: Frame, { step, model, system, offer, format }: Prepared): ModelRequest {
  const history = visible(thread.view, step.history);
  // Where a format keeps a model from calling tools, the tools come first and the format in a call of its own.
  const apart = format && model?.formatExcludesTools && offer.specs.length > 0;
  const formatting = turn.repairs > 0;
  const messages = system ? history.toSpliced(0, 0, system) : history.slice();
  const offered = offer.specs.length > 0 && !(apart && formatting);
  const request: ModelRequest = offered ? { messages, tools: offer.specs } : { messages };
  const responseFormat = apart && !formatting ? undefined : format?.wire;
  return step.settings || responseFormat
    ? { ...step.settings, ...request, ...(responseFormat && { responseFormat }) }
    : request;
}

/** Runs the strategy's step. It gives nothing when the step must wait for a child's approval. */
async function reason(frame: Frame, prepared: Prepared, request: ModelRequest): Promise<StepReply | undefined> {
  const { turn, thread } = frame;
  const { models } = prepared;
  const activity = new Activity(frame, `${turn.input.runId}-${turn.steps + 1}`);
  const { cancellation } = activity;
  const context: StrategyContext = {
    request,
    tools: prepared.offer.tools,
    task: turn.task,
    turn: thread.view.messages.slice(thread.view.liveFrom),
    step: turn.steps + 1,
    signal: cancellation.signal,
    values: frame.values,
    spawn: activity.spawn,
    recall: (key) => turn.asides?.get(key),
    generate: (sent = request) =>
      generate(frame, sent, {
        models,
        cancellation,
        stream: true,
        bytes: sent === request ? stepBytes(frame, prepared) : undefined,
      }),
    async think(key, sent, model) {
      const known = turn.asides?.get(key);
      if (known) return known;
      const reply = await generate(frame, sent, { models: model ? [model] : models, cancellation });
      frame.record({ type: 'aside', key, content: reply.content, finish: reply.finish });
      await frame.host.log.commit();
      return reply;
    },
  };
  let reply: StepReply | undefined;
  const ending = await activity.start(async () => {
    reply = await prepared.step.strategy?.step?.(context);
  }, 0);
  // Whatever the strategy left running is of no use now.
  cancellation.cancel();
  if (ending.status === 'threw') throw ending.error;
  return ending.status === 'returned' ? reply : undefined;
}

function ask(frame: Frame, prepared: Prepared, request: ModelRequest, bytes: number): Promise<StepReply | undefined> {
  if (prepared.step.strategy?.step) return reason(frame, prepared, request);
  return generate(frame, request, { models: prepared.models, stream: true, bytes });
}

/** Calls the model once and records its reply. False means that the step is paused. */
export async function takeStep(frame: Frame, prepared: Prepared): Promise<boolean> {
  const { agent, turn } = frame;
  if (agent.retrieve && turn.steps === 0 && !turn.passages) await search(frame, agent.retrieve, turn.task);
  notePrompt(frame, prepared);
  addNotes(frame, prepared);
  if (needsFitting(frame, prepared) && (await fitContext(frame, prepared))) {
    // What was evicted may have held a passage or the state that this step relies on.
    addNotes(frame, prepared);
    await fitContext(frame, prepared);
  }
  frame.record({ type: 'step', v: 0, seq: 0, at: 0 });
  await frame.host.log.commit();

  let reply: StepReply | undefined;
  try {
    reply = await ask(frame, prepared, requestOf(frame, prepared), stepBytes(frame, prepared));
  } catch (error) {
    if (!BehalfError.is(error, 'CONTEXT_OVERFLOW') || !(await fitContext(frame, prepared, true))) throw error;
    addNotes(frame, prepared);
    await frame.host.log.commit();
    reply = await ask(frame, prepared, requestOf(frame, prepared), stepBytes(frame, prepared));
  }
  if (reply) recordReply(frame, prepared, reply);
  return reply !== undefined;
}
