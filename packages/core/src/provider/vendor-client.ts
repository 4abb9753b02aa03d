import { BehalfError, messageOf } from '../errors/behalf-error.js';
import type { Endpoint } from './endpoint.js';
import type { Target } from './transport.js';

/** Takes a request over from a vendor's client. The kit sends it, and sees to silence, abort, errors and the response. */
export type ExchangeFetch = (url: string | URL | Request, init?: RequestInit) => Promise<Response>;

/** Has a vendor's client make one request through `fetch`. */
export type Send = (fetch: ExchangeFetch) => Promise<unknown>;

const FETCH: unique symbol = Symbol('behalf.fetch');

/** The settings that the official OpenAI and Anthropic clients have in common. */
interface VendorClientOptions {
  readonly baseURL: string;
  readonly apiKey: string;
  readonly defaultHeaders: Record<string, string | null>;
  readonly defaultQuery: Record<string, string>;
  readonly fetch: ExchangeFetch;
  readonly maxRetries: number;
  readonly timeout: number;
  readonly logLevel: 'off';
}

/** Request options that make a client from `lazyClient` use this `fetch`. */
export function through(fetch: ExchangeFetch): { readonly fetchOptions: object } {
  return { fetchOptions: { [FETCH]: fetch } };
}

function optionsOf(endpoint: Endpoint, headersVariable: string): VendorClientOptions {
  // The clients add this variable's headers wherever they connect; `null` takes a header off again.
  const withheld = endpoint.usesEnvironment ? [] : (process.env[headersVariable]?.match(/^[^:\n]+(?=:)/gm) ?? []);
  return {
    baseURL: endpoint.baseURL,
    // Keeps the client from looking for credentials of its own. The real ones are in the headers.
    apiKey: 'unused',
    defaultHeaders: {
      ...Object.fromEntries(withheld.map((name) => [name.trim(), null])),
      authorization: null,
      'content-type': 'application/json',
      ...endpoint.headers(),
    },
    defaultQuery: endpoint.query(),
    fetch: (url, init = {}) => Reflect.get(init, FETCH)(url, init),
    maxRetries: 0,
    timeout: 2 ** 31 - 1,
    logLevel: 'off',
  };
}

/** Makes a vendor's client on first use, with retries, timeouts and logging left to the kit. */
export function lazyClient<Client>(
  endpoint: Endpoint,
  headersVariable: string,
  create: (options: VendorClientOptions) => Promise<Client>,
): () => Promise<Client> {
  let client: Promise<Client> | undefined;
  return () => {
    client ??= create(optionsOf(endpoint, headersVariable));
    return client;
  };
}

/** The request that `send` has a vendor's client make. The client gets an empty answer, and nothing is sent yet. */
export function requestOf(endpoint: Endpoint, send: Send): Promise<Target & { readonly body: readonly Buffer[] }> {
  return new Promise((resolve, reject) => {
    send(async (url, { method = 'GET', headers, body } = {}) => {
      resolve({
        url: String(url),
        method,
        headers: Object.fromEntries(new Headers(headers)),
        body: body ? [Buffer.from(String(body))] : [],
      });
      return new Response();
    }).catch((error: unknown) =>
      reject(BehalfError.is(error) ? error : endpoint.error('MODEL_BAD_REQUEST', 'was not called', messageOf(error))),
    );
  });
}
