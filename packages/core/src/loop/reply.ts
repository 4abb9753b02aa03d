import type { Problem } from '../errors/behalf-error.js';
import { callsOf, type ReplyPart, type ToolCallPart, textOf } from '../messages/message.js';
import { hasSubstance, withUniqueId } from '../messages/pairing.js';
import { readJson } from '../model/output.js';
import type { Frame } from './frame.js';
import type { Prepared } from './prepare.js';
import type { StepReply } from './strategy.js';

const OUTPUT_LIMIT: Problem = {
  code: 'OUTPUT_LIMIT',
  message:
    'The reply was truncated at the output token limit, and none of its calls were run. Raise maxTokens, or ask for less.',
};

const LOOKS_LIKE_CALL = /^\s*(```(json)?\s*|<tool_call>\s*)?\{\s*"(name|type)"\s*:/;

/** The call that a small model printed instead of making, when that is its whole reply. */
function printedCall(text: string, { offer }: Prepared): ToolCallPart | undefined {
  if (!LOOKS_LIKE_CALL.test(text) || !/(\}|```|<\/tool_call>)$/.test(text.trimEnd())) return undefined;
  const json = readJson(text);
  if (json.problem !== undefined) return undefined;
  const { name, arguments: args, parameters } = Object(json.value);
  const input: unknown = args ?? parameters;
  return offer.byName.has(name) && typeof input === 'object' ? { type: 'tool-call', id: '', name, input } : undefined;
}

function shortfallOf({ shortfall, finish, refusal }: StepReply): Problem | undefined {
  if (shortfall) return shortfall;
  if (finish === 'refusal')
    return { code: 'MODEL_REFUSED', message: `The model refused${refusal ? `: ${refusal}` : ' to answer.'}` };
  return finish === 'length' ? OUTPUT_LIMIT : undefined;
}

/** Records a step's reply. The calls of one that was cut off or refused are dropped, so they can never run. */
export function recordReply(frame: Frame, prepared: Prepared, reply: StepReply): void {
  const shortfall = shortfallOf(reply);
  let parts: readonly ReplyPart[] = reply.content;
  for (const { code, message } of reply.warnings ?? []) frame.warn(code, message);

  const text = textOf(parts);
  const printed = shortfall || parts.some(({ type }) => type === 'tool-call') ? undefined : printedCall(text, prepared);
  if (printed && prepared.model?.recoverToolCalls)
    parts = [...parts.filter(({ type }) => type === 'reasoning'), printed];
  else if (printed) {
    frame.warn(
      'TOOL_CALL_AS_TEXT',
      `The model printed a call to "${printed.name}" instead of making it, so nothing ran. Use a model with tool support, or set recoverToolCalls on its client.`,
    );
  }

  const { callIds } = frame.host.log.state;
  // A guest cannot know which ids the other members have taken.
  if (frame.host.guest) for (const { id } of callsOf(parts)) callIds.add(id);
  const content = parts
    .filter((part) => (part.type === 'tool-call' ? !shortfall : hasSubstance(part)))
    .map((part) => (part.type === 'tool-call' ? withUniqueId(part, callIds) : part));
  // A model that does not stream still reaches listeners as a delta.
  if (!frame.streamed && text) frame.stream({ type: 'text-delta', text });
  frame.record({ type: 'reply', v: 0, seq: 0, at: 0, content, finish: reply.finish, shortfall, output: reply.output });
  frame.streamed = '';
}
