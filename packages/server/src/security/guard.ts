import { hash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { BehalfError } from '@behalf/core';
import { shorten } from '@behalf/core/spi';
import { z } from 'zod';
import { TOKEN_SUBPROTOCOL } from '../protocol/handshake.js';
import { faultsOf } from '../protocol/refusals.js';
import type { Caller } from '../server/options.js';
import type { Settings } from '../server/settings.js';
import { hostnameOf, isAddress, isLoopback } from './addresses.js';

/** Whoever holds the server's token. */
const OWNER: Required<Caller> = { user: 'owner', tenant: '', operator: true };

const caller = z.strictObject({
  user: z.string().min(1).max(500),
  tenant: z.string().max(500).default(''),
  operator: z.boolean().default(false),
});

const quoted = (header: string): string => JSON.stringify(shorten(header, 200));
const digest = (text: string): Buffer => hash('sha256', text, 'buffer');

/** Moves a token that was offered as a subprotocol to where `authenticate` and the token check look. */
export function adoptSubprotocolToken({ headers }: IncomingMessage): void {
  const offered = headers['sec-websocket-protocol']?.split(',').map((each) => each.trim());
  const encoded = offered?.find((each) => each.startsWith(TOKEN_SUBPROTOCOL))?.slice(TOKEN_SUBPROTOCOL.length);
  if (encoded) headers.authorization = `Bearer ${Buffer.from(encoded, 'base64url')}`;
}

/** Throws `FORBIDDEN` unless a request names this server as its host and comes from no foreign page. */
export function checkSource({ headers, socket }: IncomingMessage, settings: Settings): void {
  const { host = '', origin } = headers;
  const hostname = hostnameOf(host) ?? '';
  // Only a name can be rebound, so a public server answers on each of its addresses.
  if (!isLoopback(hostname) && !settings.allowedHosts.has(hostname) && !(settings.isPublic && isAddress(hostname)))
    throw new BehalfError('FORBIDDEN', `The host ${quoted(host)} is not allowed. Add it to the server's allowedHosts.`);
  if (origin === undefined || settings.allowedOrigins.has(origin)) return;
  const own = [host, `localhost:${socket.localPort}`, `127.0.0.1:${socket.localPort}`].map((each) => `http://${each}`);
  if (own.includes(origin) || origin === `https://${host}`) return;
  throw new BehalfError(
    'FORBIDDEN',
    `The origin ${quoted(origin)} is not allowed. Add it to the server's allowedOrigins.`,
  );
}

/** Who makes a request. Throws `UNAUTHORIZED`. */
export async function identify(request: IncomingMessage, { token, authenticate }: Settings): Promise<Required<Caller>> {
  const given = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
  if (token !== undefined && !timingSafeEqual(digest(given ?? ''), digest(token))) {
    throw new BehalfError(
      'UNAUTHORIZED',
      `The token is ${given ? 'wrong' : 'missing'}. Send "Authorization: Bearer <token>". It is in the link that the behalf command printed, and in a program it is server.token.`,
    );
  }
  if (!authenticate) return OWNER;
  const answer = await authenticate(request);
  if (!answer)
    throw new BehalfError('UNAUTHORIZED', 'The credentials are missing or were not accepted. Sign in again.');
  const { data, error } = caller.safeParse(answer);
  if (data) return data;
  throw new BehalfError('INVALID_CONFIG', `authenticate() must give { user, tenant? } or nothing: ${faultsOf(error)}.`);
}
