import { z } from 'zod';
import { BehalfError } from '../errors/behalf-error.js';
import { byPosition } from './by-position.js';
import type { MediaPart, Message, Part, ToolContent } from './message.js';
import { thawed } from './plain-data.js';

// Importing it would load `node:worker_threads` too, which adds 2 ms to every program's start.
const { isDeepStrictEqual } = process.getBuiltinModule('node:util');

/** A part as a caller may write it: the data of an image or file can also be bytes or a `data:` URL. */
export type InputPart = Part | (Omit<MediaPart, 'data'> & { readonly data: Uint8Array | URL });

export interface InputMessage extends Omit<Message, 'content'> {
  readonly content: string | readonly InputPart[];
}

/** The input of a turn. */
export type Input = string | { readonly messages: readonly InputMessage[] };

function mediaData(data: string | Uint8Array | URL): string {
  if (data instanceof Uint8Array) return Buffer.from(data).toString('base64');
  return String(data).replace(/^data:[^,]*;base64,/, '');
}

interface Schemas {
  readonly message: z.ZodType<Message>;
  readonly toolParts: z.ZodType<ToolContent>;
}

function makeSchemas(): Schemas {
  const native = z.optional(z.object({ origin: z.string(), data: z.unknown() }));
  const text = z.object({ type: z.literal('text'), text: z.string(), native });
  const media = z.object({
    type: z.enum(['image', 'file']),
    mediaType: z.string(),
    data: z.pipe(
      z.union([z.string(), z.custom<Uint8Array>((value) => value instanceof Uint8Array), z.instanceof(URL)]),
      z.transform(mediaData),
    ),
    name: z.optional(z.string()),
  });
  const toolParts = z.array(z.union([text, media]));
  const call = { id: z.string(), name: z.string() };
  const part = z.discriminatedUnion('type', [
    text,
    media,
    z.object({ type: z.literal('reasoning'), text: z.string(), native }),
    z.object({
      type: z.literal('tool-call'),
      ...call,
      input: z.unknown().transform(thawed),
      rawInput: z.optional(z.string()),
      native,
    }),
    z.object({
      type: z.literal('tool-result'),
      ...call,
      content: z.union([z.string(), toolParts]),
      isError: z.optional(z.boolean()),
    }),
  ]);
  const message = z.object({
    role: z.enum(['system', 'user', 'assistant', 'tool']),
    content: z.union([z.string(), z.array(part)]),
    pinned: z.optional(z.boolean()),
  });
  return { message, toolParts };
}

let schemas: Schemas | undefined;

/** A copy of the parts that a tool returned, or nothing if they are not parts. */
export function parseToolParts(parts: unknown): ToolContent | undefined {
  schemas ??= makeSchemas();
  return schemas.toolParts.safeParse(parts).data;
}

const unusable = (...path: readonly PropertyKey[]): BehalfError =>
  new BehalfError(
    'INVALID_INPUT',
    `The input is not usable at ${['messages', ...path].join('.')}. Give a string, or messages of { role: 'system' | 'user' | 'assistant' | 'tool', content } whose content is a string or parts such as { type: 'text', text } and { type: 'image' | 'file', mediaType, data }.`,
  );

/** A history that is passed again gives the same copies, so that providers can reuse their bytes. */
const copiesOf = byPosition((message: InputMessage, before: Message | undefined, index): Message => {
  const { role, content, pinned } = message;
  if (before && before.role === role && before.pinned === pinned) {
    if (before.content === content || isDeepStrictEqual(before.content, content)) return before;
  }
  const plain = typeof content === 'string' && pinned === undefined && (role === 'user' || role === 'assistant');
  if (plain) return { role, content };
  schemas ??= makeSchemas();
  const parsed = schemas.message.safeParse(message);
  if (parsed.success) return parsed.data;
  throw unusable(index, ...(parsed.error.issues[0]?.path ?? []));
});

/** Checks a caller's messages and copies them, so that a later change to the originals cannot alter the journal. */
export function parseMessages(messages: readonly InputMessage[]): readonly Message[] {
  if (!Array.isArray(messages)) throw unusable();
  const stray = messages.findIndex((message) => typeof message !== 'object' || message === null);
  if (stray >= 0) throw unusable(stray);
  return copiesOf(messages);
}

/** The messages of a turn's input. */
export const parseInput = (input: Input): readonly Message[] =>
  typeof input === 'string' ? [{ role: 'user', content: input }] : parseMessages(input?.messages);
