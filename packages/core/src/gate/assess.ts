import type { ToolCallPart } from '../messages/message.js';
import { thawed } from '../messages/plain-data.js';
import { shorten } from '../messages/shorten.js';
import { checkRisk, type Risk } from '../tools/risk.js';
import type { Awaitable, PerCall, Tool } from '../tools/tool.js';

/** A valid input, and what its tool says of it. */
export interface Assessed {
  readonly input: unknown;
  readonly risk: Risk | undefined;
  readonly targets: readonly string[] | undefined;
  readonly confirm: boolean;
}

const said = <Value extends string | boolean | readonly string[] | undefined>(
  about: PerCall<unknown, Value>,
  input: unknown,
): Awaitable<Value> => (typeof about === 'function' ? about(input) : about);

/** Validates an input and rates the call. What it throws is worded for the model. */
export async function assess(tool: Tool, { rawInput }: ToolCallPart, sent: unknown): Promise<Assessed> {
  if (sent === null && rawInput !== undefined) {
    throw new Error(
      `The arguments are not valid JSON: ${shorten(rawInput, 200)}. Call "${tool.name}" again with a JSON object.`,
    );
  }
  const pending = tool.check(thawed(sent ?? {}));
  const checked = 'then' in pending ? await pending : pending;
  if (checked.problem !== undefined) throw new Error(`Invalid input for "${tool.name}": ${checked.problem}`);
  const { value: input } = checked;
  const target = tool.target && (await said(tool.target, input));
  return {
    input,
    risk: tool.risk && checkRisk(tool.name, (await said(tool.risk, input)) ?? 'UNKNOWN'),
    targets: typeof target === 'string' ? [target] : target?.slice(),
    confirm: tool.requiresConfirmation ? Boolean(await said(tool.requiresConfirmation, input)) : false,
  };
}
