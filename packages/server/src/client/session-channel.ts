import type { Body } from '../protocol/server-frames.js';
import type { ClientFrame, ServerFrame, SessionEvent, SessionState, TurnResult } from '../protocol/types.js';
import { ClientError } from './client-error.js';
import type { Link } from './link.js';
import { Listeners } from './listeners.js';
import { afterFrame, Cursor } from './mirror.js';

/** `crypto.randomUUID` is missing from pages that are served over plain HTTP. */
export const newId = (): string =>
  Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => byte.toString(16).padStart(2, '0')).join('');

/** A frame that waits for its answer or, with `begins`, for the end of the run that it starts. */
interface Request {
  readonly frame: Body<ClientFrame>;
  readonly begins?: (event: SessionEvent) => boolean;
  /** `taken`: the server has it in the journal. `running`: its run has begun. */
  stage: 'unsent' | 'sent' | 'taken' | 'running';
  resolve(result?: TurnResult): void;
  reject(error: ClientError): void;
}

/** Frames that may have arrived, and would do harm if they arrived again. */
const UNREPEATABLE: readonly string[] = ['cancel', 'agent_add', 'agent_remove', 'document_remove'];

const LOST = {
  code: 'CONNECTION_LOST',
  message: "The connection dropped before the server answered. Look at the session's state, and try again.",
};

/** One session's share of the link: it attaches, matches answers to requests, and repeats what a drop swallowed. */
export class SessionChannel {
  readonly id: string;
  readonly frames: Listeners<ServerFrame> = new Listeners();
  readonly states: Listeners<SessionState> = new Listeners();
  readonly ready: Promise<void>;
  readonly cursor: Cursor;
  state: SessionState | undefined;
  /** The `ref` of its latest attach. */
  attachRef = '';
  readonly #link: Link;
  readonly #onEnd: () => void;
  readonly #requests = new Map<string, Request>();
  #attached = false;
  #ending: ClientError | undefined;
  #first: Pick<Request, 'resolve' | 'reject'> | undefined;

  constructor(id: string, afterSeq: number, link: Link, onEnd: () => void) {
    this.id = id;
    this.cursor = new Cursor(afterSeq);
    this.#link = link;
    this.#onEnd = onEnd;
    this.ready = new Promise((resolve, reject) => {
      this.#first = { resolve: () => resolve(), reject };
    });
    this.ready.catch(() => {});
  }

  request(frame: Body<ClientFrame>, begins?: Request['begins']): Promise<TurnResult | undefined> {
    return new Promise((resolve, reject) => {
      if (this.#ending) return reject(this.#ending);
      this.#requests.set(newId(), { frame, begins, stage: 'unsent', resolve, reject });
      this.#flush();
    });
  }

  linkChanged(): void {
    if (this.#link.ending) this.end(this.#link.ending);
    if (this.#ending) return;
    this.#attached = false;
    for (const [ref, request] of this.#requests) {
      if (request.stage !== 'sent') continue;
      if (UNREPEATABLE.includes(request.frame.type)) this.#take(ref)?.reject(new ClientError(LOST));
      else request.stage = 'unsent';
    }
    this.attachRef = newId();
    this.#link.send({ type: 'attach', sessionId: this.id, afterSeq: this.cursor.seq, ref: this.attachRef });
  }

  receive(received: ServerFrame): void {
    // The socket is about to close, and the request is then sent again.
    if (received.type === 'error' && received.code === 'SERVER_STOPPING') return;
    const frame = received.type === 'event' ? this.cursor.fresh(received) : received;
    if (!frame) return;
    const before = this.state;
    this.state = afterFrame(before, frame);
    this.frames.tell(frame);
    if (this.state && this.state !== before) this.states.tell(this.state);
    if (frame.type === 'session_deleted')
      this.end(new ClientError({ code: 'NOT_FOUND', message: `Session "${this.id}" was deleted.` }));
    else if (frame.type === 'event') this.#follow(frame.event, frame.ref);
    else if (frame.ref === this.attachRef) this.#onAttach(frame);
    else if (frame.ref) this.#answer(frame.ref, frame);
  }

  end(why: ClientError): void {
    if (this.#ending) return;
    this.#ending = why;
    this.#onEnd();
    for (const waiting of [this.#first, ...this.#requests.values()]) waiting?.reject(why);
    this.#requests.clear();
  }

  #onAttach(frame: ServerFrame): void {
    if (frame.type === 'attached') {
      this.#attached = true;
      this.cursor.seq = frame.session.seq;
      this.#first?.resolve();
      this.#flush();
    } else if (frame.type === 'error') {
      if (frame.code === 'NOT_FOUND' || !this.state) this.end(new ClientError(frame));
      // The session was there before, so the server's store is only away for now.
      else setTimeout(() => frame.ref !== this.attachRef || this.linkChanged(), 1_000);
    }
  }

  #answer(ref: string, frame: ServerFrame): void {
    const request = this.#requests.get(ref);
    if (frame.type === 'error') this.#take(ref)?.reject(new ClientError(frame));
    else if (!request?.begins) this.#take(ref)?.resolve();
    else if (request.stage === 'sent') request.stage = 'taken';
  }

  /** `endOf` names the request whose run ended before it stored anything. */
  #follow(event: SessionEvent, endOf: string | undefined): void {
    for (const [ref, request] of this.#requests) {
      if (request.begins?.(event)) request.stage = 'running';
      if (event.type === 'run-end' && (endOf ? ref === endOf : request.stage === 'running'))
        this.#take(ref)?.resolve(event.result);
    }
  }

  /** Requests wait for the catching up, which shows those that had arrived after all. */
  #flush(): void {
    if (!this.#attached) return;
    for (const [ref, request] of this.#requests)
      if (request.stage === 'unsent' && this.#link.send({ ...request.frame, sessionId: this.id, ref, create: false }))
        request.stage = 'sent';
  }

  #take(ref: string): Request | undefined {
    const request = this.#requests.get(ref);
    this.#requests.delete(ref);
    return request;
  }
}
