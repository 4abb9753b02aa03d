import type { Duplex } from 'node:stream';
import { startTimer } from '@behalf/core/spi';
import type { WebSocket } from 'ws';
import type { ClientFrame } from '../protocol/client-frames.js';
import { PROTOCOL_VERSION } from '../protocol/handshake.js';
import { checkDepth, invalid, overLimit, parseJson, problemOf, stopping } from '../protocol/refusals.js';
import type { Body, ServerFrame } from '../protocol/server-frames.js';
import type { Front } from '../server/services.js';
import type { Owner, SessionRef } from '../sessions/session-ref.js';
import type { Credentials } from './credentials.js';
import { FrameWriter } from './frame-writer.js';
import { handleFrame, sessionFor } from './handle-frame.js';
import { Intake, weightOf } from './intake.js';
import { addressOf, readFrame } from './read-frame.js';
import { type Outlet, Watcher } from './watcher.js';

type SessionFrame = Exclude<ClientFrame, { type: 'ping' }>;

/** How long a dropped socket is given to read why. */
const GRACE_MS = 5_000;

const DROPS = {
  flood: [1008, 'Too many frames. Reconnect, and send fewer.'],
  slow_reader: [1013, 'The reader fell too far behind. Reconnect, and attach with afterSeq.'],
  gap: [1011, 'Missed events could not be read. Reconnect, and attach with afterSeq.'],
  silent: [1001, 'No answer to a ping.'],
  signed_out: [3000, 'The credentials are no longer accepted. Reconnect with new ones.'],
  unverified: [1013, 'The credentials could not be checked. Reconnect in a while.'],
} as const;

/** Whose a socket is. It has `credentials` only where they can lapse. */
interface Holder {
  readonly owner: Owner;
  readonly credentials: Credentials | undefined;
}

/** One WebSocket: it checks frames, carries them out in order for each session, and writes what its sessions publish. */
export class Connection implements Outlet {
  readonly #front: Front;
  readonly #owner: Owner;
  readonly #credentials: Credentials | undefined;
  readonly #socket: WebSocket;
  readonly #heartbeat: NodeJS.Timeout | undefined;
  readonly #writer: FrameWriter;
  readonly #intake: Intake;
  readonly #watchers = new Map<string, Watcher>();
  /** By session: the last frame that is still being handled. */
  readonly #lines = new Map<string, Promise<void>>();
  #heard = true;
  #closed = false;

