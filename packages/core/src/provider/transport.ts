import type { IncomingMessage } from 'node:http';
import { pipeline, Readable } from 'node:stream';
import type { Endpoint } from './endpoint.js';
import { routeTo } from './route.js';

/** A request without its body. */
export interface Target {
  readonly url: string;
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
}

/** A response whose body has not been read. */
export interface Incoming {
  readonly status: number;
  readonly header: (name: string) => string | undefined;
  /** Decompressed bytes. */
  readonly body: Readable;
}

/** Sends a body, in the pieces in which it is kept, to one target, and gives `onOpen` the way to hang up. */
export type Transport = (body: readonly Buffer[], onOpen: (hangUp: () => void) => void) => Promise<Incoming>;

async function decompressed(response: IncomingMessage, encoding: string): Promise<Readable> {
  const zlib = await import('node:zlib');
  return pipeline(response, encoding === 'br' ? zlib.createBrotliDecompress() : zlib.createUnzip(), () => {});
}

/** Plain `node:http`, which costs a fraction of the CPU that the global `fetch` and its web streams do. */
async function socketTransport({ url, method, headers }: Target): Promise<Transport> {
  const open = await routeTo(url, method, { 'accept-encoding': 'gzip, deflate, br', ...headers });
  return async (chunks, onOpen) => {
    const request = open();
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request.on('response', resolve);
      request.on('error', (error) => reject(Object.assign(error, { reusedSocket: request.reusedSocket })));
      onOpen(() => request.destroy());
      const length = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
      if (length > 0) request.setHeader('content-length', length);
      for (const chunk of chunks.slice(0, -1)) request.write(chunk);
      request.end(chunks.at(-1));
    });
    const header = (name: string): string | undefined => response.headers[name]?.toString();
    const encoding = header('content-encoding')?.toLowerCase();
    const body = encoding && encoding !== 'identity' ? await decompressed(response, encoding) : response;
    return { status: response.statusCode ?? 0, header, body };
  };
}

/** A user's `fetch` is given the body as text, as the vendors' clients would give it. */
function fetchTransport(send: typeof fetch, { url, method, headers }: Target): Transport {
  return async (chunks, onOpen) => {
    const controller = new AbortController();
    onOpen(() => controller.abort());
    const text = Buffer.concat(chunks).toString() || undefined;
    const response = await send(url, { method, headers: new Headers(headers), body: text, signal: controller.signal });
    const body = Readable.from(response.body ?? [], { objectMode: false, signal: controller.signal });
    return { status: response.status, header: (name) => response.headers.get(name) ?? undefined, body };
  };
}

/** The transport to `target` that an endpoint's options ask for. */
export const transportTo = async (endpoint: Endpoint, target: Target): Promise<Transport> =>
  endpoint.fetch ? fetchTransport(endpoint.fetch, target) : socketTransport(target);
