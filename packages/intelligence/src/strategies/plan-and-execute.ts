import { textOf } from '@behalf/core';
import type { ReasoningStrategy, StrategyContext } from '@behalf/core/spi';
import { z } from 'zod';
import { askForList } from '../prompts/ask-for-list.js';
import { numbered, quotes, sections } from '../prompts/sections.js';
import { countOf } from '../settings.js';
import { isProse, situationOf, thinker, unformatted, withNote } from './asides.js';

export interface PlanAndExecuteOptions {
  /** The most items of a plan. Default 8. */
  readonly maxItems?: number;
  /** How often a failed call leads to a new plan for what is left. Default 2. */
  readonly maxReplans?: number;
}

const PROGRESS = 'plan-and-execute';

const progressSchema = z.object({
  items: z.array(z.string()),
  /** One for each finished item. */
  results: z.array(z.string()),
  /** The steps in which a plan was made. */
  plannedAt: z.array(z.number()),
});

type Progress = z.infer<typeof progressSchema>;

const doneSoFar = ({ items, results }: Progress): string =>
  quotes(
    'Done so far:',
    results.map((result, index) => [`${index + 1}. ${items[index]}`, result]),
  );

const lastCallFailed = ({ turn }: StrategyContext): boolean => {
  const content = turn.findLast(({ role }) => role === 'tool' || role === 'assistant')?.content;
  return typeof content === 'object' && content.some((part) => part.type === 'tool-result' && part.isError);
};

/** Plans what is left. Finished items stay as they are. */
async function replan(context: StrategyContext, progress: Progress, maxItems: number): Promise<Progress> {
  const { items, results, plannedAt } = progress;
  const left = await askForList(thinker(context, 'plan'), {
    field: 'steps',
    item: z.string().trim().min(1),
    instructions: `Understand what the user last asked for, and devise a plan for the assistant: as few steps as it needs, at most ${maxItems}, in order, with none missing. Do not carry it out. Reply with JSON only, in this form:\n{"steps":["...","..."]}`,
    prompt: sections(
      situationOf(context),
      items.length > 0 && `A call has failed under this plan:\n${numbered(items)}`,
      doneSoFar(progress),
      items.length > 0 && 'Plan only what is left to do.',
    ),
    problems: ({ length }) =>
      length >= 1 && length <= maxItems ? [] : [`it has ${length} steps, not 1 to ${maxItems}`],
  });
  return { items: [...items.slice(0, results.length), ...left], results, plannedAt: [...plannedAt, context.step] };
}

/** Writes a plan, carries out its items one by one, plans again when a call fails, and answers from the results. */
export function planAndExecute({ maxItems = 8, maxReplans = 2 }: PlanAndExecuteOptions = {}): ReasoningStrategy {
  countOf('maxItems', maxItems);
  countOf('maxReplans', maxReplans, 0);
  return {
    async step(context) {
      const { request, values, step, think, generate } = context;
      let progress = progressSchema.safeParse(values.get(PROGRESS)).data ?? { items: [], results: [], plannedAt: [] };
      const keep = (next: Progress): void => {
        progress = next;
        values.set({ [PROGRESS]: next }, { momentary: [PROGRESS] });
      };
      const { plannedAt } = progress;
      const mayReplan = plannedAt.length <= maxReplans && !plannedAt.includes(step);
      if (plannedAt.length === 0 || (mayReplan && lastCallFailed(context)))
        keep(await replan(context, progress, maxItems));

      for (let index = progress.results.length; index < progress.items.length; index++) {
        const note = sections(
          `Your plan:\n${numbered(progress.items)}`,
          doneSoFar(progress),
          `Now do only step ${index + 1}: ${progress.items[index]}\nCall a tool if it still needs one. Otherwise state its result.`,
        );
        const reply = await think(`${step}-item-${index}`, withNote(unformatted(request), note));
        if (!isProse(reply)) return reply;
        keep({ ...progress, results: [...progress.results, textOf(reply.content)] });
      }
      return generate(
        withNote(request, sections(doneSoFar(progress), 'The plan is carried out. Now answer the user.')),
      );
    },
  };
}
