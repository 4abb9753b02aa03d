import type { LiabilityRecord } from '../authority/liability.js';
import { evictOldest } from '../context/eviction.js';
import { BehalfError } from '../errors/behalf-error.js';
import type { Verdict } from '../gate/approval.js';
import { type ChainVerdict, verifyChain } from '../journal/chain.js';
import type { Entry } from '../journal/entry.js';
import type { SessionStatus } from '../journal/journal.js';
import { eventsOf, recordsOf } from '../journal/reading.js';
import { openTurn, publicValues, summaryOf, waitingIn } from '../journal/state.js';
import { Cancellation } from '../loop/cancellation.js';
import { readInput } from '../loop/turn.js';
import { type Input, type InputMessage, parseMessages } from '../messages/input.js';
import type { Message } from '../messages/message.js';
import { wellPaired } from '../messages/pairing.js';
import { BYTES_PER_TOKEN } from '../messages/size.js';
import type { AgentEvent, Listener } from './events.js';
import { decision, newTurn, type Opening, resumption } from './openings.js';
import type { ApprovalRequest, RunResult } from './result.js';
import { Run } from './run.js';
import { type SessionOptions, Writer } from './writer.js';

export interface RunOptions {
  readonly signal?: AbortSignal;
}

export interface SendOptions extends RunOptions {
  /** Messages to put before the input. */
  readonly history?: readonly InputMessage[];
  /** False offers the model no tools in this turn. */
  readonly useTools?: boolean;
  /** Keeps the input word for word when history is trimmed or summarised: for a standing rule. */
  readonly pin?: boolean;
  /** A second send with the same id does nothing, and ends with the error `DUPLICATE_REQUEST`. */
  readonly requestId?: string;
  /** For a session that several agents share: which of them takes the turn. */
  readonly agentId?: string;
}

/** Where a session stands. */
export interface SessionSnapshot {
  readonly status: SessionStatus;
  /** The number of its last event. */
  readonly seq: number;
  /** The agent of its last turn. */
  readonly agentId: string | undefined;
  readonly pending: readonly ApprovalRequest[];
  readonly values: Readonly<Record<string, unknown>>;
}

/** A conversation and its record. Its work is done in order, by one writer at a time across all processes. */
export class Session<Output = unknown> {
  readonly id: string;
  readonly #options: SessionOptions;
  readonly #writer: Writer;

  /** Most programs use `agent.session()`. This is for hosts that choose the agent of each turn themselves. */
  constructor(options: SessionOptions) {
    this.id = options.key.id;
    this.#options = options;
    this.#writer = new Writer(options);
  }

  /** Whether work is running or queued in this process. */
  get busy(): boolean {
    return this.#writer.jobs.size > 0;
  }

  /** Whether this object holds something that the store does not: a tool body that waits for its child's approval. */
  get parked(): boolean {
    return this.#writer.parked.size > 0;
  }

  /** About how much text the model's view holds, as of the last read or write. */
  get bytes(): number {
    return this.#writer.log.state.root.view.bytes;
  }

  get closed(): boolean {
    return this.#writer.handingOver;
  }

