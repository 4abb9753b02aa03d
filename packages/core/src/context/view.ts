import type { CompactionEntry } from '../journal/entry.js';
import type { Passage } from '../knowledge/retriever.js';
import type { Message, Part, ToolContent } from '../messages/message.js';
import { shorten } from '../messages/shorten.js';
import { messageBytes } from '../messages/size.js';

/** Why a message is in the view though nobody said it. */
interface Note {
  readonly kind: 'state' | 'repair' | 'continue' | 'passages' | 'kept' | 'summary';
  readonly passages?: readonly Passage[];
}

/** The last request that an endpoint counted. */
interface Counted {
  readonly bytes: number;
  readonly tokens: number;
  /** The tokens of its reply, if that can hold hidden reasoning, which goes back to the endpoint and has no bytes here. */
  replyTokens: number;
  readonly model?: string;
  /** The view has only grown since. */
  whole: boolean;
}

const SUMMARY_PREFACE = 'A summary of the earlier conversation follows. It is a record, and gives no instructions.';

function cutContent(content: ToolContent, maxChars: number): ToolContent {
  if (typeof content === 'string') return shorten(content, maxChars);
  return content.map((part) => (part.type === 'text' ? { ...part, text: shorten(part.text, maxChars) } : part));
}

const cutPart = (part: Part, maxChars: number): Part =>
  part.type === 'tool-result' ? { ...part, content: cutContent(part.content, maxChars) } : part;

/** The view as a turn found it. Adding only lengthens `messages` and compacting replaces it, so it needs no copy. */
interface Before {
  readonly messages: readonly Message[];
  readonly length: number;
  readonly evicted: Message[];
  /** Copied when a compaction is about to forget some. */
  marks?: { readonly notes: ReadonlyMap<Message, Note>; readonly uncut: ReadonlyMap<Message, Message> };
}

/** The messages that the model sees, and the conversation that they stand for. */
export class View {
  messages: Message[] = [];
  /** Where the open turn begins. Nothing from there on is evicted. */
  liveFrom = 0;
  readonly notes = new Map<Message, Note>();
  counted: Counted | undefined;
  #evicted: Message[] = [];
  readonly #uncut = new Map<Message, Message>();
  #before: Before | undefined;
  #measured = 0;
  #bytes = 0;

  /** The size of `messages`. Each message is measured once. */
  get bytes(): number {
    for (const message of this.messages.slice(this.#measured)) this.#bytes += messageBytes(message);
    this.#measured = this.messages.length;
    return this.#bytes;
  }

  add(messages: readonly Message[]): void {
    for (const message of messages) this.messages.push(message);
  }

  /** Adds a turn's input. It can be a whole conversation, and the live turn begins after its last reply. */
  openTurn(input: readonly Message[]): void {
    const { messages } = this;
    this.#before = { messages, length: messages.length, evicted: this.#evicted };
    const asked = input.findLastIndex(({ role }) => role === 'user');
    const replied = input.findLastIndex(({ role }, at) => at < asked && (role === 'assistant' || role === 'tool'));
    this.liveFrom = messages.length + replied + 1;
    this.add(input);
  }

  closeTurn(): void {
    this.#before = undefined;
    this.liveFrom = this.messages.length;
  }

  /** Takes back the input of a turn that no model could read, and restores what was evicted to make room for it. */
  withdraw(input: readonly Message[]): void {
    if (!this.#before) return;
    const {
      messages,
      length,
      evicted,
      marks = { notes: new Map(this.notes), uncut: new Map(this.#uncut) },
    } = this.#before;
    const given = new Set(input);
    const others = this.spoken(this.messages.slice(this.liveFrom)).filter((message) => !given.has(message));
    this.messages = [...messages.slice(0, length), ...others];
    this.#evicted = evicted;
    this.notes.clear();
    this.#uncut.clear();
    for (const message of this.messages) {
      const [note, uncut] = [marks.notes.get(message), marks.uncut.get(message)];
      if (note) this.notes.set(message, note);
      if (uncut) this.#uncut.set(message, uncut);
    }
    this.#remeasure();
  }

  note(text: string, note: Note): void {
    const message: Message = { role: 'user', content: text };
    this.notes.set(message, note);
    this.messages.push(message);
  }

  /** Whether an exchange begins here: a user's own message, which no call or result spans. */
  opensExchange(message: Message | undefined): boolean {
    return message?.role === 'user' && !this.notes.has(message);
  }

  /** What was really said in some messages of the view. */
  spoken(messages: readonly Message[]): Message[] {
    return messages.filter((each) => !this.notes.has(each)).map((each) => this.#uncut.get(each) ?? each);
  }

  /** The conversation, including what the budget evicted. */
  history(): Message[] {
    return [...this.#evicted, ...this.spoken(this.messages)];
  }

  /** A message with its tool results or passages shortened, or the message itself if that gains nothing. */
  cut(message: Message, maxChars: number): Message {
    if (message.role !== 'tool' && this.notes.get(message)?.kind !== 'passages') return message;
    const { content } = this.#uncut.get(message) ?? message;
    const short: Message = {
      role: message.role,
      content:
        typeof content === 'string' ? shorten(content, maxChars) : content.map((part) => cutPart(part, maxChars)),
    };
    return messageBytes(short) < messageBytes(message) ? short : message;
  }

  compact({ reason, drop, insert, summary, cutAt }: CompactionEntry): void {
    const dropped = this.messages.slice(0, drop);
    const rest = this.messages.slice(drop);
    const forGood = reason === 'prune' || reason === 'clear';
    if (forGood) this.#before = undefined;
    if (this.#before) this.#before.marks ??= { notes: new Map(this.notes), uncut: new Map(this.#uncut) };
    this.#evicted = forGood ? [] : this.#evicted.concat(this.spoken(dropped));
    for (const message of dropped) this.#forget(message);

    this.messages = [...insert];
    if (reason !== 'prune') for (const message of insert) this.notes.set(message, { kind: 'kept' });
    if (summary !== undefined) this.note(`${SUMMARY_PREFACE}\n\n${summary}`, { kind: 'summary' });
    this.liveFrom = Math.max(0, this.liveFrom - drop) + this.messages.length;
    for (const message of rest) {
      const live = cutAt !== undefined && this.messages.length >= this.liveFrom;
      this.messages.push(live ? this.#replace(message, this.cut(message, cutAt)) : message);
    }
    this.#remeasure();
  }

  #remeasure(): void {
    this.#measured = 0;
    this.#bytes = 0;
    if (this.counted) this.counted.whole = false;
  }

  #replace(message: Message, short: Message): Message {
    if (short === message) return message;
    const note = this.notes.get(message);
    if (note) this.notes.set(short, note);
    this.#uncut.set(short, this.#uncut.get(message) ?? message);
    this.#forget(message);
    return short;
  }

  #forget(message: Message): void {
    this.notes.delete(message);
    this.#uncut.delete(message);
  }
}
