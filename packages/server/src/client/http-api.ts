import type { Passage } from '@behalf/core';
import type { Audit, IndexResult, ServerInfo, SessionState, SessionSummary, Source } from '../protocol/types.js';
import { ClientError } from './client-error.js';

type Query = Readonly<Record<string, string | number | boolean | undefined>>;

interface Call {
  readonly query?: Query;
  readonly body?: object;
  readonly signal?: AbortSignal;
}

/** Gives the token for a request or a new socket. */
export type TokenSource = () => string | undefined | PromiseLike<string | undefined>;

const sessionPath = (id: string): string => `sessions/${encodeURIComponent(id)}`;

/** The server's HTTP API. Every call rejects with a `ClientError`. */
export class HttpApi {
  /** Ends in a slash, so that a server behind a path prefix works. */
  protected readonly base: URL;
  readonly #token: TokenSource;

  constructor(url: string | URL, token: TokenSource) {
    this.base = new URL(url);
    this.base.protocol = this.base.protocol.replace('ws', 'http');
    this.base.pathname = this.base.pathname.replace(/\/?$/, '/');
    this.#token = token;
  }

  info(): Promise<ServerInfo> {
    return this.#call('GET', 'info');
  }

  /** Picks one of `info().modelOffers` for the whole server. */
  chooseModel(id: string): Promise<ServerInfo> {
    return this.#call('PUT', 'model', { body: { id } });
  }

  /** The caller's sessions in the server's workspace, or with `all` in any; the latest first. */
  async listSessions(query: { readonly all?: boolean } = {}): Promise<SessionSummary[]> {
    return (await this.#call<{ sessions: SessionSummary[] }>('GET', 'sessions', { query })).sessions;
  }

  createSession(body: { readonly id?: string; readonly title?: string } = {}): Promise<SessionState> {
    return this.#call('POST', 'sessions', { body });
  }

  getSession(id: string): Promise<SessionState> {
    return this.#call('GET', sessionPath(id));
  }

  renameSession(id: string, title: string): Promise<SessionState> {
    return this.#call('PATCH', sessionPath(id), { body: { title } });
  }

  /** Stops its work, and removes its conversation, record, documents and index for good. */
  async deleteSession(id: string): Promise<void> {
    await this.#call('DELETE', sessionPath(id));
  }

  /** With `entries`, the whole journal comes too. */
  audit(id: string, query: { readonly entries?: boolean } = {}): Promise<Audit> {
    return this.#call('GET', `${sessionPath(id)}/audit`, { query });
  }

  /** The lines of a passage's source, counted from 1. By default, all of them. */
  source(
    id: string,
    documentId: string,
    range: { readonly from?: number; readonly to?: number } = {},
  ): Promise<Source> {
    return this.#call('GET', `${sessionPath(id)}/source`, { query: { documentId, ...range } });
  }

  /** Adds a folder to a session's index. Those who watch the session get `index_progress` frames meanwhile. */
  index(sessionId: string, path: string): Promise<IndexResult> {
    return this.#call('POST', 'index', { body: { sessionId, path } });
  }

  /** Searches a session's index or, with no session, the folders that every session starts with. */
  async search(
    sessionId: string | undefined,
    q: string,
    { topK, signal }: { readonly topK?: number; readonly signal?: AbortSignal } = {},
  ): Promise<Passage[]> {
    return (await this.#call<{ results: Passage[] }>('GET', 'search', { query: { sessionId, q, topK }, signal }))
      .results;
  }

  async #call<Answer>(method: string, path: string, { query = {}, body, signal }: Call = {}): Promise<Answer> {
    const url = new URL(`api/${path}`, this.base);
    for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, `${value}`);
    const token = await this.#token();
    const headers = {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body && { 'content-type': 'application/json' }),
    };
    let response: Response;
    let answer: Answer & { readonly code?: string; readonly message?: string };
    try {
      response = await fetch(url, { method, headers, signal, body: body && JSON.stringify(body) });
      answer = JSON.parse(await response.text());
    } catch (cause) {
      signal?.throwIfAborted();
      const message = `No Behalf server answered at ${url.origin}. Check that it runs, and its address.`;
      throw new ClientError({ code: 'UNREACHABLE', message }, { cause });
    }
    if (response.ok) return answer;
    const { code = 'HTTP_ERROR', message = `${method} ${url.pathname} failed with status ${response.status}.` } =
      answer;
    throw new ClientError({ code, message });
  }
}
