import { BehalfError } from '../errors/behalf-error.js';
import type { Embedder } from '../knowledge/retriever.js';
import type { ModelOptions } from '../model/client.js';
import type { Endpoint } from './endpoint.js';
import { callJson } from './json-call.js';
import type { ExchangeFetch } from './vendor-client.js';

/** The options of an embedder. */
export interface EmbedderOptions
  extends Pick<ModelOptions, 'baseURL' | 'apiKey' | 'headers' | 'fetch' | 'maxRetries' | 'idleTimeout'> {
  /** The length of each vector, for models that can shorten theirs. */
  readonly dimensions?: number;
  /** The most texts in one request. Default 128. */
  readonly batchSize?: number;
}

/** One embedding protocol. */
export interface EmbeddingDialect<Body> {
  send(texts: string[], fetch: ExchangeFetch): Promise<unknown>;
  /** In the order of the texts. */
  vectors(body: Body): readonly (readonly number[])[] | undefined;
}

/** Keeps a batch under OpenAI's 300,000 tokens even where each character is a token. */
const MOST_BATCH_CHARACTERS = 250_000;

function* batches(texts: readonly string[], size: number): Generator<string[]> {
  let batch: string[] = [];
  let characters = 0;
  for (const text of texts) {
    if (batch.length >= size || (batch.length > 0 && characters + text.length > MOST_BATCH_CHARACTERS)) {
      yield batch;
      batch = [];
      characters = 0;
    }
    // Providers refuse an empty text and half a character.
    batch.push(text.toWellFormed() || ' ');
    characters += text.length;
  }
  if (batch.length > 0) yield batch;
}

/** Makes an embedder that batches, retries, and checks that every text got a vector of the same length. */
export function createEmbedder<Body>(
  endpoint: Endpoint,
  dialect: EmbeddingDialect<Body>,
  options: EmbedderOptions,
): Embedder {
  const { batchSize = 128, maxRetries } = options;
  if (!(batchSize >= 1)) throw new BehalfError('INVALID_OPTION', `batchSize of ${endpoint.id} must be 1 or more.`);
  return {
    id: endpoint.id,
    async embed(texts, { signal } = {}) {
      const all: Float32Array[] = [];
      for (const batch of batches(texts, batchSize)) {
        const vectors = dialect.vectors(
          await callJson<Body>(endpoint, (fetch) => dialect.send(batch, fetch), { maxRetries, signal }),
        );
        const length = (all[0] ?? vectors?.[0])?.length;
        if (
          !length ||
          vectors?.length !== batch.length ||
          !vectors.every((each) => Array.isArray(each) && each.length === length)
        ) {
          throw endpoint.error(
            'MODEL_BAD_REQUEST',
            'did not give one vector for each text. Check that it is an embedding model',
          );
        }
        for (const vector of vectors) all.push(Float32Array.from(vector));
      }
      return all;
    },
  };
}
