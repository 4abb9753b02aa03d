import type { GenerateOptions } from '../model/client.js';
import { withRetries } from '../model/retry.js';
import type { Endpoint } from './endpoint.js';
import { exchangeWith, wholeBody } from './exchange.js';
import { parseReply } from './reply-stream.js';
import type { Send } from './vendor-client.js';

/** Makes a request other than chat, whose answer is one JSON object, with retries. */
export function callJson<Body>(
  endpoint: Endpoint,
  send: Send,
  options: Pick<GenerateOptions, 'maxRetries' | 'signal'>,
): Promise<Body> {
  const exchange = exchangeWith(endpoint, send);
  const parse = (text: string): Body => parseReply<Body>(endpoint, text);
  return withRetries(() => exchange(wholeBody(parse), options.signal), options);
}
