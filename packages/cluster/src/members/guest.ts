import { randomUUID } from 'node:crypto';
import { type Relay, type Relayed, runGuest } from '@behalf/core/spi';
import { type Executor, refOf } from '@behalf/server';
import type { Cluster } from '../cluster.js';
import type { Channel } from '../redis/bus.js';
import type { Offer } from '../redis/queues.js';
import { type Answer, answersTo, GUEST_PATIENCE_MS, type Report, reportsOf } from './messages.js';

const REPEAT_MS = 500;

/** A guest's requests to the session's writer, one at a time. Silence, or one refusal, ends it for good. */
class Line {
  readonly from = randomUUID();
  readonly ending = new AbortController();
  readonly #reports: Channel<Report>;
  #number = 0;
  #queue = Promise.resolve(true);
  #waiting:
    | { readonly report: Report; readonly since: number; readonly resolve: (stored: boolean) => void }
    | undefined;

  constructor(reports: Channel<Report>) {
    this.#reports = reports;
    this.ending.signal.addEventListener('abort', () => this.#waiting?.resolve(false));
  }

  store(entries: readonly Relayed[]): Promise<boolean> {
    this.#queue = this.#queue.then(() => !this.ending.signal.aborted && this.#send(entries));
    return this.#queue;
  }

  hear(answer: Answer): void {
    // An answer that is read late, as after a freeze, may be from before the member was taken back.
    if (answer.type === 'stop' || this.#overdue) this.ending.abort();
    else if (answer.number === this.#number) {
      this.#waiting?.resolve(true);
      this.#waiting = undefined;
    }
  }

  tick(): void {
    if (this.#overdue) this.ending.abort();
    else if (this.#waiting) this.#reports.publish(this.#waiting.report);
    else void this.store([]);
  }

  get #overdue(): boolean {
    return this.#waiting !== undefined && Date.now() - this.#waiting.since > GUEST_PATIENCE_MS;
  }

  #send(entries: readonly Relayed[]): Promise<boolean> {
    const report: Report = { type: 'store', from: this.from, number: ++this.#number, entries };
    this.#reports.publish(report);
    return new Promise((resolve) => {
      this.#waiting = { report, since: Date.now(), resolve };
    });
  }
}

/** `draining` gives members back before their next step, and `stopped` at once. */
interface Shutdown {
  readonly draining: AbortSignal;
  readonly stopped: AbortSignal;
}

/** Runs a member of a team whose session another worker writes. */
export async function host(cluster: Cluster, executor: Executor, offer: Offer, shutdown: Shutdown): Promise<void> {
  const { posting } = offer;
  const session = refOf(posting.key);
  const reports = reportsOf(cluster.bus, offer.id);
  const line = new Line(reports);
  const { from, ending } = line;
  const relay: Relay = {
    signal: ending.signal,
    announce: (event) => reports.publish({ type: 'delta', from, event }, 'later'),
    async store(entries) {
      const last = entries.at(-1);
      const leaving = shutdown.draining.aborted && last?.thread === posting.thread && last.body.type === 'step';
      return (await line.store(leaving ? entries.slice(0, -1) : entries)) && !leaving;
    },
  };
  const stop = (): void => ending.abort();
  shutdown.stopped.addEventListener('abort', stop);
  const unsubscribe = await answersTo(cluster.bus, from).subscribe((answer) => {
    if (answer.type !== 'resync') line.hear(answer);
  });
  const timer = setInterval(() => line.tick(), REPEAT_MS);
  let finished = false;
  try {
    if (!session || !(await line.store([]))) return;
    finished = await executor.withAgent(session, (agentFor) => runGuest(executor.journal, posting, agentFor, relay));
    if (finished) cluster.count('members_moved');
  } finally {
    clearInterval(timer);
    shutdown.stopped.removeEventListener('abort', stop);
    unsubscribe();
    stop();
    reports.publish({ type: 'leave', from, finished });
  }
}
