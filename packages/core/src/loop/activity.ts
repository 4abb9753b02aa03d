import { definitionOf, type Spawnable } from '../agent/spawnable.js';
import type { ScopeRules } from '../authority/scope.js';
import { BehalfError } from '../errors/behalf-error.js';
import type { Input, InputMessage } from '../messages/input.js';
import type { RunResult } from '../session/result.js';
import { startTimer } from '../time/duration.js';
import { Cancellation } from './cancellation.js';
import { runChild } from './child.js';
import type { Frame } from './frame.js';
import { closeChildren } from './turn.js';

export interface SpawnOptions {
  /** Names the child within its call, so that it is found again after a restart. By default children are counted. */
  readonly key?: string;
  /** The child's name in paths. By default its own. */
  readonly name?: string;
  readonly history?: readonly InputMessage[];
  /** Narrows the child further. */
  readonly scope?: ScopeRules;
  readonly signal?: AbortSignal;
  /** Called when the child, or one below it, starts to wait for approval. What it returns is awaited before the child goes on. */
  readonly onWait?: () => () => PromiseLike<void> | void;
}

/** The structured output of a built agent. */
type OutputOf<Child> = Child extends { run(input: Input): PromiseLike<RunResult<infer Output>> } ? Output : unknown;

/** Runs an agent as a child and resolves when it has ended. Its approvals are raised to the root meanwhile. */
export type Spawn = <Child extends Spawnable>(
  agent: Child,
  input: Input,
  options?: SpawnOptions,
) => Promise<RunResult<OutputOf<Child>>>;

/** `paused`: all that the work still does is wait for children that wait for approval. */
export type Ending =
  | { readonly status: 'returned'; readonly value: unknown }
  | { readonly status: 'threw'; readonly error: unknown }
  | { readonly status: 'paused' | 'timed-out' };

/** A user's code that the loop waits for (a tool's body or a strategy's step), with the children that it spawns. */
export class Activity {
  frame: Frame;
  readonly cancellation: Cancellation = new Cancellation();
  readonly #owner: string;
  readonly #tool: string;
  #work: PromiseLike<unknown> = Promise.resolve();
  /** Cancels the children alone. */
  #brood: Cancellation | undefined;
  #spawned = 0;
  #running: Set<string> | undefined;
  #waiting: (() => void)[] = [];
  #paused = false;
  #over = false;
  #onPause: (() => void) | undefined;

  /** `owner` is the key of the call or step, and `tool` the name of a call's tool. */
  constructor(frame: Frame, owner: string, tool = '') {
    this.frame = frame;
    this.#owner = owner;
    this.#tool = tool;
  }

  readonly spawn: Spawn = async <Child extends Spawnable>(agent: Child, input: Input, options: SpawnOptions = {}) => {
    if (this.#over) {
      throw new BehalfError(
        'RUN_OVER',
        'spawn was called after its tool or step had ended. Await it before returning.',
      );
    }
    const definition = definitionOf(agent);
    const id = `${this.#owner}/${options.key ?? `#${this.#spawned++}`}`;
    this.#running ??= new Set();
    if (!this.#brood) {
      this.#brood = new Cancellation();
      this.#brood.follow(this.cancellation);
    }
    for (;;) {
      if (this.#paused) await this.#wait();
      if (this.#running.has(id))
        throw new BehalfError('DUPLICATE_CHILD', `Two running children have the key "${options.key}".`);
      this.#running.add(id);
      try {
        const child = { id, owner: this.#owner, tool: this.#tool, definition, input, options };
        const result = await runChild(this.frame, child, this.#brood);
        // The loop has checked the output against the child's response format.
        if (result.status !== 'pending') return result as RunResult<OutputOf<Child>>;
      } finally {
        this.#running.delete(id);
        this.#pauseIfIdle();
      }
      const goOn = options.onWait?.();
      await this.#wait();
      await goOn?.();
    }
  };

  get hasSpawned(): boolean {
    return this.#running !== undefined;
  }

  /** Starts the work and waits for it. Work that returns at once costs no timer. */
  start(work: () => unknown, timeoutMs: number): Ending | Promise<Ending> {
    let value: unknown;
    try {
      value = work();
    } catch (error) {
      return this.#ended({ status: 'threw', error });
    }
    if (!isThenable(value)) return this.#ended({ status: 'returned', value });
    this.#work = Promise.resolve(value);
    return this.#watch(timeoutMs);
  }

  /** Carries on paused work in a later run. */
  wake(frame: Frame, timeoutMs: number): Promise<Ending> {
    if (this.frame !== frame) this.frame.successor = frame;
    this.frame = frame;
    this.#paused = false;
    for (const proceed of this.#waiting.splice(0)) proceed();
    return this.#watch(timeoutMs);
  }

  async #watch(timeoutMs: number): Promise<Ending> {
    const unfollow = this.cancellation.follow(this.frame.cancellation);
    let timer: NodeJS.Timeout | undefined;
    let unlisten: (() => void) | undefined;
    const ending = await new Promise<Ending>((resolve) => {
      timer = startTimer(timeoutMs, () => resolve({ status: 'timed-out' }));
      unlisten = this.cancellation.onCancel((error) => resolve({ status: 'threw', error }));
      this.#onPause = () => resolve({ status: 'paused' });
      this.#work.then(
        (value) => resolve({ status: 'returned', value }),
        (error) => resolve({ status: 'threw', error }),
      );
    });
    clearTimeout(timer);
    unfollow();
    unlisten?.();
    if (ending.status === 'timed-out') this.cancellation.cancel(new BehalfError('TOOL_TIMEOUT', 'The tool timed out.'));
    return ending.status === 'paused' ? ending : this.#ended(ending);
  }

  /** No child outlives the work that spawned it. */
  #ended(ending: Ending): Ending {
    this.#over = true;
    this.#brood?.cancel();
    this.frame.assertLive();
    closeChildren(this.frame.host.log, this.frame.thread, 'its parent had finished', this.#owner);
    return ending;
  }

  #wait(): Promise<void> {
    const woken = new Promise<void>((resolve) => this.#waiting.push(resolve));
    this.#pauseIfIdle();
    return woken;
  }

  #pauseIfIdle(): void {
    const idle = (): boolean => this.#waiting.length > 0 && this.#running?.size === 0;
    if (!idle()) return;
    // The work first gets its chance to start whatever a finished child has unblocked.
    setImmediate(() => {
      if (!idle()) return;
      this.#paused = true;
      this.#onPause?.();
    });
  }
}

const isThenable = (value: unknown): value is PromiseLike<unknown> =>
  typeof value === 'object' && value !== null && 'then' in value && typeof value.then === 'function';
