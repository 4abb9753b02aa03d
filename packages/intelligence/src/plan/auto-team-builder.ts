import {
  Agent,
  type AgentSettings,
  type AuthorityScope,
  type MemoryStore,
  type ModelRef,
  type RunOptions,
  type ToolRegistry,
} from '@behalf/core';
import { expectDone, withLocalAuthority } from '@behalf/core/spi';
import type { Think } from '../prompts/ask-for-list.js';
import type { TeamFormation } from '../team/member.js';
import { replyOf } from '../team/step.js';
import { type AgentConfig, type SubTask, subTaskReply } from './plan.js';
import { agentFor, decompose, type Planning, type PlanningOptions, plan, planningOf } from './planning.js';
import { TeamSpec } from './team-spec.js';

type SessionSettings = Pick<
  AgentSettings,
  'id' | 'principal' | 'authorityScope' | 'memoryStore' | 'tenantId' | 'middleware' | 'trackCost'
>;

/** The settings that it shares with an agent are those of the planning, and not of the team that is planned. */
export interface AutoTeamOptions extends PlanningOptions, SessionSettings {}

type Job = (think: Think, task: string, planning: Planning) => Promise<unknown>;

/** An agent whose one step does a job of planning, and answers with the result as JSON. */
const plannerFor = (job: Job, planning: Planning, { id = 'planner', ...settings }: SessionSettings): Agent =>
  new Agent(
    withLocalAuthority({
      ...settings,
      id,
      systemPrompt: 'Plans a team for the task.',
      reasoningStrategy: {
        async step({ think, task }) {
          const planned = await job((key, request) => think(key, request, planning.llm), task, planning);
          return replyOf({ text: JSON.stringify(planned) });
        },
      },
      // It calls no tool, and may share its scope with the team that does.
      relaxed: ['UNUSED_INPUT_RULE'],
    }),
  );

async function answerOf(planner: Agent, task: string, options: RunOptions | undefined): Promise<string> {
  const result = await planner.run(task, options);
  // As it is, so that a `PlanError` keeps the model's reply.
  if (result.error) throw result.error;
  return expectDone(result).text;
}

/** Plans a team from a sentence, each time in a session of its own. It runs nothing. */
export class AutoTeamBuilder {
  readonly #planning: Planning;
  readonly #splitter: Agent;
  readonly #planner: Agent;

  static builder(): AutoTeamSetup {
    return new AutoTeamSetup();
  }

  constructor({ llm, toolRegistry, maxAgents, preferredTopology, ...settings }: Partial<AutoTeamOptions>) {
    this.#planning = planningOf({ llm, toolRegistry, maxAgents, preferredTopology });
    this.#splitter = plannerFor(decompose, this.#planning, settings);
    this.#planner = plannerFor(plan, this.#planning, settings);
  }

  /** Splits a task into subtasks, in one model call if the reply is valid. Throws `PlanError` after three that are not. */
  async decompose(task: string, options?: RunOptions): Promise<SubTask[]> {
    return subTaskReply.array().parse(JSON.parse(await answerOf(this.#splitter, task, options)));
  }

  /** The whole plan, in two model calls if the replies are valid. */
  async buildTeam(task: string, options?: RunOptions): Promise<TeamSpec> {
    return TeamSpec.from(await answerOf(this.#planner, task, options), this.#planning);
  }

  /** A factory for `toGroup`: agents on this builder's model, each with only the tools of its config. */
  readonly agentFactory = (config: AgentConfig): Agent => agentFor(config, this.#planning);
}

/** Collects the options of an `AutoTeamBuilder`. */
export class AutoTeamSetup {
  #options: Partial<AutoTeamOptions> = {};

  /** Required. */
  llm(llm: ModelRef): this {
    return this.options({ llm });
  }

  /** Required. */
  toolRegistry(toolRegistry: ToolRegistry): this {
    return this.options({ toolRegistry });
  }

  /** Default 8. */
  maxAgents(maxAgents: number): this {
    return this.options({ maxAgents });
  }

  /** Default `null`: the graph decides. */
  preferredTopology(preferredTopology: TeamFormation | null): this {
    return this.options({ preferredTopology });
  }

  /** Planning counts against its budget. Give the team the same one, and a single budget covers both. */
  authorityScope(authorityScope: AuthorityScope): this {
    return this.options({ authorityScope });
  }

  /** Keeps the journal of each planning, under the agent id `planner` unless `id` gives another. */
  memoryStore(memoryStore: MemoryStore): this {
    return this.options({ memoryStore });
  }

  /** Sets any of the options, those with no method of their own included. */
  options(options: Partial<AutoTeamOptions>): this {
    this.#options = { ...this.#options, ...options };
    return this;
  }

  build(): AutoTeamBuilder {
    return new AutoTeamBuilder(this.#options);
  }
}