  constructor(front: Front, { owner, credentials }: Holder, socket: WebSocket, stream: Duplex) {
    this.#front = front;
    this.#owner = owner;
    this.#credentials = credentials;
    this.#socket = socket;
    this.#heartbeat = startTimer(front.settings.heartbeatMs, () => this.#beat())?.unref();
    this.#writer = new FrameWriter(socket, stream);
    this.#intake = new Intake(front.settings.limits);
    socket.on('message', (data: Buffer, binary) => this.#receive(data, binary));
    socket.on('pong', () => {
      this.#heard = true;
    });
    socket.on('error', ({ message }) => front.settings.log('debug', 'socket_error', { message }));
    socket.on('close', () => this.#release());
  }

  close(code: number, reason: string, graceMs: number): void {
    this.#release();
    this.#writer.flush();
    this.#socket.close(code, reason);
    const timer = setTimeout(() => this.#socket.terminate(), graceMs).unref();
    this.#socket.once('close', () => clearTimeout(timer));
  }

  send({ id }: SessionRef, frame: Body<ServerFrame>): void {
    this.#write({ v: PROTOCOL_VERSION, sessionId: id, ...frame });
    if (frame.type === 'session_deleted') this.#unwatch(id);
  }

  backlog(): Promise<void> | undefined {
    return this.#closed ? undefined : this.#writer.backlog();
  }

  broken(error: unknown): void {
    const { log } = this.#front.settings;
    log('error', 'catch_up_failed', { ...problemOf(error, log) });
    this.#drop('gap');
  }

  /** Drops a socket that has been silent since the last ping, or whose credentials have lapsed. */
  #beat(): void {
    if (!this.#heard) {
      this.#drop('silent', 0);
      return;
    }
    this.#heard = false;
    this.#socket.ping();
    this.#heartbeat?.refresh();
    void this.#confirm();
  }

  /** Whether the credentials still hold; if not, the socket is dropped. */
  async #confirm(): Promise<boolean> {
    const standing = (await this.#credentials?.check()) ?? 'signed_in';
    if (standing !== 'signed_in') this.#drop(standing);
    return standing === 'signed_in';
  }

  #write(frame: object): void {
    if (this.#writer.unread > this.#front.settings.limits.unreadBytes) this.#drop('slow_reader');
    if (!this.#closed) this.#writer.write(JSON.stringify(frame));
  }

  #receive(data: Buffer, binary: boolean): void {
    if (this.#closed) return;
    this.#heard = true;
    const { frameBytes, framesPerSecond } = this.#front.settings.limits;
    const weight = weightOf(data);
    const admitted = this.#intake.admit(weight);
    let value: unknown;
    try {
      if (binary) throw invalid('A frame must be text that holds JSON, and this one is binary.');
      // Even a frame that is past a limit is parsed, since its sender waits for an answer with its `ref`.
      value = parseJson(data.toString(), 'frame');
      if (data.length > frameBytes)
        throw overLimit(`A frame may have ${frameBytes} bytes, and this one has ${data.length}.`);
      checkDepth(value, 'frame');
      const frame = readFrame(value);
      if (frame.type === 'attach' && this.#queueAttach(frame)) return;
      if (!admitted) throw overLimit(`A socket may send ${framesPerSecond} frames a second. This one was ignored.`);
      if (frame.type === 'ping') this.#write({ v: PROTOCOL_VERSION, type: 'pong', ref: frame.ref });
      else this.#enqueue(frame, weight);
    } catch (error) {
      this.#refuse(error, value);
    }
    if (this.#intake.flooded) this.#drop('flood');
  }

  /** Whether the attach was queued outside the rate, as only one to a session that is new to this socket can be. */
  #queueAttach(frame: SessionFrame): boolean {
    const { sessionId } = frame;
    if (this.#watchers.has(sessionId) || this.#lines.has(sessionId)) return false;
    const attached = this.#intake.queueAttach(async () => {
      await this.backlog();
      await this.#handle(frame).catch((error) => this.#refuse(error, frame));
    });
    if (attached) this.#endLineWith(sessionId, attached);
    return attached !== undefined;
  }

  #enqueue(frame: SessionFrame, weight: number): void {
    const handled = Promise.resolve(this.#lines.get(frame.sessionId))
      .then(() => this.#handle(frame))
      .catch((error) => this.#refuse(error, frame));
    this.#endLineWith(frame.sessionId, this.#intake.carry(weight, handled));
  }

  #endLineWith(sessionId: string, handled: Promise<void>): void {
    const line = handled.finally(() => this.#lines.get(sessionId) === line && this.#lines.delete(sessionId));
    this.#lines.set(sessionId, line);
  }

  /** A frame that arrived before its socket closed is still carried out: a run belongs to the session. */
  async #handle(frame: SessionFrame): Promise<void> {
    const ref = { ...this.#owner, id: frame.sessionId };
    if (frame.type === 'detach') {
      this.#unwatch(ref.id);
      if (frame.ref !== undefined) this.send(ref, { type: 'ack', ref: frame.ref });
      return;
    }
    // A verdict lets a call run that was held back for a person, so no earlier check will do for it.
    const unchecked = this.#credentials && (frame.type === 'approval_response' || !this.#credentials.fresh);
    if (unchecked && !(await this.#confirm())) return;
    if (this.#front.stopping && frame.type !== 'cancel') throw stopping();
    const record = await sessionFor(this.#front, ref, frame);
    let watcher = this.#watchers.get(ref.id);
    if (!watcher) {
      watcher = new Watcher(this.#front, ref, this);
      await watcher.open(frame.type === 'attach' ? 'attaching' : 'live');
      if (this.#closed) watcher.close();
      else this.#watchers.set(ref.id, watcher);
    }
    await handleFrame(this.#front, watcher, record, frame).finally(() => watcher.attaching && this.#unwatch(ref.id));
  }

  #refuse(error: unknown, frame: unknown): void {
    const problem = problemOf(error, this.#front.settings.log);
    this.#front.metrics.refusals.inc({ code: problem.code });
    this.#write({ v: PROTOCOL_VERSION, type: 'error', ...addressOf.parse(frame), ...problem });
  }

  #drop(reason: keyof typeof DROPS, graceMs = GRACE_MS): void {
    if (this.#closed) return;
    this.#front.metrics.drops.inc({ reason });
    this.#front.settings.log('warn', 'socket_dropped', { reason, user: this.#owner.user });
    const [code, words] = DROPS[reason];
    this.close(code, words, graceMs);
  }

  #unwatch(id: string): void {
    this.#watchers.get(id)?.close();
    this.#watchers.delete(id);
  }

  #release(): void {
    this.#closed = true;
    clearTimeout(this.#heartbeat);
    for (const id of this.#watchers.keys()) this.#unwatch(id);
  }
}
