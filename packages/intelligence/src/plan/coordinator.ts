import { Agent, type AgentDefinition, type Tool, ToolRegistry, type ToolResultPart, textOf, tool } from '@behalf/core';
import {
  type PlannerOptions,
  RUN_PLAN,
  readJson,
  type StepReply,
  type StrategyContext,
  transcriptOf,
  withLocalAuthority,
} from '@behalf/core/spi';
import type { Think } from '../prompts/ask-for-list.js';
import { sections } from '../prompts/sections.js';
import { rulesOf } from '../team/options.js';
import { outcomeSchema } from '../team/report.js';
import { Roster } from '../team/roster.js';
import { commissionOf, replyOf } from '../team/step.js';
import { teamwork } from '../team/teamwork.js';
import { planSchema } from './plan.js';
import { agentFor, type Planning, plan, planningOf } from './planning.js';
import { staff, TeamSpec } from './team-spec.js';

function rosterOf(spec: TeamSpec, planning: Planning): Roster {
  const roster = new Roster(undefined);
  staff(roster, spec, (config) => agentFor(config, planning));
  return roster;
}

/** The tool has no effect of its own and its children are remembered, so it is safe to enter again. */
const runPlan = (planning: Planning): Tool =>
  tool({
    name: RUN_PLAN,
    description: 'Runs a planned team.',
    input: planSchema,
    requiresConfirmation: true,
    idempotent: true,
    timeout: 0,
    preview: (input) => ({ kind: 'text', text: TeamSpec.from(input, planning).describe() }),
    run(input, { spawn }) {
      const spec = TeamSpec.from(input, planning);
      const roster = rosterOf(spec, planning);
      const task = spec.task ?? spec.subTasks.map(({ description }) => description).join('\n');
      return teamwork(roster.members(), rulesOf({ formation: spec.topology }), { task, spawn });
    },
  });

function conclude({ content, isError }: ToolResultPart): StepReply {
  const text = textOf(content);
  if (isError) {
    const code = text.startsWith('Denied') ? 'PLAN_DENIED' : 'PLAN_FAILED';
    return replyOf({ text, shortfall: { code, message: `The plan was not carried out. ${text}` } });
  }
  const json = readJson(text);
  // Middleware may have put something else in the place of the result.
  return replyOf((json.problem === undefined && outcomeSchema.safeParse(json.value).data) || { text });
}

async function step(context: StrategyContext, planning: Planning): Promise<StepReply> {
  const [last] = context.turn.at(-1)?.content ?? [];
  if (typeof last === 'object' && last.type === 'tool-result') return conclude(last);
  const { task, history = [] } = commissionOf(context);
  const earlier = history.length > 0 && `The conversation before the task:\n${transcriptOf(history)}`;
  const think: Think = (key, request) => context.think(`${context.step}-${key}`, request, planning.llm);
  const spec = await plan(think, sections(task, earlier), planning);
  const input = { ...spec.toJSON(), task };
  return { content: [{ type: 'tool-call', id: '', name: RUN_PLAN, input }], finish: 'tool-calls' };
}

/** An agent that plans a team for its input, asks once for approval of the plan, and runs the members as its children. */
export function coordinator({ llm, tools, maxAgents }: PlannerOptions): AgentDefinition {
  const planning = planningOf({ llm, toolRegistry: new ToolRegistry(tools), maxAgents });
  // It has no model of its own, so no context window makes the loop shorten the team's answer.
  return new Agent(
    withLocalAuthority({
      id: 'team',
      description: 'Plans a team for a task and runs it.',
      systemPrompt: 'Plans a team for the task, and runs it once the plan is approved.',
      tools: [runPlan(planning)],
      reasoningStrategy: {
        step: (context) => step(context, planning),
        member: (name, input) =>
          rosterOf(TeamSpec.from(planSchema.parse(input), planning), planning).definitionOf(name),
      },
      relaxed: ['CONFIRMATION_WITHOUT_FILTER'],
    }),
  ).definition;
}
