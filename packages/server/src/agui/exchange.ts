import type { Problem } from '@behalf/core';
import type { TurnResult } from '../protocol/events.js';
import { problemOf } from '../protocol/refusals.js';
import type { Body, ServerFrame } from '../protocol/server-frames.js';
import type { Front } from '../server/services.js';
import type { SessionRef } from '../sessions/session-ref.js';
import { begins } from '../socket/tickets.js';
import { type Outlet, Watcher } from '../socket/watcher.js';
import type { RunCommand } from './run-input.js';
import type { Translator } from './translator.js';

const REPEAT: Problem = {
  code: 'DUPLICATE_REQUEST',
  message: 'This runId was already taken by the thread. Use a new one.',
};

/** Carries out the commands of one AG-UI run in turn, and passes on only their own events. */
export class Exchange implements Outlet {
  readonly #front: Front;
  readonly #watcher: Watcher;
  readonly #translator: Translator;
  readonly #waiting: RunCommand[];
  readonly #onEnd: () => void;
  #stage: 'sent' | 'running' | 'over' = 'sent';

  constructor(
    front: Front,
    ref: SessionRef,
    commands: readonly RunCommand[],
    translator: Translator,
    onEnd: () => void,
  ) {
    this.#front = front;
    this.#watcher = new Watcher(front, ref, this);
    this.#translator = translator;
    this.#waiting = [...commands];
    this.#onEnd = onEnd;
  }

  start(): void {
    this.#watcher.open().then(
      () => this.#submit(),
      (error) => this.broken(error),
    );
  }

  /** Stops listening. The turn goes on. */
  close(): void {
    if (this.#stage === 'over') return;
    this.#stage = 'over';
    this.#watcher.close();
    this.#onEnd();
  }

  fail(problem: Problem): void {
    if (this.#stage !== 'over') this.#translator.fail(problem);
    this.close();
  }

  send(_: SessionRef, frame: Body<ServerFrame>): void {
    if (frame.type === 'error') this.fail(frame);
    else if (frame.type === 'ack' && frame.repeat) this.fail(REPEAT);
    else if (frame.type === 'session_deleted') this.fail({ code: 'NOT_FOUND', message: 'The thread was deleted.' });
    if (frame.type !== 'event') return;
    const { event, ref } = frame;
    const [command] = this.#waiting;
    if (ref !== undefined || (command && begins(command, event))) this.#stage = 'running';
    if (this.#stage !== 'running') return;
    this.#translator.take(event);
    if (event.type === 'run-end') this.#next(event.result);
  }

  backlog(): undefined {
    return undefined;
  }

  broken(error: unknown): void {
    this.fail(problemOf(error, this.#front.settings.log));
  }

  #next(result: TurnResult): void {
    this.#waiting.shift();
    if (this.#waiting.length > 0 && result.status === 'pending') {
      this.#stage = 'sent';
      this.#submit();
      return;
    }
    this.#translator.finish(result);
    this.close();
  }

  #submit(): void {
    const [command] = this.#waiting;
    if (command) void this.#watcher.submit(command, this.#watcher.id);
  }
}
