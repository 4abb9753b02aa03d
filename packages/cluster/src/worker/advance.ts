import { BehalfError } from '@behalf/core';
import { type Command, type Executor, type Notice, nameOf, type SessionRef } from '@behalf/server';
import type { Cluster, Nudge } from '../cluster.js';
import { cancelIn, type Letter, redelivered } from '../inbox.js';
import { RESYNC } from '../redis/bus.js';
import { awaitExpiry } from './sweep.js';

const ignore = (): void => {};

/** One letter on its way through the executor. */
interface Delivery {
  readonly letter: Letter;
  run: 'not-started' | 'running' | 'interrupted' | 'ended';
  /** A cancel that stands behind the letter in the inbox. */
  cancel: Letter | undefined;
  /** A run that starts now continues a turn that was left open. */
  takingOver?: true;
}

interface Visit {
  readonly session: SessionRef;
  readonly over: Promise<unknown>;
  delivery?: Delivery;
  nudged?: boolean;
}

/**
 * The job "advance this session": it empties the session's inbox into the executor. A job may be repeated, or run on
 * two workers at once, because the journal takes each command once and has one writer.
 */
export class Advancer {
  readonly #cluster: Cluster;
  readonly #executor: Executor;
  readonly #visits = new Map<string, Visit>();
  #stopping = false;

  constructor(cluster: Cluster, executor: Executor) {
    this.#cluster = cluster;
    this.#executor = executor;
  }

  /** Rejects if the job should be tried again. `stalled`: the worker that had it before died or froze. */
  async advance(session: SessionRef, stalled: boolean): Promise<void> {
    const name = nameOf(session);
    // Redis can forget a job that is still running here, and hand out another.
    for (let earlier = this.#visits.get(name); earlier; earlier = this.#visits.get(name)) await earlier.over;
    const emptied = Promise.resolve()
      .then(() => this.#empty(visit, stalled))
      .finally(() => this.#visits.delete(name));
    const visit: Visit = { session, over: emptied.catch(ignore) };
    this.#visits.set(name, visit);
    await emptied;
  }

  /** Passes on what the executor publishes, and notes how far each run has got. */
  publish(session: SessionRef, notice: Notice): void {
    const event = notice.type === 'event' ? notice.event : undefined;
    // An end that the journal does not hold is no end here: the job is tried again.
    if (event && event.seq === undefined) return;
    this.#cluster.notices(session).publish(notice, notice.type === 'delta' && notice.offset > 0 ? 'later' : 'now');
    if (event?.type !== 'run-start' && event?.type !== 'run-end') return;
    const delivery = this.#visits.get(nameOf(session))?.delivery;
    if (!delivery) return;
    if (event.type === 'run-end') delivery.run = event.result.status === 'interrupted' ? 'interrupted' : 'ended';
    else {
      delivery.run = 'running';
      if (delivery.takingOver) this.#cluster.count('takeovers');
    }
    this.#abortIfCancelled(session, delivery);
  }

  heed({ type, session }: Nudge): void {
    const visit = this.#visits.get(nameOf(session));
    if (visit) (type === 'cancel' ? this.#lookForCancel(visit) : this.#execute(session, { type })).catch(ignore);
  }

  /** For when nudges may not be arriving. */
  lookForCancels(): void {
    for (const visit of this.#visits.values()) this.#lookForCancel(visit).catch(ignore);
  }

  /** Leaves the letters that have not been begun to other workers. */
  stop(): void {
    this.#stopping = true;
  }

  async #empty(visit: Visit, stalled: boolean): Promise<void> {
    const { session } = visit;
    const { inboxes } = this.#cluster;
    let letters = await inboxes.read(session);
    // The last worker may have died with events unsent, and the first letter may be what killed it.
    if (stalled || letters.length === 0) this.#cluster.notices(session).publish(RESYNC);
    if (stalled && letters[0]) letters = letters.with(0, redelivered(letters[0]));
    for (let [letter] = letters; letter; [letter] = letters) {
      if (this.#stopping) throw new BehalfError('HANDED_OVER', 'This worker is stopping, and another will go on.');
      visit.delivery = { letter, run: 'not-started', cancel: cancelIn(letters.slice(1)) };
      if (visit.nudged) this.#lookForCancel(visit).catch(ignore);
      const done = await this.#deliver(session, visit.delivery);
      visit.delivery = undefined;
      letters = await inboxes.remove(session, done);
    }
  }

  /** Gives the letters that are dealt with. */
  async #deliver(session: SessionRef, delivery: Delivery): Promise<Letter[]> {
    const { letter } = delivery;
    const { type } = letter.command;
    // An approval that was cancelled while it waited here must not start its call.
    if (delivery.cancel && type === 'decide') await this.#execute(session, { type: 'cancel' });
    // A second delivery finds the approval decided, and must not report that to the one who decided it.
    if (type === 'decide') await this.#cluster.inboxes.markDelivered(session, letter);
    await this.#execute(session, letter.command);
    if (type === 'cancel') return [letter];
    if (delivery.run === 'not-started') {
      // It was refused, or taken before by a worker that may have left its turn open.
      const [first] = await this.#cluster.inboxes.read(session);
      if (first?.id !== letter.id) return [];
      const { cancel } = delivery;
      delivery.takingOver = true;
      this.#cluster.notices(session).publish(RESYNC);
      if (cancel || type !== 'resume') await this.#execute(session, { type: cancel ? 'cancel' : 'resume' });
      if (cancel) return [letter, cancel];
    }
    return delivery.cancel && delivery.run === 'interrupted' ? [letter, delivery.cancel] : [letter];
  }

  async #execute(session: SessionRef, command: Command): Promise<void> {
    const { wakeAt } = await this.#executor.execute(session, command);
    if (wakeAt !== undefined) awaitExpiry(this.#cluster, session, wakeAt).catch(ignore);
  }

  async #lookForCancel(visit: Visit): Promise<void> {
    const { session, delivery } = visit;
    // Between two letters, the inbox may have been read just before the cancel was put in it.
    visit.nudged = !delivery;
    if (!delivery || delivery.cancel) return;
    const [first, ...behind] = await this.#cluster.inboxes.read(session);
    if (visit.delivery !== delivery) return this.#lookForCancel(visit);
    if (first?.id !== delivery.letter.id) return;
    delivery.cancel = cancelIn(behind);
    this.#abortIfCancelled(session, delivery);
  }

  /** A turn is aborted only once it is on record, so that its client sees it start and end. */
  #abortIfCancelled(session: SessionRef, { run, cancel }: Delivery): void {
    if (cancel && run === 'running') this.#executor.execute(session, cancel.command).catch(ignore);
  }
}
