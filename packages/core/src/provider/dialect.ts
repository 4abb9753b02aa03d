import type { Problem } from '../errors/behalf-error.js';
import type { MediaPart, Message, ReplyPart } from '../messages/message.js';
import type { ModelRequest, ModelSettings, ModelUsage, ToolSpec } from '../model/client.js';
import type { WireRequest } from './json-body.js';
import type { Send } from './vendor-client.js';

/** A request whose messages and tools are in a dialect's own form, with the client's settings filled in. */
export interface Prepared<Item> {
  readonly request: ModelRequest;
  /** The leading system message, if any, with the response format spelt out where the dialect asked for that. */
  readonly instructions: readonly object[];
  /** The other messages. */
  readonly items: readonly Item[];
  readonly tools: readonly object[];
  readonly stream: boolean;
}

/** Where a `ReplyReader` reports as it reads. */
export interface ReplyOutput {
  text(delta: string): void;
  reasoning(delta: string): void;
  /** Ends the attempt with the error that an event carries. */
  fail(error: unknown): never;
}

/** A reply as the endpoint gave it. The kit works out `finish`. */
export interface Draft {
  readonly content: readonly ReplyPart[];
  /** Set when the model did not end of its own accord. */
  readonly cutBy?: 'length' | 'refusal';
  readonly refusal?: string;
  readonly warnings?: readonly Problem[];
}

/** Folds one response into a reply. The kit has already dealt with any JSON that has an `error` field. */
export interface ReplyReader<Event, Whole> {
  /** Returns true for the last event of a stream. */
  event(event: Event): boolean;
  /** Reads a response that came as one JSON object. */
  whole(body: Whole): void;
  /** Nothing, unless the endpoint has marked the reply as ended. */
  draft(): Draft | undefined;
  usage(): ModelUsage | undefined;
}

/** One wire protocol. The kit does everything that protocols have in common. */
export interface Dialect<Item extends object, Event, Whole = Event> {
  /** Marks the `native` data that this dialect and endpoint produced; any other is removed before `message`. */
  readonly origin: string;
  readonly framing: 'sse' | 'ndjson';
  /** Settings that the protocol has no field for. Setting one gives a warning. */
  readonly lacks?: readonly (keyof ModelSettings)[];
  /** Added to the error for a stream that ends early. */
  readonly lostStreamAdvice?: string;
  /** Other media reaches `message` as text: the content of a text file, or else a note. */
  accepts(media: MediaPart): boolean;
  /** Whether the model must be told of the response format in words. */
  spellsOutFormat(request: ModelRequest): boolean;
  /** The leading system message. By default `{ role: 'system', content }`. */
  instructions?(text: string): object;
  /** Called for each new message of a conversation, which has no blank text and only names that providers take. */
  message(message: Message): readonly Item[];
  /** Called once for each tool, whose schema has an object at its root. */
  tool(spec: ToolSpec): object;
  request(prepared: Prepared<Item>): WireRequest;
  /** Has the vendor's client post to the chat endpoint through `fetch`. It is called once, and the kit supplies each body. */
  readonly send: Send;
  reader(output: ReplyOutput, request: ModelRequest): ReplyReader<Event, Whole>;
  /** Adapts to the wording of a refused request, and says whether it did. The request is then made again. */
  learn?(refusal: string): boolean;
}
