import { Agent, AuthorityScope, BehalfError, type LLMClient, type ModelRef, type ToolRegistry } from '@behalf/core';
import { clientOf, shorten, withLocalAuthority } from '@behalf/core/spi';
import { askForList, type Think } from '../prompts/ask-for-list.js';
import { sections } from '../prompts/sections.js';
import { choiceOf, countOf } from '../settings.js';
import { TeamFormation } from '../team/member.js';
import { type AgentConfig, configProblems, configReply, type SubTask, subTaskProblems, subTaskReply } from './plan.js';
import { TeamSpec } from './team-spec.js';

const DEFAULT_MAX_AGENTS = 8;
const DESCRIPTION_CHARS = 300;

export interface PlanningOptions {
  /** Writes the plans. */
  readonly llm: ModelRef;
  /** The tools that agents may be given. */
  readonly toolRegistry: ToolRegistry;
  /** The most subtasks of a plan. Default 8. */
  readonly maxAgents?: number;
  /** Used in the place of the topology that the graph suggests. Dependencies hold under every one. */
  readonly preferredTopology?: TeamFormation | null;
}

export interface Planning {
  readonly llm: LLMClient;
  readonly toolRegistry: ToolRegistry;
  readonly maxAgents: number;
  readonly preferredTopology?: TeamFormation;
}

/** Checks a planner's options, and fills in the defaults. */
export function planningOf(options: Partial<PlanningOptions>): Planning {
  const { llm, toolRegistry, maxAgents = DEFAULT_MAX_AGENTS, preferredTopology } = options;
  if (!llm || typeof toolRegistry?.names !== 'function') {
    const lacks = [!llm && '.llm(client)', !toolRegistry?.names && '.toolRegistry(new ToolRegistry(tools))'];
    throw new BehalfError(
      'INVALID_SETTING',
      `An AutoTeamBuilder is not complete. Call ${lacks.filter(Boolean).join(' and ')}.`,
    );
  }
  return {
    llm: clientOf(llm),
    toolRegistry,
    maxAgents: countOf('maxAgents', maxAgents),
    preferredTopology: preferredTopology ? choiceOf('topology', preferredTopology, TeamFormation) : undefined,
  };
}

function toolsIn(toolRegistry: ToolRegistry): string {
  const lines = toolRegistry
    .tools()
    .map(({ name, description }) => `- ${name}: ${shorten(description, DESCRIPTION_CHARS)}`);
  return lines.length > 0 ? `Tools:\n${lines.join('\n')}` : 'There are no tools.';
}

/** The first model call: the task as subtasks. */
export async function decompose(think: Think, task: string, planning: Planning): Promise<SubTask[]> {
  if (task.trim() === '')
    throw new BehalfError('INVALID_INPUT', 'The task is blank. Say in a sentence what the team is to do.');
  return askForList(think, {
    field: 'subtasks',
    item: subTaskReply,
    bare: true,
    instructions: `Split the task into subtasks, one for each agent of a team.
- Use as few as the task needs, and at most ${planning.maxAgents}. Together they must cover all of the task.
- "name" is short and unique.
- "description" says all that its agent must know and do.
- "dependencies" lists the names of the subtasks whose results it needs, or is [].
Reply with JSON only, in this form:
{"subtasks":[{"name":"first","description":"...","dependencies":[]},{"name":"second","description":"...","dependencies":["first"]}]}`,
    prompt: sections(toolsIn(planning.toolRegistry), `Task:\n${task}`),
    problems: (subTasks) => subTaskProblems(subTasks, planning),
  });
}

/** Both model calls: the subtasks, and then the agents for all of them at once. */
export async function plan(think: Think, task: string, planning: Planning): Promise<TeamSpec> {
  const subTasks = await decompose(think, task, planning);
  const agentConfigs = await askForList(think, {
    field: 'agents',
    item: configReply,
    bare: true,
    instructions: `Describe one agent for each subtask.
- "name" is the name of its subtask, exactly.
- "role" is a job title.
- "systemPrompt" tells the agent how to work, in a few sentences.
- "tools" lists only those of the given tools that the subtask needs, or is [].
Reply with JSON only, in this form:
{"agents":[{"name":"first","role":"...","systemPrompt":"...","tools":[]}]}`,
    prompt: sections(
      toolsIn(planning.toolRegistry),
      `Task:\n${task}`,
      `Subtasks:\n${subTasks.map(({ name, description }) => `- ${name}: ${description}`).join('\n')}`,
    ),
    problems: (configs) => configProblems(subTasks, configs, planning),
  });
  return TeamSpec.from({ task, subTasks, agentConfigs, topology: planning.preferredTopology }, planning);
}

/** An agent with a local principal that has, and may call, only the tools of its config. */
export const agentFor = ({ name, role, systemPrompt, tools }: AgentConfig, { llm, toolRegistry }: Planning): Agent =>
  new Agent(
    withLocalAuthority({
      id: name,
      name,
      description: role,
      model: llm,
      systemPrompt: sections(`Your role: ${role}`, systemPrompt),
      tools: tools.map((each) => toolRegistry.get(each)),
      authorityScope: AuthorityScope.of({ actions: tools, delegable: { actions: ['*'] } }),
      // Its requests go to the team's approver.
      relaxed: ['CONFIRMATION_WITHOUT_FILTER'],
    }),
  );
