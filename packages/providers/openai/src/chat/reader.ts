import type { ModelRequest, ModelUsage, ReplyPart } from '@behalf/core';
import { type Draft, type ReplyOutput, type ReplyReader, tokenUsage, toolCall } from '@behalf/core/provider';
import type { OpenAIOptions } from '../options.js';
import { fromStrict } from '../strict.js';
import { CallAssembler, type CallDelta } from './calls.js';

/** Mistral's form of content. */
interface ContentPart {
  readonly text?: string;
  readonly thinking?: readonly ContentPart[];
}

/** OpenRouter's signed reasoning. */
interface ReasoningDetail {
  readonly type?: string;
  readonly index?: number;
  readonly text?: string;
  readonly summary?: string;
}

interface ChatDelta {
  readonly content?: string | readonly ContentPart[] | null;
  readonly refusal?: string | null;
  readonly reasoning_content?: string | null;
  readonly reasoning?: string | null;
  readonly reasoning_details?: readonly ReasoningDetail[] | null;
  readonly tool_calls?: readonly CallDelta[] | null;
}

interface ChatUsage {
  readonly prompt_tokens?: number;
  readonly completion_tokens?: number;
  readonly total_tokens?: number;
  readonly prompt_cache_hit_tokens?: number;
  readonly prompt_tokens_details?: { readonly cached_tokens?: number; readonly cache_write_tokens?: number } | null;
}

/** A chunk or a whole completion, with what compatible servers add to OpenAI's types and leave out of them. */
export interface ChatChunk {
  readonly choices?: readonly {
    readonly delta?: ChatDelta | null;
    readonly message?: ChatDelta;
    readonly finish_reason?: string | null;
    readonly error?: unknown;
  }[];
  readonly usage?: ChatUsage | null;
}

const CUT_BY: Readonly<Record<string, Draft['cutBy']>> = {
  length: 'length',
  model_length: 'length',
  max_tokens: 'length',
  content_filter: 'refusal',
};

const FAILED = /^(error|abort|insufficient_system_resource)$/;

/** Folds Chat Completions chunks. */
export class ChatReader implements ReplyReader<ChatChunk, ChatChunk> {
  #text = '';
  #refusal = '';
  #reasoning = '';
  #reasoningField: string | undefined;
  readonly #details: ReasoningDetail[] = [];
  readonly #calls = new CallAssembler();
  #finish: string | undefined;
  #usage: ChatUsage | undefined;
  #streamed = false;

  constructor(
    private readonly output: ReplyOutput,
    private readonly request: ModelRequest,
    private readonly origin: string,
    private readonly options: OpenAIOptions,
  ) {}

  event({ choices, usage }: ChatChunk): boolean {
    if (usage) this.#usage = usage;
    const choice = choices?.[0];
    if (!choice) return false;
    if (this.options.requireFinishReason === false) this.#finish ??= 'stop';
    if (choice.delta) this.#add(choice.delta, false);
    else if (choice.message) this.#add(this.#streamed ? this.#unheard(choice.message) : choice.message, true);
    if (!choice.finish_reason) return false;
    this.#finish = choice.finish_reason;
    if (FAILED.test(this.#finish)) this.output.fail(choice.error ?? `the reply ended with "${this.#finish}"`);
    // Usage follows the finish reason.
    return false;
  }

  whole(body: ChatChunk): void {
    const choice = body.choices?.[0];
    if (choice?.message) this.#finish = 'stop';
    // Some servers put an empty delta beside the message.
    this.event(choice?.message ? { ...body, choices: [{ ...choice, delta: null }] } : body);
  }

  draft(): Draft | undefined {
    if (!this.#finish) return undefined;
    const { origin } = this;
    const content: ReplyPart[] = [];
    // DeepSeek wants its field back after a call even when it was empty.
    if (this.#reasoning || this.#details.length > 0 || (this.#reasoningField && this.#calls.all.length > 0)) {
      const data = { field: this.#reasoningField, ...(this.#details.length > 0 && { details: this.#details }) };
      content.push({ type: 'reasoning', text: this.#reasoning, native: { origin, data } });
    }
    if (this.#text) content.push({ type: 'text', text: this.#text });
    for (const { id, name, arguments: args, extra } of this.#calls.all) {
      content.push(toolCall(id, name, args, extra ? { origin, data: { extra_content: extra } } : undefined));
    }
    const cutBy = this.#refusal ? 'refusal' : CUT_BY[this.#finish];
    return { content: fromStrict(content, this.request, this.options.strict), cutBy, refusal: this.#refusal };
  }

  usage(): ModelUsage | undefined {
    const { prompt_tokens: input, completion_tokens: output, total_tokens: total, ...cache } = this.#usage ?? {};
    const details = cache.prompt_tokens_details;
    // xAI and Gemini count reasoning only in the total.
    const withReasoning = Math.max(output ?? 0, (total ?? 0) - (input ?? 0));
    return tokenUsage(
      input,
      withReasoning,
      details?.cached_tokens ?? cache.prompt_cache_hit_tokens,
      details?.cache_write_tokens,
    );
  }

  /** What is new in a message that follows deltas, which it may repeat. */
  #unheard(message: ChatDelta): ChatDelta {
    return {
      ...message,
      ...(this.#text && { content: null }),
      ...(this.#reasoning && { reasoning: null, reasoning_content: null, reasoning_details: null }),
      ...(this.#calls.all.length > 0 && { tool_calls: null }),
    };
  }

  #add(delta: ChatDelta, whole: boolean): void {
    this.#streamed ||= !whole;
    if (typeof delta.reasoning_content === 'string') this.#addReasoning('reasoning_content', delta.reasoning_content);
    if (delta.reasoning && !delta.reasoning_content) this.#addReasoning('reasoning', delta.reasoning);
    if (delta.reasoning_details) for (const detail of delta.reasoning_details) this.#addDetail(detail, whole);
    if (typeof delta.content === 'string') this.#addText(delta.content);
    else if (delta.content) {
      for (const { text = '', thinking = [] } of delta.content) {
        for (const thought of thinking) this.#addReasoning('content', thought.text ?? '');
        this.#addText(text);
      }
    }
    if (delta.refusal) this.#refusal += delta.refusal;
    if (delta.tool_calls) for (const call of delta.tool_calls) this.#calls.add(call, whole);
  }

  #addText(text: string): void {
    this.#text += text;
    this.output.text(text);
  }

  #addReasoning(field: string, text: string): void {
    if (text || !this.#reasoning) this.#reasoningField = field;
    this.#reasoning += text;
    this.output.reasoning(text);
  }

  /** A signature covers the whole text of its block, so the streamed pieces are put together again. */
  #addDetail(detail: ReasoningDetail, whole: boolean): void {
    const last = this.#details.at(-1);
    const field = detail.type === 'reasoning.summary' ? 'summary' : 'text';
    if (
      whole ||
      !last ||
      last.type !== detail.type ||
      last.index !== detail.index ||
      detail.type === 'reasoning.encrypted'
    ) {
      this.#details.push({ ...detail });
      return;
    }
    const given = Object.entries(detail).filter(([, value]) => value);
    Object.assign(last, Object.fromEntries(given), { [field]: (last[field] ?? '') + (detail[field] ?? '') });
  }
}
