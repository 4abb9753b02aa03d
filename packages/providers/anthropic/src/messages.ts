import type { Message, Part } from '@behalf/core';
import {
  argumentsOf,
  asSystemNote,
  byIdentity,
  isLink,
  type Json,
  nativeOf,
  paragraphsOf,
  partsOf,
  wireId,
} from '@behalf/core/provider';

/** A message of the Messages API, which itself joins neighbours that have one role. */
export interface Turn {
  readonly role: 'user' | 'assistant';
  readonly content: readonly Json[];
}

const toolUseId = (id: string): string => wireId(id, /^[\w-]{1,128}$/);

function blockOf(part: Part): Json {
  switch (part.type) {
    case 'text':
      return { type: 'text', text: part.text };
    case 'image':
    case 'file': {
      const source = isLink(part)
        ? { type: 'url', url: part.data }
        : { type: 'base64', media_type: part.mediaType, data: part.data };
      return part.type === 'image' ? { type: 'image', source } : { type: 'document', source, title: part.name };
    }
    case 'reasoning': {
      const block = nativeOf(part);
      return block.type === 'thinking' ? { ...block, thinking: part.text } : block;
    }
    case 'tool-call':
      return { type: 'tool_use', id: toolUseId(part.id), name: part.name, input: argumentsOf(part) };
    case 'tool-result': {
      const content = typeof part.content === 'string' ? part.content : part.content.map(blockOf);
      return { type: 'tool_result', tool_use_id: toolUseId(part.id), content, is_error: part.isError || undefined };
    }
  }
}

/** The turns that stand for a system message in mid-history. */
const notes = new WeakSet<Turn>();

/** One of our messages as a turn. */
export function turnOf({ role, content }: Message): Turn {
  if (role !== 'system') return { role: role === 'assistant' ? role : 'user', content: partsOf(content).map(blockOf) };
  const note: Turn = { role: 'user', content: [{ type: 'text', text: asSystemNote(paragraphsOf(content)) }] };
  notes.add(note);
  return note;
}

const OPENING: Turn = { role: 'user', content: [{ type: 'text', text: '(The conversation continues.)' }] };

/** A conversation has to start with the user, which trimmed history may not. */
export const opened = (turns: readonly Turn[]): Turn[] =>
  turns[0]?.role === 'user' ? [...turns] : [OPENING, ...turns];

/** The API wants a definition of each tool that the history used, even when none may be called. */
export function toolsUsedIn(turns: readonly Turn[]): Json[] {
  const names = new Set<unknown>();
  for (const { content } of turns) for (const block of content) if (block.type === 'tool_use') names.add(block.name);
  return [...names].map((name) => ({
    name,
    description: 'No longer available.',
    input_schema: { type: 'object', properties: {} },
  }));
}

/** Places the four cache markers that a request may have. */
interface CacheMarker {
  /** Marks the end of the tools or of the system prompt. */
  last(blocks: readonly object[]): object[];
  /** Marks the end of the conversation, and where the previous request ended, however many blocks lie between. */
  turns(turns: readonly Turn[]): readonly Turn[];
}

/** `control` is the marker. Marked copies are kept, so that they too are serialised once. */
export function cacheMarker(control: Json): CacheMarker {
  const markBlock = byIdentity((block: object): Json => ({ ...block, cache_control: control }));
  const last = <Block extends object>(blocks: readonly Block[]): (Block | Json)[] =>
    blocks.map((block, index) => (index === blocks.length - 1 ? markBlock(block) : block));
  const markTurn = byIdentity((turn: Turn): Turn => ({ ...turn, content: last(turn.content) }));
  return {
    last,
    turns(turns) {
      // A trailing system note may be gone from the next request, and a prefix that ends in it would never be read.
      const lastStable = (before: number): number =>
        turns.findLastIndex((turn, index) => index < before && turn.role === 'user' && !notes.has(turn));
      const ends = [lastStable(turns.length), lastStable(turns.findLastIndex(({ role }) => role === 'assistant'))];
      return turns.map((turn, index) => (ends.includes(index) ? markTurn(turn) : turn));
    },
  };
}