  /** Starts a turn, after any that are under way. If the session is paused, its waiting calls are denied. */
  send(input: Input, { signal, history, useTools, pin, requestId, agentId }: SendOptions = {}): Run<Output> {
    return this.#run(signal, () => {
      const read = readInput(input, history);
      const messages = pin ? read.messages.map((message) => ({ ...message, pinned: true })) : read.messages;
      return newTurn({ ...read, messages }, { agentId, requestId, useTools: useTools === false ? false : undefined });
    });
  }

  /** Runs one tool through the gate, as a turn with no model. The result's `output` is what the tool returned. */
  act(name: string, input: unknown = {}, { signal, agentId }: Pick<SendOptions, 'signal' | 'agentId'> = {}): Run {
    return this.#run(signal, () =>
      newTurn(undefined, { agentId, action: { name, input: JSON.parse(JSON.stringify(input)) } }),
    );
  }

  /** Answers a request for approval and continues its turn. Only the first answer counts, from whichever process. */
  decide(approvalId: string, verdict: Verdict, { signal }: RunOptions = {}): Run<Output> {
    return this.#run(signal, () => {
      if (typeof verdict?.approve === 'boolean') return decision(approvalId, { ...verdict });
      throw new BehalfError(
        'INVALID_VERDICT',
        'A verdict is { approve: true } or { approve: false }. The approval still waits.',
      );
    });
  }

  /** Finishes whatever a crash left open, and denies approvals that have expired. With nothing to do, it gives the last result. */
  resume({ signal }: RunOptions = {}): Run<Output> {
    return this.#run(signal, () => resumption);
  }

  /** Adds input that the model sees at the next step boundary. It is stored when the promise resolves. */
  steer(text: string): Promise<void> {
    return this.#add([{ role: 'user', content: text }], true);
  }

  /** Adds messages to the conversation without asking for a reply. */
  addMessages(messages: readonly InputMessage[]): Promise<void> {
    return this.#add(messages, undefined);
  }

  /** Aborts the run under way. With none, it ends a turn that is paused or was left open, denying its waiting calls. */
  async cancel(): Promise<void> {
    const [current] = this.#writer.jobs;
    if (current) return current.cancel();
    await this.#writer.job(new Cancellation(), () => this.#writer.interrupt('the turn was cancelled'));
  }

  /** The conversation, including what the context budget has evicted. */
  async history(): Promise<Message[]> {
    await this.#writer.log.refresh();
    return structuredClone(this.#writer.log.state.root.view.history());
  }

  /** Drops the oldest whole exchanges until the rest fit `maxTokens`. The record of actions is untouched. */
  prune(maxTokens: number): Promise<void> {
    const { log } = this.#writer;
    return this.#writer.job(new Cancellation(), () => {
      const { view } = log.state.root;
      const earlier = openTurn(log.state.root) ? view.messages.slice(0, view.liveFrom) : view.messages;
      const { drop, insert } = evictOldest(view, earlier, maxTokens * BYTES_PER_TOKEN);
      if (view.messages.length > 0) log.record('', { type: 'compaction', reason: 'prune', drop, insert });
    });
  }

  /** Empties the conversation, denying any waiting calls. The record of actions is untouched. */
  clear(): Promise<void> {
    const { log } = this.#writer;
    return this.#writer.job(new Cancellation(), async () => {
      await this.#writer.interrupt('the conversation was cleared');
      const drop = log.state.root.view.messages.length;
      if (log.committed > 0) log.record('', { type: 'compaction', reason: 'clear', drop, insert: [] });
    });
  }

  async inspect(): Promise<SessionSnapshot> {
    await this.#writer.log.refresh();
    const { state } = this.#writer.log;
    return {
      status: summaryOf(state, 0).status,
      seq: state.events,
      agentId: state.root.turn?.input.actor.agentId,
      pending: waitingIn(state.root),
      values: structuredClone(publicValues(state.root.values)),
    };
  }

  /** Calls `listener` with every event of the runs that this object does. Returns the function that stops it. */
  subscribe(listener: Listener): () => void {
    const writer = this.#writer;
    writer.subscribers = [...writer.subscribers, listener];
    return () => {
      writer.subscribers = writer.subscribers.filter((other) => other !== listener);
    };
  }

  /** The stored entries. */
  async entries(): Promise<Entry[]> {
    return (await this.#options.journal.read(this.#options.key)).entries;
  }

  /** The numbered events after `afterSeq`, read from the journal. */
  async events(afterSeq = 0): Promise<AgentEvent[]> {
    return eventsOf(this.#options.key, await this.entries()).slice(afterSeq);
  }

  /** A record of every call, run or refused. */
  async records(): Promise<LiabilityRecord[]> {
    return recordsOf(this.#options.key, await this.entries());
  }

  /** Checks the stored hash chain. */
  verify(): Promise<ChainVerdict> {
    return verifyChain(this.#options.journal, this.#options.key);
  }

  /** Drops the session's state from memory, unless it is at work. It is read again on next use. */
  suspend(): void {
    if (!this.busy) this.#writer.log.forget();
  }

  /**
   * Ends this object's use. Running and queued work is aborted; with `handOver`, the step under way finishes and the
   * turn is left open for `resume()`. What is stored stays, waiting approvals included.
   */
  async close({ handOver = false }: { readonly handOver?: boolean } = {}): Promise<void> {
    this.#writer.handingOver = true;
    if (!handOver) for (const job of this.#writer.jobs) job.cancel();
    await this.#writer.idle();
    for (const activity of this.#writer.parked.values()) activity.cancellation.cancel();
    this.#writer.parked.clear();
    this.suspend();
  }

  /** Closes the session and removes it from the store for good, its record of actions included. */
  async delete(): Promise<void> {
    await this.close();
    await this.#options.journal.delete(this.#options.key);
  }

  async #add(given: readonly InputMessage[], steer: true | undefined): Promise<void> {
    const parsed = parseMessages(given);
    const { log } = this.#writer;
    await this.#writer.amend(() => {
      const messages = wellPaired(parsed, log.state.callIds);
      if (messages.length === 0)
        throw new BehalfError('INVALID_INPUT', 'The message is blank, or is a call or result without its other half.');
      log.record('', { type: 'messages', messages, steer });
    });
  }

  /** The input is read now, so that the caller may change it afterwards; a fault in it becomes the run's error. */
  #run(signal: AbortSignal | undefined, read: () => Opening): Run<Output> {
    let opening: Opening;
    try {
      opening = read();
    } catch (error) {
      opening = () => Promise.reject(BehalfError.from(error, 'INVALID_INPUT'));
    }
    // The loop has checked the output against the agent's response format.
    return new Run(
      (emit, cancellation) => this.#writer.perform(opening, emit, cancellation) as Promise<RunResult<Output>>,
      signal,
    );
  }
}
