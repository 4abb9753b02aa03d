import type { Principal } from '../authority/principal.js';
import { BehalfError } from '../errors/behalf-error.js';
import { type Lookalikes, refuseLookalikes } from '../errors/lookalikes.js';
import type { Retrieve } from '../knowledge/knowledge.js';
import type { Passage } from '../knowledge/retriever.js';
import type { Spawn } from '../loop/activity.js';
import type { SessionValues } from '../loop/values.js';
import type { MediaPart, Message, TextPart } from '../messages/message.js';
import type { LLMClient, ToolSpec } from '../model/client.js';
import { type Duration, toMillis } from '../time/duration.js';
import { noteToolName } from './known-names.js';
import { checkRisk, type Risk } from './risk.js';
import { type Check, checkerOf, type Infer, type JsonSchema, jsonSchemaOf, type Schema } from './schema.js';

export type Awaitable<T> = T | PromiseLike<T>;

/** What a tool's body is given besides its input. */
export interface ToolContext {
  /** Fires when the run is aborted or the tool times out. */
  readonly signal: AbortSignal;
  /** Unique to this call, and the same if the call is rerun after a crash. */
  readonly idempotencyKey: string;
  readonly principal: Principal;
  readonly tenantId: string | undefined;
  readonly sessionId: string;
  /** The session's stored values. */
  readonly values: SessionValues;
  /** Passages from the knowledge entries that are bound to this action. */
  readonly knowledge: readonly Passage[];
  /** Runs another agent as a child, within what this agent may delegate. */
  readonly spawn: Spawn;
  /** One model call without tools, journalled and counted. It uses the role's own model where there is one. */
  readonly ask: (prompt: string | readonly Message[], model?: LLMClient) => Promise<string>;
}

/** What an approver is shown besides the input. */
export interface Preview {
  readonly kind: 'diff' | 'command' | 'text';
  readonly text: string;
}

/** Something said of a call: a fixed value, or a function of its validated input. */
export type PerCall<Input, Value> = Value | { of(input: Input): Awaitable<Value> }['of'];

interface ToolBehaviour<Input, Output> {
  /** Returns text, any JSON value, or `toolContent(...)`. A thrown error goes to the model as a failed call. */
  run(input: Input, context: ToolContext): Awaitable<Output>;
  /** Always asks a person first, whatever the filter and the autonomy level. */
  readonly requiresConfirmation?: PerCall<Input, boolean>;
  /** Puts the tool under the autonomy table. A tool with no risk runs unasked. */
  readonly risk?: PerCall<Input, Risk>;
  /** What the call acts on (a host, a path, an account), for a scope's `targets`. */
  readonly target?: PerCall<Input, string | readonly string[] | undefined>;
  /** Built only when a person is asked. If it throws, the call fails with that error and nobody is asked. */
  preview?(input: Input): Awaitable<Preview | undefined>;
  /** Safe to run again with the same `idempotencyKey` when a crash left its outcome unknown. */
  readonly idempotent?: boolean;
}

export interface ToolConfig<S extends Schema = Schema, Output = unknown> extends ToolBehaviour<Infer<S>, Output> {
  /** Up to 64 letters, digits, `_` and `-`. */
  readonly name: string;
  readonly description: string;
  /** An object schema. Leave it out for a tool with no input. */
  readonly input?: S;
  /** Default 2 minutes; 0 never times out. */
  readonly timeout?: Duration;
}

/** A tool, made by `tool()`. Only the gate calls `run`. */
export interface Tool<Input = unknown, Output = unknown> extends ToolSpec, ToolBehaviour<Input, Output> {
  readonly check: Check;
  readonly timeoutMs: number;
  /** The model behind `ctx.ask`, for an action of a role that has its own. */
  readonly model?: LLMClient;
  /** Searches the knowledge that is bound to this action. */
  readonly retrieve?: Retrieve;
}

/** Tools that are loaded late or that change, such as an MCP server's. */
export interface Toolset {
  /** Asked before every step, so it should answer from memory, with the same array while nothing has changed. */
  tools(): Awaitable<readonly Tool[]>;
  /** Called when an agent that holds the toolset stops. */
  close?(): Awaitable<void>;
}

/** Anything that `.tools(...)` takes. */
export type ToolSource = Tool | Toolset | readonly ToolSource[];

const DEFAULT_TIMEOUT_MS = 120_000;
const NO_INPUT: JsonSchema = { type: 'object', properties: {} };

/** The names that every provider accepts. */
export const TOOL_NAME: RegExp = /^[a-zA-Z0-9_-]{1,64}$/;

const LOOKALIKES: Lookalikes = {
  requiresConfirmation: /confirm|approv/i,
  input: /^(parameters|inputSchema|input_schema|schema)$/,
  run: /^(execute|handler|func|invoke)$/,
  risk: /^risk_?level$/i,
  target: /^targets$/,
};

/** Defines a tool. Throws `INVALID_SCHEMA` unless its input is an object schema. */
export function tool<S extends Schema = JsonSchema, Output = unknown>(
  config: ToolConfig<S, Output>,
): Tool<Infer<S>, Output> {
  refuseLookalikes(`Tool "${config.name}"`, config, LOOKALIKES);
  const { input = NO_INPUT, timeout = DEFAULT_TIMEOUT_MS, ...rest } = config;
  const parameters = jsonSchemaOf(input, `tool "${config.name}"`);
  if (parameters.type !== 'object') {
    throw new BehalfError(
      'INVALID_SCHEMA',
      `The input of tool "${config.name}" must be an object schema. Wrap it, as in z.object({ value: ... }).`,
    );
  }
  if (typeof config.risk === 'string') checkRisk(config.name, config.risk);
  noteToolName(config.name);
  return { ...rest, parameters, check: checkerOf(input), timeoutMs: toMillis(timeout) };
}

/** A tool's result that holds images or files. */
interface RichContent {
  readonly type: 'tool-content';
  readonly parts: readonly (TextPart | MediaPart)[];
}

/** Lets a tool return images and files to the model. */
export const toolContent = (...parts: (TextPart | MediaPart)[]): RichContent => ({ type: 'tool-content', parts });

/** Whether a tool's return value was made by `toolContent`. */
export const isToolContent = (value: unknown): value is RichContent =>
  typeof value === 'object' && value !== null && 'type' in value && value.type === 'tool-content' && 'parts' in value;
