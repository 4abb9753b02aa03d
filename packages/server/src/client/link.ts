import { PROTOCOL_VERSION, SUBPROTOCOL, TOKEN_SUBPROTOCOL } from '../protocol/handshake.js';
import type { ServerFrame } from '../protocol/types.js';
import { ClientError } from './client-error.js';
import type { TokenSource } from './http-api.js';

/** `refused`: the server turned down the token or the origin. It and `closed` are final. */
export type ConnectionStatus = 'idle' | 'connecting' | 'open' | 'reconnecting' | 'refused' | 'closed';

/** What the browser's WebSocket and that of `ws` have in common. */
interface Socket {
  send(text: string): void;
  close(): void;
  addEventListener(type: 'open' | 'error', listener: () => void): void;
  addEventListener(type: 'close', listener: (event: { readonly code: number }) => void): void;
  addEventListener(type: 'message', listener: (event: { readonly data: unknown }) => void): void;
}

interface LinkOptions {
  readonly url: URL;
  readonly token: TokenSource;
  readonly heartbeatMs: number;
  /** An HTTP request, which can tell a refusal from an outage where a failed upgrade cannot. */
  probe(): Promise<unknown>;
  onFrame(frame: ServerFrame): void;
  onStatus(status: ConnectionStatus): void;
}

interface Outgoing {
  readonly type: string;
  readonly sessionId?: string;
  readonly ref?: string;
  readonly afterSeq?: number;
  readonly create?: boolean;
}

/** The close code for a frame that the server would not even read. */
const TOO_LARGE = 1009;
const FIRST_DELAY_MS = 100;
const LONGEST_DELAY_MS = 5_000;

function subprotocols(token: string | undefined): string[] {
  if (!token) return [SUBPROTOCOL];
  return [SUBPROTOCOL, TOKEN_SUBPROTOCOL + btoa(token).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '')];
}

/** One WebSocket that is opened again whenever it closes or falls silent. */
export class Link {
  status: ConnectionStatus = 'idle';
  /** Why it has ended for good. */
  ending: ClientError | undefined;
  readonly #options: LinkOptions;
  #socket: Socket | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** The longest frame that this socket was given. */
  #longest: Pick<Outgoing, 'sessionId' | 'ref'> & { readonly length: number } = { length: 0 };
  #failures = 0;
  #heard = false;

  constructor(options: LinkOptions) {
    this.#options = options;
  }

  open(): void {
    if (this.status !== 'idle') return;
    this.#become('connecting');
    this.#connect();
  }

  /** Whether the frame was handed to an open socket. */
  send(frame: Outgoing): boolean {
    if (this.status !== 'open') return false;
    const text = JSON.stringify({ v: PROTOCOL_VERSION, ...frame });
    if (text.length > this.#longest.length)
      this.#longest = { sessionId: frame.sessionId, ref: frame.ref, length: text.length };
    this.#socket?.send(text);
    return true;
  }

  end(status: 'refused' | 'closed', why: ClientError): void {
    if (this.ending) return;
    this.ending = why;
    this.#drop();
    this.#become(status);
  }

  #connect(): void {
    this.#dial().catch((cause) => {
      const message = `A WebSocket to ${this.#options.url} could not be made: ${cause}`;
      this.end('refused', new ClientError({ code: 'UNREACHABLE', message }, { cause }));
    });
  }

  async #dial(): Promise<void> {
    const { url, onFrame } = this.#options;
    const WebSocket: new (url: URL, protocols: string[]) => Socket =
      Reflect.get(globalThis, 'WebSocket') ?? (await import('ws')).default;
    let token: string | undefined;
    try {
      token = await this.#options.token();
    } catch {
      // Whatever issues the tokens may be out of reach for as long as the server is.
      return this.ending ? undefined : this.#lost();
    }
    if (this.ending) return;
    const socket = new WebSocket(url, subprotocols(token));
    this.#socket = socket;
    this.#longest = { length: 0 };
    this.#heard = false;
    this.#listenForSilence();
    socket.addEventListener('open', () => {
      this.#heard = true;
      if (this.#socket === socket) this.#become('open');
    });
    socket.addEventListener('message', ({ data }) => {
      if (this.#socket !== socket) return;
      this.#heard = true;
      this.#failures = 0;
      onFrame(JSON.parse(String(data)));
    });
    socket.addEventListener('error', () => this.#socket === socket && this.#lost());
    socket.addEventListener('close', ({ code }) => {
      if (this.#socket === socket && code === TOO_LARGE) this.#refuseLongest();
      if (this.#socket === socket) this.#lost();
    });
  }

  /** Sent again, the frame would only close the next socket too. */
  #refuseLongest(): void {
    const { length, ...address } = this.#longest;
    const message = `A frame of ${length} characters is far past the server's frameBytes. Send less at a time.`;
    this.#options.onFrame({ v: PROTOCOL_VERSION, type: 'error', code: 'LIMIT_EXCEEDED', message, ...address });
  }

  #listenForSilence(): void {
    this.#timer = setTimeout(() => {
      if (!this.#heard) return this.#lost();
      this.#heard = false;
      this.send({ type: 'ping' });
      this.#listenForSilence();
    }, this.#options.heartbeatMs);
  }

  #lost(): void {
    if (this.status !== 'open') {
      this.#options.probe().catch((error: ClientError) => {
        if (error.code === 'UNAUTHORIZED' || error.code === 'FORBIDDEN') this.end('refused', error);
      });
    }
    this.#drop();
    const delay = Math.min(FIRST_DELAY_MS * 2 ** this.#failures++, LONGEST_DELAY_MS);
    this.#timer = setTimeout(() => this.#connect(), delay * (0.5 + Math.random() / 2));
    this.#become('reconnecting');
  }

  #drop(): void {
    clearTimeout(this.#timer);
    const socket = this.#socket;
    this.#socket = undefined;
    socket?.close();
  }

  #become(status: ConnectionStatus): void {
    if (status === this.status) return;
    this.status = status;
    this.#options.onStatus(status);
  }
}
