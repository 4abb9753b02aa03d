import { BehalfError, type Message, type ModelReply, type ModelRequest, textOf } from '@behalf/core';
import { jsonSchemaOf, readJson } from '@behalf/core/spi';
import type { z } from 'zod';
import { oneLine, spoken } from './sections.js';

const MOST_ATTEMPTS = 3;
const MOST_PROBLEMS = 10;

/** One model call. `key` tells the calls of a job apart, so that a journal can remember each. */
export type Think = (key: string, request: ModelRequest) => Promise<ModelReply>;

/** A plan that cannot be used. Its code is `INVALID_PLAN`. */
export class PlanError extends BehalfError {
  override name = 'PlanError';
  /** The model's last reply, if a model wrote the plan. */
  readonly reply: string | undefined;

  constructor(message: string, reply?: string) {
    super('INVALID_PLAN', message);
    this.reply = reply;
  }
}

/** Several problems as one clause of bounded length. */
export function listProblems(problems: readonly string[]): string {
  const more = problems.length - MOST_PROBLEMS;
  return oneLine([...problems.slice(0, MOST_PROBLEMS), ...(more > 0 ? [`and ${more} more`] : [])].join('; '));
}

/** What a schema found wrong, each with its place. */
export const problemsIn = ({ issues }: z.ZodError): string[] =>
  issues.map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message));

/** A request for `{ [field]: Item[] }`. */
interface ListQuestion<Item> {
  readonly field: string;
  readonly item: z.ZodType<Item>;
  readonly instructions: string;
  readonly prompt: string;
  /** Sends back JSON that stands among prose, which may hold a part of the answer that the JSON lacks. */
  readonly bare?: boolean;
  /** What is wrong with a list that has the right shape. */
  readonly problems: (items: readonly Item[]) => readonly string[];
}

/** Small models drop the wrapping object or respell its key. With one list in the reply, neither is ambiguous. */
function listIn(value: unknown, field: string): unknown {
  if (Array.isArray(value)) return value;
  const fields: Record<string, unknown> = Object(value);
  const entries = Object.values(fields);
  return fields[field] ?? (entries.length === 1 ? entries[0] : undefined);
}

function hasProse(reply: string): boolean {
  const text = spoken(reply);
  return !/^(```(json)?\s*)?[{[]/i.test(text) || !/[}\]]$/.test(text.replace(/```$/, '').trimEnd());
}

function read<Item>(
  { content, finish }: ModelReply,
  { field, item, problems, bare }: ListQuestion<Item>,
): { readonly items: Item[]; readonly problems: readonly string[] } {
  const refused = (...why: string[]): { items: Item[]; problems: string[] } => ({ items: [], problems: why });
  if (finish === 'length') return refused('it was cut off at the output limit');
  if (finish === 'refusal') return refused('the model refused');
  const json = readJson(textOf(content));
  if (json.problem !== undefined) return refused(json.problem);
  if (bare && hasProse(textOf(content))) return refused('it has prose around the JSON');
  const list = listIn(json.value, field);
  if (!Array.isArray(list)) return refused(`it has no list "${field}"`);
  const parsed = item.array().safeParse(list);
  return parsed.success
    ? { items: parsed.data, problems: problems(parsed.data) }
    : refused(...problemsIn(parsed.error));
}

/** Asks for a list, and sends an unusable reply back with the reason. Throws `PlanError` after three. */
export async function askForList<Item>(think: Think, question: ListQuestion<Item>): Promise<Item[]> {
  const { field, item, instructions, prompt } = question;
  const properties = { [field]: jsonSchemaOf(item.array().min(1), field) };
  const schema = { type: 'object', properties, required: [field] };
  let messages: readonly Message[] = [
    { role: 'system', content: instructions },
    { role: 'user', content: prompt },
  ];
  for (let attempt = 1; ; attempt++) {
    const reply = await think(`${field}-${attempt}`, {
      messages,
      responseFormat: { type: 'json_schema', name: field, schema },
    });
    const { items, problems } = read(reply, question);
    if (problems.length === 0) return items;
    const text = textOf(reply.content);
    const reason = listProblems(problems);
    if (attempt === MOST_ATTEMPTS) {
      throw new PlanError(
        `The model wrote no usable list of ${field} in ${attempt} tries. In the last: ${reason}. Reword the task, or use a stronger model.`,
        text,
      );
    }
    messages = [
      ...messages,
      { role: 'assistant', content: text.trim() || '(nothing)' },
      {
        role: 'user',
        content: `That reply cannot be used: ${reason}. Send the whole corrected JSON and nothing else.`,
      },
    ];
  }
}
