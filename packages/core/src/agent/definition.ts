import type { LiabilitySink } from '../authority/liability.js';
import type { Principal } from '../authority/principal.js';
import type { AuthorityScope } from '../authority/scope.js';
import type { HistoryRules } from '../context/history-rules.js';
import type { BehalfError } from '../errors/behalf-error.js';
import type { Approver } from '../gate/approval.js';
import type { ToolCallFilter } from '../gate/policy.js';
import type { Retrieve } from '../knowledge/knowledge.js';
import type { Middleware } from '../loop/middleware.js';
import type { ReasoningStrategy } from '../loop/strategy.js';
import type { SessionValues } from '../loop/values.js';
import type { Message, ToolCallPart } from '../messages/message.js';
import type { LLMClient, ModelSettings } from '../model/client.js';
import type { ResponseFormat } from '../model/output.js';
import type { Autonomy } from '../tools/risk.js';
import type { Awaitable, Tool } from '../tools/tool.js';

/** What `render` may look at. */
export interface RenderState {
  readonly sessionId: string;
  /** The id of the turn. */
  readonly runId: string;
  /** The text of the turn's input. */
  readonly task: string;
  /** The step that is rendered, counted from 1. */
  readonly step: number;
  /** False when the step's reply is already recorded, and it is rendered again after a pause or a restart. */
  readonly fresh: boolean;
  readonly values: SessionValues;
  /** The model's view of the conversation. */
  readonly messages: readonly Message[];
  readonly signal: AbortSignal;
}

/** A finished step. `final`: it made no call, so the turn is about to end. */
export interface StepSummary {
  readonly step: number;
  readonly text: string;
  readonly calls: readonly ToolCallPart[];
  readonly final: boolean;
}

/** Everything about the next step that a front end decides. Returning the same objects again costs nothing. */
export interface Step {
  readonly instructions: string;
  readonly tools: readonly Tool[];
  /** A child with none uses its parent's. */
  readonly model?: LLMClient;
  readonly fallback?: readonly LLMClient[];
  readonly settings?: ModelSettings;
  readonly responseFormat?: ResponseFormat;
  /** Text that changes from step to step. It is added after the history when it changes, so the cached prefix holds. */
  readonly context?: string;
  readonly history?: HistoryRules;
  readonly strategy?: ReasoningStrategy;
  /** Called when the step is over. Text returned for a final step goes to the model, and the turn keeps going. */
  afterStep?(summary: StepSummary): Awaitable<string | undefined>;
}

/** An agent as every front end describes it and the one loop runs it. */
export interface AgentDefinition {
  readonly id: string;
  readonly name: string;
  readonly description: string;
  readonly principal: Principal;
  readonly scope: AuthorityScope;
  readonly maxSteps: number;
  readonly middleware: readonly Middleware[];
  render(state: RenderState): Awaitable<Step>;
  /** For its runs as a child: calls `listener` when the agent stops, at once if it has. Returns the function that stops listening. */
  readonly onStop?: (listener: (reason: BehalfError) => void) => () => void;
  readonly tenantId?: string;
  readonly sink?: LiabilitySink;
  readonly filter?: ToolCallFilter;
  /** Asked for each call, so it can change in mid-run. */
  readonly autonomy?: () => Autonomy;
  readonly approver?: Approver;
  /** How long an approval waits before it counts as denied; 0 is for ever. Default 24 hours. */
  readonly approvalTimeoutMs?: number;
  /** Searched once a turn, with the text of its input. */
  readonly retrieve?: Retrieve;
  /** Looks up the price of a model that was given none, even without a spend ceiling. */
  readonly trackCost?: boolean;
}
