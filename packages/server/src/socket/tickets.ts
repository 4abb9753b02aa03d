import { randomUUID } from 'node:crypto';
import type { SessionEvent } from '../protocol/events.js';
import { problemOf } from '../protocol/refusals.js';
import type { Body, ServerFrame } from '../protocol/server-frames.js';
import type { Front } from '../server/services.js';
import type { SessionRef } from '../sessions/session-ref.js';
import type { Command } from '../work/dispatcher.js';

/** Whether an event shows that the command was carried out. */
export function begins(command: Command, event: SessionEvent): boolean {
  if (command.type === 'chat' || command.type === 'team')
    return event.type === 'run-start' && event.requestId === command.requestId;
  return (
    command.type === 'decide' &&
    event.type === 'approval-decided' &&
    event.approvalId === command.approvalId &&
    event.approved === command.verdict.approve
  );
}

/** The commands that one watcher has sent. Each is answered once, though notices may be lost or repeated. */
export class Tickets {
  readonly #front: Front;
  readonly #session: SessionRef;
  readonly #send: (frame: Body<ServerFrame>) => void;
  readonly #open = new Map<string, { readonly command: Command; readonly ref: string | undefined }>();

  constructor(front: Front, session: SessionRef, send: (frame: Body<ServerFrame>) => void) {
    this.#front = front;
    this.#session = session;
    this.#send = send;
  }

  /** Resolves once the dispatcher has accepted or refused the command. `ref` comes back on its answer. */
  submit(command: Command, ref: string | undefined): Promise<void> {
    const ticket = randomUUID();
    this.#open.set(ticket, { command, ref });
    return this.#hand(ticket, command);
  }

  has(ticket: string): boolean {
    return this.#open.has(ticket);
  }

  /** Only a sender that gave a `ref` gets an `ack`. */
  answer(ticket: string, frames: readonly Body<ServerFrame>[]): void {
    const ref = this.#open.get(ticket)?.ref;
    if (!this.#open.delete(ticket)) return;
    for (const frame of frames) if (frame.type !== 'ack' || ref !== undefined) this.#send({ ...frame, ref });
  }

  /** Answers the commands that an event from the journal shows to have been taken. */
  recognise(event: SessionEvent): void {
    for (const [ticket, { command }] of this.#open) if (begins(command, event)) this.answer(ticket, [{ type: 'ack' }]);
  }

  /** A refusal is in no journal, so one that may have been lost is asked for again. A cancel is never refused. */
  async askAgain(): Promise<void> {
    for (const [ticket, { command }] of [...this.#open]) {
      if (command.type === 'cancel') this.answer(ticket, [{ type: 'ack' }]);
      else if (this.has(ticket)) await this.#hand(ticket, { ...command, redelivered: true });
    }
  }

  async #hand(ticket: string, command: Command): Promise<void> {
    const { dispatcher, metrics, settings } = this.#front;
    try {
      await dispatcher.submit(this.#session, { ...command, ticket });
    } catch (error) {
      const problem = problemOf(error, settings.log);
      metrics.refusals.inc({ code: problem.code });
      this.answer(ticket, [{ type: 'error', ...problem }]);
    }
  }
}
