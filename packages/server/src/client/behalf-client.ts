import type { ServerFrame } from '../protocol/types.js';
import { ClientError } from './client-error.js';
import { HttpApi, type TokenSource } from './http-api.js';
import { type ConnectionStatus, Link } from './link.js';
import { Listeners } from './listeners.js';
import { RemoteSession } from './remote-session.js';
import { newId, SessionChannel } from './session-channel.js';

export interface ClientOptions {
  /** The server's address, such as `http://127.0.0.1:7777`. */
  readonly url: string | URL;
  /** A function is asked for each request and each new socket, so it can renew a token that expires. */
  readonly token?: string | TokenSource | undefined;
  /** How often the connection is checked. Default 20 seconds. */
  readonly heartbeatMs?: number;
}

/** A client for Node and browsers: the HTTP API, and sessions over one WebSocket that reconnects and catches up. */
export class BehalfClient extends HttpApi {
  readonly #link: Link;
  readonly #sessions = new Map<string, { readonly channel: SessionChannel; readonly session: RemoteSession }>();
  /** By session: the `ref` of a detach. Frames that come before its answer are not for a later attachment. */
  readonly #leaving = new Map<string, string>();
  readonly #statuses = new Listeners<ConnectionStatus>();

  constructor({ url, token: given, heartbeatMs = 20_000 }: ClientOptions) {
    const token = typeof given === 'function' ? given : () => given;
    super(url, token);
    const socketUrl = new URL('chat', this.base);
    socketUrl.protocol = socketUrl.protocol.replace('http', 'ws');
    this.#link = new Link({
      url: socketUrl,
      token,
      heartbeatMs,
      probe: () => this.info(),
      onFrame: (frame) => this.#route(frame),
      onStatus: (status) => {
        this.#leaving.clear();
        for (const { channel } of [...this.#sessions.values()]) channel.linkChanged();
        this.#statuses.tell(status);
      },
    });
  }

  /** The socket is opened by the first `session()`. */
  get status(): ConnectionStatus {
    return this.#link.status;
  }

  /** Returns the function that stops the listener. */
  onStatus(listener: (status: ConnectionStatus) => void): () => void {
    return this.#statuses.add(listener);
  }

  /**
   * Attaches to a session, which is created if it is new. Listeners that are added at once get its events after
   * `afterSeq`, by default all of them. Until it is detached, one id gives one object.
   */
  session(id: string = newId(), { afterSeq = 0 }: { readonly afterSeq?: number } = {}): RemoteSession {
    const known = this.#sessions.get(id);
    if (known) return known.session;
    const channel = new SessionChannel(id, afterSeq, this.#link, () => this.#leave(id));
    const session = new RemoteSession(channel);
    this.#sessions.set(id, { channel, session });
    this.#link.open();
    channel.linkChanged();
    return session;
  }

  /** Closes the socket and rejects what still waits. Runs go on in the server. */
  close(): void {
    this.#link.end('closed', new ClientError({ code: 'CLOSED', message: 'The client was closed.' }));
  }

  #leave(sessionId: string): void {
    const ref = newId();
    this.#sessions.delete(sessionId);
    if (this.#link.send({ type: 'detach', sessionId, ref })) this.#leaving.set(sessionId, ref);
  }

  #route(frame: ServerFrame): void {
    if (frame.type === 'pong') return;
    // The refusal of an id that is not valid cannot repeat it.
    const id = frame.sessionId ?? [...this.#sessions].find(([, { channel }]) => channel.attachRef === frame.ref)?.[0];
    if (id === undefined) return;
    if (!this.#leaving.has(id)) this.#sessions.get(id)?.channel.receive(frame);
    else if (this.#leaving.get(id) === frame.ref) this.#leaving.delete(id);
  }
}
