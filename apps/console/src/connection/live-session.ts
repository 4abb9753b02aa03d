import type { Problem } from '@behalf/core';
import type { RemoteSession, ServerFrame, ServerFrameOf, ServerInfo, SessionState } from '@behalf/server/client';
import { beginsTurn, reduce } from '../transcript/reduce.js';
import { EMPTY, type Transcript } from '../transcript/transcript.js';
import type { Connection } from './connection.js';
import { problemOf } from './problem.js';
import { Store } from './store.js';

/** A message whose turn has not begun. */
interface Outgoing {
  readonly id: number;
  readonly text: string;
}

interface SessionView {
  /** Set once the past has been read. */
  readonly state?: SessionState;
  readonly transcript: Transcript;
  readonly outgoing: readonly Outgoing[];
  /** How many messages this page has sent. */
  readonly sent: number;
  readonly indexing?: ServerFrameOf<'index_progress'>;
  /** Why the session cannot be shown. */
  readonly problem?: Problem;
  /** Whether the next message is a task for a team. */
  readonly forTeam: boolean;
}

/** What every view of a session is given. */
export interface ViewProps {
  readonly session: LiveSession;
  readonly state: SessionState;
  readonly info: ServerInfo;
}

const DELETED: Problem = { code: 'NOT_FOUND', message: 'This session was deleted.' };

/** About a hundred short turns. */
const FIRST_EVENTS = 400;

/** The session that is on screen. Its transcript starts at a recent turn, so that its length does not slow its opening. */
export class LiveSession {
  readonly store: Store<SessionView> = new Store<SessionView>({
    transcript: EMPTY,
    outgoing: [],
    sent: 0,
    forTeam: false,
  });
  readonly connection: Connection;
  readonly remote: RemoteSession;
  readonly #afterSeq: number;
  /** The event that began the transcript's first turn. */
  #firstSeq: number | undefined;

  /** Watches a session until the signal aborts. */
  static async open(connection: Connection, id: string, signal: AbortSignal): Promise<LiveSession> {
    // Attaching would create it, and an old link must not bring a deleted session back.
    const { seq } = await connection.client.getSession(id);
    for (let events = FIRST_EVENTS; ; events *= 10) {
      signal.throwIfAborted();
      const session = new LiveSession(connection, id, Math.max(0, seq - events));
      signal.addEventListener('abort', () => session.remote.detach());
      await session.remote.ready();
      if (!session.hasEarlier || session.#firstSeq !== undefined) return session;
      session.remote.detach();
    }
  }

  private constructor(connection: Connection, id: string, afterSeq: number) {
    this.connection = connection;
    this.#afterSeq = afterSeq;
    this.remote = connection.client.session(id, { afterSeq });
    this.remote.onFrame((frame) => this.#receive(frame));
    this.remote.onState((state) => {
      const before = this.store.value.state;
      this.store.patch({ state });
      if (before && (before.status !== state.status || before.title !== state.title)) connection.refresh();
    });
  }

  get id(): string {
    return this.remote.id;
  }

  get hasEarlier(): boolean {
    return this.#afterSeq > 0;
  }

  /** The turns before the transcript's first. */
  async readEarlier(): Promise<Transcript> {
    const client = this.connection.newClient();
    const remote = client.session(this.id);
    let transcript = EMPTY;
    const stop = remote.onEvent((event) => {
      transcript = reduce(transcript, event);
      if (event.seq === this.#firstSeq) stop();
    });
    await remote.ready().finally(() => client.close());
    // The start of the first turn closes the one before it, and is then left out.
    return { ...transcript, recent: transcript.recent.slice(0, -1) };
  }

  /** Rejects only if the turn never began, so that the text can go back to its author. */
  async send(text: string): Promise<void> {
    const { forTeam, outgoing, sent } = this.store.value;
    const message = { id: sent, text };
    this.store.patch({ outgoing: [...outgoing, message], sent: sent + 1, forTeam: false });
    const ending = forTeam ? this.remote.team(text) : this.remote.chat(text);
    const problem = await ending.then(({ error }) => error, problemOf);
    if (!this.#settle(message) || !problem) return;
    // Leaving the session rejects a queued message, which the server has and will still answer.
    if (problem.code === 'CLOSED' && this.connection.client.status === 'open') return;
    this.store.patch({ forTeam });
    throw problem;
  }

  /** Whether the message was still waiting. */
  #settle(message: Outgoing | undefined): boolean {
    const { outgoing } = this.store.value;
    if (!message || !outgoing.includes(message)) return false;
    this.store.patch({ outgoing: outgoing.filter((other) => other !== message) });
    return true;
  }

  #receive(frame: ServerFrame): void {
    if (frame.type === 'session_deleted') this.store.patch({ problem: DELETED });
    if (frame.type === 'index_progress') this.store.patch({ indexing: frame.done < frame.total ? frame : undefined });
    if (frame.type !== 'event') return;
    const { event } = frame;
    const { transcript, outgoing } = this.store.value;
    this.store.patch({ transcript: reduce(transcript, event) });
    if (!beginsTurn(event)) return;
    this.#firstSeq ??= event.seq;
    this.#settle(outgoing.find(({ text }) => text === event.input));
  }
}
