import { type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import { statusOf } from '../http/status.js';
import { SUBPROTOCOL } from '../protocol/handshake.js';
import { notFound, overLimit, problemOf, stopping } from '../protocol/refusals.js';
import { adoptSubprotocolToken, checkSource, identify } from '../security/guard.js';
import type { IdleTimer } from '../server/idle-timer.js';
import type { Front } from '../server/services.js';
import { Connection } from './connection.js';
import { Credentials } from './credentials.js';

const CLOSING_MS = 500;

/** Admits WebSockets at `/chat`. */
export class Gateway {
  readonly #front: Front;
  readonly #idle: IdleTimer;
  readonly #sockets: WebSocketServer;
  readonly #connections = new Set<Connection>();

  constructor(front: Front, idle: IdleTimer) {
    this.#front = front;
    this.#idle = idle;
    this.#sockets = new WebSocketServer({
      noServer: true,
      clientTracking: false,
      // A frame that is somewhat too large is read, so that it can be answered and its socket kept.
      maxPayload: Math.min(4 * front.settings.limits.frameBytes, 2 ** 30),
      handleProtocols: (offered) => offered.has(SUBPROTOCOL) && SUBPROTOCOL,
    });
  }

  get size(): number {
    return this.#connections.size;
  }

  /** Every check is made before the upgrade, so that a refusal is an HTTP answer. */
  async upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): Promise<void> {
    const front = this.#front;
    const { settings } = front;
    stream.on('error', () => stream.destroy());
    try {
      checkSource(request, settings);
      if (request.url?.split('?')[0] !== '/chat') throw notFound('The WebSocket is at /chat.');
      adoptSubprotocolToken(request);
      const { user, tenant } = await identify(request, settings);
      const owner = { user, tenant };
      // The server's own token cannot change while it runs.
      const credentials = settings.authenticate && new Credentials(request, settings, owner);
      if (front.stopping) throw stopping();
      if (this.size >= settings.limits.connections)
        throw overLimit(`The server has its ${settings.limits.connections} connections. Try again later.`);
      this.#sockets.handleUpgrade(request, stream, head, (socket) => {
        const connection = new Connection(front, { owner, credentials }, socket, stream);
        const leave = this.#idle.enter();
        this.#connections.add(connection);
        socket.once('close', () => {
          this.#connections.delete(connection);
          leave();
        });
      });
    } catch (error) {
      const problem = problemOf(error, settings.log);
      const status = statusOf(problem.code);
      const body = JSON.stringify(problem);
      front.metrics.requests.inc({ route: '/chat', status });
      settings.log('debug', 'upgrade_refused', { status, code: problem.code });
      const lines = [
        `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
        'Connection: close',
        'Content-Type: application/json',
      ];
      if (status === 401) lines.push('WWW-Authenticate: Bearer');
      stream.end([...lines, `Content-Length: ${Buffer.byteLength(body)}`, '', body].join('\r\n'), () =>
        stream.destroy(),
      );
    }
  }

  close(): void {
    for (const connection of this.#connections) connection.close(1001, 'The server is stopping.', CLOSING_MS);
  }
}
