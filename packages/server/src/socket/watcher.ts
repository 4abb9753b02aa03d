import { randomUUID } from 'node:crypto';
import { BehalfError } from '@behalf/core';
import type { SessionEvent } from '../protocol/events.js';
import type { Body, ServerFrame } from '../protocol/server-frames.js';
import type { Front } from '../server/services.js';
import type { SessionRef } from '../sessions/session-ref.js';
import { lastTurnOf, stateOf } from '../sessions/views.js';
import type { Command, Notice } from '../work/dispatcher.js';
import { ShownSettings } from './shown-settings.js';
import { StepTexts } from './step-texts.js';
import { Tickets } from './tickets.js';

/** Where a watcher's frames go. */
export interface Outlet {
  send(session: SessionRef, frame: Body<ServerFrame>): void;
  /** While much is unread: resolves when the reader has caught up or gone. */
  backlog(): Promise<void> | undefined;
  /** A gap could not be mended, so the reader must come back for it. */
  broken(error: unknown): void;
}

const MOST_HELD = 10_000;

/** A reader that stalls while it catches up must not fill the memory: what is not held is read from the journal. */
function hold(held: Notice[], notice: Notice): void {
  if (held.length < MOST_HELD || notice.type === 'answer') held.push(notice);
  else if (held.at(-1)?.type !== 'resync') held.push({ type: 'resync' });
}

/** One reader's view of one session: each numbered event once and in order, with gaps mended from the journal. */
export class Watcher {
  readonly id: string = randomUUID();
  readonly ref: SessionRef;
  readonly #front: Front;
  readonly #outlet: Outlet;
  readonly #tickets: Tickets;
  readonly #since = Date.now();
  #texts: StepTexts | undefined;
  /** Only once it has attached. */
  #settings: ShownSettings | undefined;
  /** The last event that was sent. It is unknown until the first, for one that did not attach. */
  #cursor: number | undefined;
  #attaching = false;
  /** What is published while the journal is read and sent. */
  #held: Notice[] | undefined;
  #reading: Promise<void> | undefined;
  #askedForText = false;
  /** The dispatcher has said that notices may have been lost, and the journal has not been read since. */
  #inDoubt = false;
  #unsubscribe: (() => void) | undefined;
  #closed = false;

  constructor(front: Front, ref: SessionRef, outlet: Outlet) {
    this.#front = front;
    this.ref = ref;
    this.#outlet = outlet;
    this.#tickets = new Tickets(front, ref, (frame) => this.send(frame));
  }

  /** One that is `attaching` shows no event until its attach has read the earlier ones from the journal. */
  async open(mode: 'live' | 'attaching' = 'live'): Promise<void> {
    this.#attaching = mode === 'attaching';
    this.#unsubscribe = await this.#front.dispatcher.subscribe(this.ref, (notice) => {
      if (notice.type === 'resync') this.#inDoubt = true;
      if (notice.type !== 'answer' || this.#tickets.has(notice.ticket)) this.#take(notice);
    });
    if (this.#closed) this.#unsubscribe();
  }

  close(): void {
    this.#closed = true;
    this.#unsubscribe?.();
  }

  send(frame: Body<ServerFrame>): void {
    this.#settings?.note(frame);
    if (!this.#closed) this.#outlet.send(this.ref, frame);
  }

  /** Resolves once the dispatcher has accepted or refused the command. Its one answer comes as frames with `ref`. */
  submit(command: Command, ref: string | undefined): Promise<void> {
    return this.#tickets.submit(command, ref);
  }

  /** Sends the events after `afterSeq`, the approvals that still wait, the session's state, and the text so far. */
  async attach(afterSeq: number, ref: string | undefined): Promise<void> {
    while (this.#reading) await this.#reading;
    await this.#withJournal(async (events) => {
      const session = await stateOf(this.#front, this.ref, events);
      await this.#replay(events, Math.min(afterSeq, events.length));
      for (const { seq = 0, ...event } of session.pending) if (seq <= afterSeq) this.send({ type: 'event', event });
      this.#attaching = false;
      this.#settings = new ShownSettings(session);
      this.send({ type: 'attached', session, ref });
    });
  }

  get attaching(): boolean {
    return this.#attaching;
  }

  get #steps(): StepTexts {
    this.#texts ??= new StepTexts((frame) => this.send(frame));
    return this.#texts;
  }

