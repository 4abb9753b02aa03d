import { StringDecoder } from 'node:string_decoder';
import { messageOf } from '../errors/behalf-error.js';
import { startTimer } from '../time/duration.js';
import { classify } from './classify.js';
import type { Endpoint } from './endpoint.js';
import { type Incoming, type Transport, transportTo } from './transport.js';
import { requestOf, type Send } from './vendor-client.js';

/** Reads the text of a successful response. */
export interface BodyReader<Result> {
  /** Returns true once it needs no more. */
  feed(text: string): boolean;
  end(): Result;
}

/**
 * Makes one request and reads its response. Rejects with a `ModelError`, or with the signal's reason.
 * `body` takes the place of the one that the vendor's client gave.
 */
type Exchange = <Result>(reader: BodyReader<Result>, signal?: AbortSignal, body?: readonly Buffer[]) => Promise<Result>;

/** The request that a vendor's client has made ready. */
interface Ready {
  readonly transport: Transport;
  readonly body: readonly Buffer[];
}

const LONGEST_BODY = 256 * 2 ** 20;
/** How long a connection may stay open after the last event. One that ends in time is used again. */
const DRAIN_MS = 1000;

/** Reads a whole body, then gives it to `parse`. */
export function wholeBody<Result>(parse: (text: string) => Result): BodyReader<Result> {
  let whole = '';
  return {
    feed(text) {
      whole += text;
      return false;
    },
    end: () => parse(whole),
  };
}

function rejection(endpoint: Endpoint, { status, header }: Incoming): BodyReader<never> {
  return wholeBody((text) => {
    let body: unknown;
    try {
      body = JSON.parse(text);
    } catch {
      body = /<title>([^<]*)/i.exec(text)?.[1] ?? text;
    }
    throw classify(endpoint, { body, status, header });
  });
}

function unreachable(endpoint: Endpoint, error: unknown): Error {
  const cause = error instanceof Error ? (error.cause ?? error) : error;
  // An idle connection that the server closed just as it was used again says nothing of the server's health.
  const stale = error instanceof Error && 'reusedSocket' in error && error.reusedSocket === true;
  const reason = cause instanceof AggregateError ? cause.errors[0] : cause;
  return endpoint.error('MODEL_UNREACHABLE', 'cannot be reached', messageOf(reason), stale ? { retryAfterMs: 0 } : {});
}

/** One request in flight. */
class Flight<Result> {
  readonly result: Promise<Result>;
  #resolve: (result: Result) => void = () => {};
  #reject: (reason: unknown) => void = () => {};
  #hangUp: (() => void) | undefined;
  #settled = false;
  readonly #silence: NodeJS.Timeout | undefined;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly reader: BodyReader<Result>,
    private readonly signal: AbortSignal | undefined,
  ) {
    this.result = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    this.#silence = startTimer(endpoint.idleTimeoutMs, () => {
      this.fail(endpoint.error('MODEL_TIMEOUT', `timed out: it sent nothing for ${endpoint.idleTimeoutMs / 1000} s`));
    });
    signal?.addEventListener('abort', this.#abort);
  }

  start({ transport, body }: Ready, given = body): void {
    if (this.#settled) return;
    transport(given, this.#onOpen).then(
      (incoming) => this.#read(incoming),
      (error) => this.fail(unreachable(this.endpoint, error)),
    );
  }

  fail(reason: unknown): void {
    if (!this.#settle()) return;
    this.#reject(reason);
    this.#hangUp?.();
  }

  readonly #abort = (): void => this.fail(this.signal?.reason);

  readonly #onOpen = (hangUp: () => void): void => {
    this.#hangUp = hangUp;
    if (this.#settled) hangUp();
  };

  /** Whether this is the first outcome. */
  #settle(): boolean {
    if (this.#settled) return false;
    this.#settled = true;
    clearTimeout(this.#silence);
    this.signal?.removeEventListener('abort', this.#abort);
    return true;
  }

  #read(incoming: Incoming): void {
    const { body, status } = incoming;
    const reader = status >= 200 && status < 300 ? this.reader : rejection(this.endpoint, incoming);
    const finish = (): void => {
      if (this.#settled) return;
      try {
        this.#resolve(reader.end());
        this.#settle();
      } catch (error) {
        this.fail(error);
      }
    };
    let length = 0;
    this.#silence?.refresh();
    const decoder = new StringDecoder();
    // Unlike `data`, `readable` hands over all the chunks of one network read together.
    body.on('readable', () => {
      for (let bytes: Buffer | null = body.read(); bytes !== null; bytes = body.read()) {
        if (this.#settled) continue;
        this.#silence?.refresh();
        length += bytes.length;
        try {
          if (length > LONGEST_BODY) throw this.endpoint.error('MODEL_BAD_REQUEST', 'sent more than 256 MB');
          if (!reader.feed(decoder.write(bytes))) continue;
          finish();
          const drain = setTimeout(() => this.#hangUp?.(), DRAIN_MS).unref();
          body.on('close', () => clearTimeout(drain));
        } catch (error) {
          this.fail(error);
        }
      }
    });
    body.on('end', finish);
    const lose = (error: Error | null): void => {
      if (reader !== this.reader) finish();
      else this.fail(this.endpoint.error('STREAM_LOST', 'lost the connection in mid-reply', messageOf(error ?? '')));
    };
    body.on('error', lose);
    if (body.destroyed) lose(body.errored);
  }
}

async function prepare(endpoint: Endpoint, send: Send): Promise<Ready> {
  const { body, ...target } = await requestOf(endpoint, send);
  try {
    return { transport: await transportTo(endpoint, target), body };
  } catch (error) {
    throw unreachable(endpoint, error);
  }
}

/** Makes the function that sends the request of `send`, as often as needed. The vendor's client is asked for it once. */
export function exchangeWith(endpoint: Endpoint, send: Send): Exchange {
  let ready: Promise<Ready> | undefined;
  return (reader, signal, body) => {
    signal?.throwIfAborted();
    const flight = new Flight(endpoint, reader, signal);
    ready ??= prepare(endpoint, send);
    ready.then(
      (request) => flight.start(request, body),
      (error) => {
        ready = undefined;
        flight.fail(error);
      },
    );
    return flight.result;
  };
}
