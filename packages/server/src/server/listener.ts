import { once } from 'node:events';
import { createServer } from 'node:http';
import { BehalfError } from '@behalf/core';
import { codeOf, messageOf } from '@behalf/core/spi';
import { getRequestListener } from '@hono/node-server';
import { createApp } from '../http/app.js';
import { Gateway } from '../socket/gateway.js';
import type { IdleTimer } from './idle-timer.js';
import type { Front } from './services.js';
import type { Settings } from './settings.js';

/** Room for a thousand clients that reconnect at once. */
const BACKLOG = 4_096;
const CLOSING_MS = 500;

export interface Listener {
  readonly port: number;
  close(): Promise<void>;
}

function listenError(cause: unknown, { host, port }: Settings): BehalfError {
  if (codeOf(cause) === 'EADDRINUSE') {
    const message = `Port ${port} on ${host} is already in use. Stop what uses it, or give another port (0 picks a free one).`;
    return new BehalfError('PORT_IN_USE', message, { cause });
  }
  const message = `The server cannot listen on ${host}, port ${port}: ${messageOf(cause)}. Give another host or port.`;
  return new BehalfError('LISTEN_FAILED', message, { cause });
}

/** Binds the port, with the HTTP API and the WebSocket on it. */
export async function listen(front: Front, idle: IdleTimer): Promise<Listener> {
  const { settings } = front;
  const gateway = new Gateway(front, idle);
  const app = createApp(front, idle, () => gateway.size);
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  server.on('upgrade', (request, stream, head) => void gateway.upgrade(request, stream, head));
  try {
    await once(server.listen({ port: settings.port, host: settings.host, backlog: BACKLOG }), 'listening');
  } catch (cause) {
    throw listenError(cause, settings);
  }
  server.on('error', ({ message }) => settings.log('error', 'listener_error', { message }));
  const address = server.address();
  return {
    port: typeof address === 'object' && address ? address.port : settings.port,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      gateway.close();
      const timer = setTimeout(() => server.closeAllConnections(), CLOSING_MS);
      await closed;
      clearTimeout(timer);
    },
  };
}
