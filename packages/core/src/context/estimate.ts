import { BYTES_PER_TOKEN } from '../messages/size.js';
import type { View } from './view.js';

/** No tokenizer packs text more tightly, so a report below this is of a truncated prompt or a mock. */
const LEAST_TOKENS_PER_BYTE = 1 / 8;

/** Tokens as a function of a request's bytes. */
interface Gauge {
  readonly base: number;
  readonly perByte: number;
}

/** The estimate for a view, corrected by what the endpoint last reported. */
export function gaugeOf({ counted }: View): Gauge {
  const ratio = counted ? counted.tokens / counted.bytes : 0;
  if (!counted || ratio < LEAST_TOKENS_PER_BYTE) return { base: 0, perByte: 1 / BYTES_PER_TOKEN };
  // A byte is at most one token; the rest is the endpoint's own prompt.
  const perByte = Math.min(ratio, 1);
  return { base: counted.tokens - counted.bytes * perByte, perByte };
}

export const tokensOf = ({ base, perByte }: Gauge, bytes: number): number => Math.round(base + bytes * perByte);

export const bytesFor = ({ base, perByte }: Gauge, tokens: number): number => Math.floor((tokens - base) / perByte);
