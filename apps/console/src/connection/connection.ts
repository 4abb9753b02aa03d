import type { Problem } from '@behalf/core';
import {
  BehalfClient,
  type ClientOptions,
  type ConnectionStatus,
  type ServerInfo,
  type SessionSummary,
} from '@behalf/server/client';
import { problemOf } from './problem.js';
import { Store } from './store.js';

const POLL_MS = 4_000;
const LAST_MADE = 'behalf.last-made';

interface ServerView {
  readonly info?: ServerInfo;
  readonly sessions?: readonly SessionSummary[];
  readonly status: ConnectionStatus;
  /** Why the last look at the server failed. */
  readonly problem?: Problem;
}

export const isRefusal = (problem: Problem | undefined): boolean =>
  problem?.code === 'UNAUTHORIZED' || problem?.code === 'FORBIDDEN';

/** `next`, or `known` if they are equal, so that a poll that finds nothing new renders nothing. */
const changed = <Value>(known: Value, next: Value): Value =>
  JSON.stringify(known) === JSON.stringify(next) ? known : next;

/** What the console knows of the server. The socket tells only of open sessions, so the list is polled. */
export class Connection {
  readonly client: BehalfClient;
  readonly hasToken: boolean;
  readonly store: Store<ServerView> = new Store<ServerView>({ status: 'idle' });
  readonly #options: ClientOptions;
  readonly #poll: ReturnType<typeof setInterval>;
  #looks = 0;

  constructor(url: URL, token: string | undefined) {
    this.#options = { url, token };
    this.client = this.newClient();
    this.hasToken = token !== undefined;
    this.client.onStatus((status) => {
      const wasAway = this.store.value.status === 'reconnecting';
      this.store.patch({ status });
      if (wasAway) this.refresh({ info: true });
    });
    this.#poll = setInterval(() => isRefusal(this.store.value.problem) || this.refresh(), POLL_MS);
    this.refresh();
  }

  /** One client watches a session from one point on, so reading its past takes another. */
  newClient(): BehalfClient {
    return new BehalfClient(this.#options);
  }

  /** Reads the list again and, while there is no model, the offers too. It never rejects. */
  async refresh({ info: wantsInfo = !this.store.value.info?.model } = {}): Promise<void> {
    const look = ++this.#looks;
    try {
      const [info, sessions] = await Promise.all([wantsInfo && this.client.info(), this.client.listSessions()]);
      const known = this.store.value;
      if (info) this.store.patch({ info: changed(known.info, info) });
      if (look === this.#looks || !known.sessions)
        this.store.patch({ sessions: changed(known.sessions, sessions), problem: undefined });
    } catch (error) {
      if (look === this.#looks) this.store.patch({ problem: problemOf(error) });
    }
  }

  /** The id of an empty session. The last one is used again if it is still as it was made, so visits leave no litter. */
  async emptySession(): Promise<string> {
    const made = localStorage.getItem(LAST_MADE) ?? '';
    const listed = (await this.client.listSessions()).find(({ id }) => made.includes(`"id":${JSON.stringify(id)}`));
    if (listed?.title === '' && JSON.stringify(await this.client.getSession(listed.id)) === made) return listed.id;
    const session = await this.client.createSession();
    localStorage.setItem(LAST_MADE, JSON.stringify(session));
    await this.refresh();
    return session.id;
  }

  async chooseModel(id: string): Promise<void> {
    this.store.patch({ info: await this.client.chooseModel(id) });
  }

  close(): void {
    clearInterval(this.#poll);
    this.client.close();
  }
}