  #take(notice: Notice): void {
    if (this.#held) hold(this.#held, notice);
    else if (notice.type === 'answer') this.#tickets.answer(notice.ticket, notice.frames);
    else if (notice.type === 'frame') this.#forward(notice);
    else if (this.#attaching) return;
    else if (notice.type === 'resync' || this.#isAhead(notice)) this.#mend();
    else this.#pass(notice);
  }

  #forward({ frame, except }: Extract<Notice, { type: 'frame' }>): void {
    if (except === this.id || (frame.type === 'session_changed' && !this.#settings)) return;
    if (frame.type === 'session_deleted') this.#cursor = this.#texts = undefined;
    this.send(frame);
  }

  #isAhead(notice: Extract<Notice, { type: 'event' | 'delta' }>): boolean {
    const follows = notice.type === 'delta' ? notice.attempt : (notice.event.seq ?? 0) - 1;
    return this.#cursor !== undefined && follows > this.#cursor;
  }

  #pass(notice: Extract<Notice, { type: 'event' | 'delta' }>): void {
    if (notice.type === 'event') {
      if ((notice.event.seq ?? Infinity) > (this.#cursor ?? 0)) this.#deliver(notice.event);
    } else if (this.#steps.delta(notice.event, notice.attempt, notice.offset)) this.#askedForText = false;
    else this.#askForText();
  }

  #deliver(event: SessionEvent): void {
    this.#steps.before(event);
    this.#steps.note(event, false);
    this.#cursor = event.seq ?? this.#cursor;
    this.send({ type: 'event', seq: event.seq, event });
    if (event.type === 'run-end' && event.result.status !== 'pending') this.#texts = undefined;
  }

  /** Without an answer the text still comes, with the step's `reply`. */
  #askForText(): void {
    if (this.#askedForText) return;
    this.#askedForText = true;
    this.#front.dispatcher.submit(this.ref, { type: 'recite' }).catch(() => {});
  }

  /** What is published is in the journal already, so the notice that showed the gap is mended with it. */
  #mend(): void {
    this.#withJournal(async (events) => {
      if (this.#cursor === undefined)
        await this.#replay(events, events.findLastIndex(({ at = 0 }) => at < this.#since) + 1);
      else if (events.length < this.#cursor) this.#forward({ type: 'frame', frame: { type: 'session_deleted' } });
      else await this.#deliverAll(events.slice(this.#cursor));
      if (!this.#settings || this.#closed) return;
      for (const frame of this.#settings.missed(await stateOf(this.#front, this.ref, events))) this.send(frame);
    }).catch((error) => {
      if (BehalfError.is(error, 'NOT_FOUND')) this.send({ type: 'session_deleted' });
      else this.#outlet.broken(error);
    });
  }

  async #replay(events: readonly SessionEvent[], afterSeq: number): Promise<void> {
    this.#texts = undefined;
    this.#cursor = afterSeq;
    for (const event of lastTurnOf(events, afterSeq)) this.#steps.note(event, true);
    await this.#deliverAll(events.slice(afterSeq));
  }

  async #deliverAll(events: readonly SessionEvent[]): Promise<void> {
    for (const event of events) {
      const backlog = this.#outlet.backlog();
      if (backlog) await backlog;
      if (this.#closed) return;
      this.#tickets.recognise(event);
      this.#deliver(event);
    }
  }

  #withJournal(work: (events: readonly SessionEvent[]) => Promise<void>): Promise<void> {
    const held: Notice[] = [];
    this.#held = held;
    const done = this.#front.histories
      .eventsOf(this.ref)
      .then(work)
      .finally(() => {
        this.#held = this.#reading = undefined;
        this.#askedForText = false;
        if (this.#texts?.open) this.#askForText();
        for (const notice of held) this.#take(notice);
        if (!this.#inDoubt || this.#held || this.#closed) return;
        this.#inDoubt = false;
        void this.#tickets.askAgain();
      });
    this.#reading = done.catch(() => {});
    return done;
  }
}
