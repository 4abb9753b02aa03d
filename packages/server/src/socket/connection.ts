import type { Duplex } from 'node:stream';
import { startTimer } from '@behalf/core/spi';
import type { WebSocket } from 'ws';
import type { ClientFrame } from '../protocol/client-frames.js';
import { PROTOCOL_VERSION } from '../protocol/handshake.js';
import { checkDepth, invalid, overLimit, parseJson, problemOf, stopping } from '../protocol/refusals.js';
import type { Body, ServerFrame } from '../protocol/server-frames.js';
import type { Front } from '../server/services.js';
import type { Owner, SessionRef } from '../sessions/session-ref.js';
import { FrameWriter } from './frame-writer.js';
import { handleFrame, sessionFor } from './handle-frame.js';
import { addressOf, readFrame } from './read-frame.js';
import { type Outlet, Watcher } from './watcher.js';

/** A frame of this size counts as two against the rate. */
const BYTES_PER_FRAME = 16_384;
/** How long a dropped socket is given to read why. */
const GRACE_MS = 5_000;

const DROPS = {
  flood: [1008, 'Too many frames. Reconnect, and send fewer.'],
  slow_reader: [1013, 'The reader fell too far behind. Reconnect, and attach with afterSeq.'],
  gap: [1011, 'Missed events could not be read. Reconnect, and attach with afterSeq.'],
  silent: [1001, 'No answer to a ping.'],
  signed_out: [3000, 'The credentials are no longer accepted. Reconnect with new ones.'],
} as const;

/** Whose a socket is and, where credentials can expire or be revoked, how to ask whether they still hold. */
interface Holder {
  readonly owner: Owner;
  readonly isSignedIn: (() => Promise<boolean>) | undefined;
}

/** One WebSocket: it checks frames, carries them out in order for each session, and writes what its sessions publish. */
export class Connection implements Outlet {
  readonly #front: Front;
  readonly #owner: Owner;
  readonly #isSignedIn: Holder['isSignedIn'];
  readonly #socket: WebSocket;
  readonly #heartbeat: NodeJS.Timeout | undefined;
  readonly #writer: FrameWriter;
  readonly #watchers = new Map<string, Watcher>();
  /** By session: the last frame that is still being handled. */
  readonly #lines = new Map<string, Promise<void>>();
  /** The weight of the frames that are still being handled. */
  #unhandled = 0;
  #allowance: number;
  #countedAt = performance.now();
  #confirming: Promise<boolean> | undefined;
  #heard = true;
  #closed = false;

  constructor(front: Front, { owner, isSignedIn }: Holder, socket: WebSocket, stream: Duplex) {
    this.#front = front;
    this.#owner = owner;
    this.#isSignedIn = isSignedIn;
    this.#socket = socket;
    this.#heartbeat = startTimer(front.settings.heartbeatMs, () => this.#beat())?.unref();
    this.#writer = new FrameWriter(socket, stream);
    this.#allowance = this.#burst;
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

  get #burst(): number {
    return 2 * this.#front.settings.limits.framesPerSecond;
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

  /** Whether the credentials still hold; if not, the socket is dropped. Those who ask together share one check. */
  #confirm(): Promise<boolean> | true {
    this.#confirming ??= this.#isSignedIn?.().then((signedIn) => {
      if (signedIn) this.#confirming = undefined;
      else this.#drop('signed_out');
      return signedIn;
    });
    return this.#confirming ?? true;
  }

  #write(frame: object): void {
    if (this.#writer.unread > this.#front.settings.limits.unreadBytes) this.#drop('slow_reader');
    if (!this.#closed) this.#writer.write(JSON.stringify(frame));
  }

  #receive(data: Buffer, binary: boolean): void {
    if (this.#closed) return;
    this.#heard = true;
    const { frameBytes, framesPerSecond } = this.#front.settings.limits;
    const weight = 1 + Math.floor(data.length / BYTES_PER_FRAME);
    const admitted = this.#admit(weight);
    let value: unknown;
    try {
      if (binary) throw invalid('A frame must be text that holds JSON, and this one is binary.');
      // Even a frame that is past a limit is parsed, since its sender waits for an answer with its `ref`.
      value = parseJson(data.toString(), 'frame');
      if (data.length > frameBytes)
        throw overLimit(`A frame may have ${frameBytes} bytes, and this one has ${data.length}.`);
      checkDepth(value, 'frame');
      if (!admitted) throw overLimit(`A socket may send ${framesPerSecond} frames a second. This one was ignored.`);
      const frame = readFrame(value);
      if (frame.type === 'ping') this.#write({ v: PROTOCOL_VERSION, type: 'pong', ref: frame.ref });
      else this.#enqueue(frame, weight);
    } catch (error) {
      this.#refuse(error, value);
    }
    if (this.#allowance < -this.#burst) this.#drop('flood');
  }

  #admit(weight: number): boolean {
    const now = performance.now();
    const earned = ((now - this.#countedAt) / 1000) * this.#front.settings.limits.framesPerSecond;
    const allowance = Math.min(this.#burst, this.#allowance + (earned || 0));
    this.#countedAt = now;
    this.#allowance = allowance - weight;
    return allowance >= 1 && this.#unhandled < this.#burst;
  }

  #enqueue(frame: Exclude<ClientFrame, { type: 'ping' }>, weight: number): void {
    const { sessionId } = frame;
    this.#unhandled += weight;
    const line = Promise.resolve(this.#lines.get(sessionId))
      .then(() => this.#handle(frame))
      .catch((error) => this.#refuse(error, frame))
      .finally(() => {
        this.#unhandled -= weight;
        if (this.#lines.get(sessionId) === line) this.#lines.delete(sessionId);
      });
    this.#lines.set(sessionId, line);
  }

  /** A frame that arrived before its socket closed is still carried out: a run belongs to the session. */
  async #handle(frame: Exclude<ClientFrame, { type: 'ping' }>): Promise<void> {
    const ref = { ...this.#owner, id: frame.sessionId };
    if (frame.type === 'detach') {
      this.#unwatch(ref.id);
      if (frame.ref !== undefined) this.send(ref, { type: 'ack', ref: frame.ref });
      return;
    }
    if (!(await this.#confirm())) return;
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
