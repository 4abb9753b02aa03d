import { overLimit, problemOf } from '../protocol/refusals.js';
import { nameOf, type SessionRef } from '../sessions/session-ref.js';
import { MOVED_ON } from './desk.js';
import type { Command, Dispatcher, Notice } from './dispatcher.js';

type Host = Parameters<Dispatcher['start']>[0];
type Listener = (notice: Notice) => void;

/** How often the store is searched for turns that a dead process or a failed commit left open. */
const SWEEP_MS = 30_000;

/** Runs each command in this process, resumes unfinished turns, and denies approvals when they expire. */
export class LocalDispatcher implements Dispatcher {
  readonly #listeners = new Map<string, readonly Listener[]>();
  /** By session: the commands that wait or run. */
  readonly #loads = new Map<string, number>();
  /** By session: the timer for an approval that expires soon. A later one costs nothing until a sweep finds it near. */
  readonly #expiries = new Map<string, NodeJS.Timeout>();
  #host: Host | undefined;
  #sweeps: NodeJS.Timeout | undefined;

  async start(host: Host): Promise<void> {
    this.#host = host;
    this.#sweeps = setInterval(() => void this.#sweep(host), SWEEP_MS).unref();
    await this.#sweep(host);
  }

  async submit(session: SessionRef, command: Command): Promise<void> {
    const host = this.#host;
    if (!host) return;
    const name = nameOf(session);
    const load = this.#loads.get(name) ?? 0;
    if (load > host.queuedTurns && command.type !== 'cancel' && command.type !== 'recite')
      throw overLimit(`${host.queuedTurns} turns already wait in this session. Wait for one to end, or cancel.`);
    this.#loads.set(name, load + 1);
    void this.#run(host, session, command).finally(() => {
      const left = (this.#loads.get(name) ?? 1) - 1;
      if (left > 0) this.#loads.set(name, left);
      else this.#loads.delete(name);
    });
  }

  publish(session: SessionRef, notice: Notice): void {
    for (const listener of this.#listeners.get(nameOf(session)) ?? []) listener(notice);
  }

  subscribe(session: SessionRef, listener: Listener): () => void {
    const name = nameOf(session);
    this.#listeners.set(name, [...(this.#listeners.get(name) ?? []), listener]);
    return () => {
      const others = this.#listeners.get(name)?.filter((other) => other !== listener) ?? [];
      if (others.length > 0) this.#listeners.set(name, others);
      else this.#listeners.delete(name);
    };
  }

  async stop(): Promise<void> {
    this.#host = undefined;
    clearInterval(this.#sweeps);
    for (const timer of this.#expiries.values()) clearTimeout(timer);
  }

  async #run({ executor, log }: Host, session: SessionRef, command: Command): Promise<void> {
    try {
      const { wakeAt } = await executor.execute(session, command);
      if (wakeAt !== undefined) this.#resumeAt(session, wakeAt);
    } catch (error) {
      const problem = problemOf(error, log);
      if (MOVED_ON.includes(problem.code)) return;
      log('error', 'command_failed', { sessionId: session.id, command: command.type, ...problem });
      const { ticket } = command;
      if (ticket) this.publish(session, { type: 'answer', ticket, frames: [{ type: 'error', ...problem }] });
    }
  }

  async #sweep({ executor, log }: Host): Promise<void> {
    try {
      for (const { session, wakeAt = 0 } of await executor.unfinished()) {
        if (wakeAt > Date.now()) this.#resumeAt(session, wakeAt);
        else this.#resume(session);
      }
    } catch (error) {
      if (this.#host) log('error', 'sweep_failed', { ...problemOf(error, log) });
    }
  }

  #resumeAt(session: SessionRef, wakeAt: number): void {
    const delay = wakeAt - Date.now() + 1;
    if (!this.#host || delay > 2 * SWEEP_MS) return;
    const name = nameOf(session);
    const expire = (): void => {
      this.#expiries.delete(name);
      this.#resume(session);
    };
    clearTimeout(this.#expiries.get(name));
    this.#expiries.set(name, setTimeout(expire, Math.max(10, delay)).unref());
  }

  /** A session that has work here says by itself when it is next due. */
  #resume(session: SessionRef): void {
    if (!this.#loads.has(nameOf(session))) void this.submit(session, { type: 'resume' });
  }
}
