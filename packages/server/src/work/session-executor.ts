import { type Journal, type SessionOptions, type SessionStatus, startTimer } from '@behalf/core/spi';
import { LRUCache } from 'lru-cache';
import { Cast } from '../agents/cast.js';
import { stopping } from '../protocol/refusals.js';
import { nameOf, refOf, type SessionRef } from '../sessions/session-ref.js';
import type { Log } from '../telemetry/log.js';
import { Desk, type Office } from './desk.js';
import type { Command, Executor, Reading } from './dispatcher.js';
import { severable } from './severable-journal.js';

const UNFINISHED: readonly SessionStatus[] = ['running', 'undelivered', 'pending'];

/** Runs commands in this process. Of idle sessions it keeps only the latest few, to save reading their journals again. */
export class SessionExecutor implements Executor {
  readonly journal: Journal;
  readonly log: Log;
  readonly #office: Office;
  readonly #pen: { readonly journal: Journal; severed: boolean };
  /** Those with work, or with a tool body that waits for its child's approval. */
  readonly #held = new Map<string, Desk>();
  readonly #recent = new LRUCache<string, Desk>({ max: 128, ttl: 10 * 60_000, ttlAutopurge: true });
  /** Team members of sessions that other processes write. */
  readonly #visits = new Set<Promise<unknown>>();
  #stopping: Promise<void> | undefined;

  constructor(office: Office) {
    this.#office = office;
    this.journal = office.settings.store.journal;
    this.log = office.settings.log;
    this.#pen = { journal: severable(this.journal, () => this.#pen.severed), severed: false };
  }

  get running(): number {
    return [...this.#held.values()].filter(({ load }) => load > 0).length;
  }

  async execute(ref: SessionRef, command: Command): Promise<{ readonly wakeAt?: number }> {
    if (command.type === 'recite') {
      this.#held.get(nameOf(ref))?.outflow.recite();
      return {};
    }
    // A turn that is draining can still be cancelled.
    if (this.#stopping && !(command.type === 'cancel' && this.#held.has(nameOf(ref)))) throw stopping();
    const result = await this.#at(ref, (desk) => desk.perform(command));
    const expiries = result?.pending.flatMap(({ expiresAt }) => expiresAt ?? []) ?? [];
    return expiries.length > 0 ? { wakeAt: Math.min(...expiries) } : {};
  }

  async unfinished(): Promise<{ readonly session: SessionRef; readonly wakeAt?: number }[]> {
    const listed = await Promise.all(UNFINISHED.map((status) => this.journal.list({ status })));
    return listed.flat().flatMap((info) => {
      const session = refOf(info);
      return session && (info.status !== 'pending' || info.wakeAt !== undefined)
        ? { session, wakeAt: info.wakeAt }
        : [];
    });
  }

  withAgent<Value>(ref: SessionRef, work: (agentFor: SessionOptions['agent']) => Promise<Value>): Promise<Value> {
    const cast = new Cast(this.#office, ref);
    const visit = work((agentId) => cast.agentFor(agentId, Date.now())).finally(() => this.#visits.delete(visit));
    this.#visits.add(visit);
    return visit;
  }

  metrics(more: readonly Reading[] = []): Promise<string> {
    const { user, system } = process.cpuUsage();
    return this.#office.metrics.text([
      { name: 'behalf_running_sessions', help: 'Sessions with work in this process', value: this.running },
      { name: 'process_resident_memory_bytes', help: 'Resident memory', value: process.memoryUsage.rss() },
      { name: 'process_cpu_seconds_total', help: 'User and system CPU time', value: (user + system) / 1e6 },
      ...more,
    ]);
  }

  /** Ends a session's work here, and drops it from memory. */
  async dismiss(ref: SessionRef): Promise<void> {
    const name = nameOf(ref);
    const desk = this.#held.get(name);
    await desk?.abort();
    await desk?.session.close();
    this.#held.delete(name);
    this.#recent.delete(name);
  }

  stop(): Promise<void> {
    this.#stopping ??= this.#stop();
    return this.#stopping;
  }

  async #at<Value>(ref: SessionRef, work: (desk: Desk) => Promise<Value>): Promise<Value> {
    const name = nameOf(ref);
    const desk = this.#held.get(name) ?? this.#recent.get(name) ?? new Desk(this.#office, this.#pen, ref);
    this.#recent.delete(name);
    this.#held.set(name, desk);
    try {
      return await work(desk);
    } finally {
      if (desk.load === 0 && !desk.session.parked && this.#held.get(name) === desk) {
        this.#held.delete(name);
        if (!desk.session.closed) this.#recent.set(name, desk);
      }
    }
  }

  async #stop(): Promise<void> {
    const { settings, hooks, index } = this.#office;
    const desks = [...this.#held.values()];
    for (const desk of desks) desk.spare();
    if (settings.drainMs > 0) await this.#drain(desks, settings.drainMs);
    await Promise.all(desks.map((desk) => desk.abort()));
    // Nobody could answer these approvals later, so their watchers are told that the turns are over.
    const paused = this.journal.persistent ? [] : await this.journal.list({ status: 'pending' });
    const refs = paused.flatMap((info) => refOf(info) ?? []);
    await Promise.allSettled(refs.map((ref) => this.#at(ref, (desk) => desk.perform({ type: 'cancel' }))));
    await Promise.all(desks.map(({ session }) => session.close()));
    this.#held.clear();
    this.#recent.clear();
    index?.close();
    await hooks.settled();
  }

  async #drain(desks: readonly Desk[], ms: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    const drained = desks.map((desk) =>
      this.journal.persistent ? desk.session.close({ handOver: true }) : desk.idle(),
    );
    await Promise.race([
      Promise.allSettled([...drained, ...this.#visits]),
      new Promise<void>((resolve) => {
        timer = startTimer(ms, resolve);
      }),
    ]);
    clearTimeout(timer);
    this.#pen.severed = this.journal.persistent;
  }
}
