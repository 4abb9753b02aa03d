import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { listen } from '../../../tests/support/http.js';

interface Received {
  method?: string;
  path: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  body: string;
}

/** A web server on loopback for the length of a test, which keeps what it was sent. */
export async function serve(answer: (request: Received, response: ServerResponse) => unknown) {
  const received: Received[] = [];
  const site = await listen(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? '', 'http://127.0.0.1');
    const { method, headers } = request;
    const seen = {
      method,
      headers,
      path: pathname,
      query: Object.fromEntries(searchParams),
      body: await text(request),
    };
    received.push(seen);
    answer(seen, response);
  });
  return { ...site, received };
}
