import { BehalfError } from '@behalf/core';
import { type Embedder, messageOf } from '@behalf/core/spi';
import { unlessCancelled } from '../scheduling/cancel.js';
import { isDue, pause } from '../scheduling/pace.js';
import { cosine, quantise, type Vector } from './vector.js';

/** The vector of one text, shared by the chunks that have that text. */
export interface Embedding extends Vector {
  readonly text: string;
  holders: number;
}

/** How near each indexed text is to a query. */
interface Nearness {
  readonly of: ReadonlyMap<Embedding, number>;
  /** The cosine from which a text counts as related. */
  readonly related: number;
}

const BATCH = 256;
const SPARE = 256;

/**
 * Unrelated texts have a cosine near 0.1 in some models and near 0.7 in others. The query's cosine to these gives the
 * level, and a related text must close a share of the gap between that level and 1.
 */
const STRANGERS = [
  'The heron stood in the shallows until the tide turned.',
  'Sand the shelf lightly between the two coats of varnish.',
  'Her second symphony was first performed in a small town hall.',
  'Granite forms when magma cools slowly underground.',
  'The goalkeeper was booked shortly before half time.',
];
const GAP_TO_CLOSE = 0.25;

/** An embedder's vectors, kept by content: a text is embedded once while a chunk holds it, and for a while after. */
export class Embeddings {
  readonly #embedder: Embedder;
  readonly #minSimilarity: number | undefined;
  readonly #held = new Map<string, Embedding>();
  /** Vectors that no chunk holds, oldest first: removed text, and the work of a write that failed. */
  readonly #spare = new Map<string, Embedding>();
  readonly #queries = new Map<string, Embedding>();
  #dimensions: number | undefined;

  constructor(embedder: Embedder, minSimilarity: number | undefined) {
    this.#embedder = embedder;
    this.#minSimilarity = minSimilarity;
  }

  /** Embeds the texts that have no vector yet. What was done before a failure is kept for the next attempt. */
  async prepare(texts: Iterable<string>, signal?: AbortSignal): Promise<void> {
    const missing = new Set<string>();
    for (const text of texts) {
      if (!this.#held.has(text) && !this.#spare.has(text)) missing.add(text);
      if (missing.size === BATCH) {
        await this.#embed([...missing], this.#spare, signal);
        missing.clear();
      }
      if (isDue()) await pause();
    }
    await this.#embed([...missing], this.#spare, signal);
  }

  /** Takes the vector of a prepared text. */
  hold(text: string): Embedding | undefined {
    const embedding = this.#held.get(text) ?? this.#spare.get(text);
    if (embedding && embedding.holders++ === 0) move(embedding, this.#spare, this.#held);
    return embedding;
  }

  release(embedding: Embedding): void {
    if (--embedding.holders === 0) move(embedding, this.#held, this.#spare);
  }

  /** Forgets the older spare vectors. Not to be called between `prepare` and `hold`. */
  trim(): void {
    keepLatest(this.#spare);
  }

  async compare(query: string, signal?: AbortSignal): Promise<Nearness> {
    const texts = [query, ...(this.#minSimilarity === undefined ? STRANGERS : [])];
    const vectors = new Map<string, Embedding>();
    for (const text of texts) {
      const known = this.#queries.get(text);
      if (known) vectors.set(text, known);
    }
    const missing = texts.filter((text) => !vectors.has(text));
    await this.#embed(missing, vectors, signal);
    for (const embedding of vectors.values()) move(embedding, this.#queries, this.#queries);
    keepLatest(this.#queries);

    const asked = vectors.get(query);
    const nearnessOf = (other: Vector | undefined): number => (asked && other ? cosine(asked, other) : 0);
    const of = new Map<Embedding, number>();
    for (const embedding of this.#held.values()) {
      of.set(embedding, nearnessOf(embedding));
      if (isDue()) await pause(signal);
    }
    const levels = STRANGERS.map((text) => nearnessOf(vectors.get(text))).sort((a, b) => a - b);
    const level = Math.max(levels[levels.length >> 1] ?? 0, 0);
    return { of, related: this.#minSimilarity ?? level + (1 - level) * GAP_TO_CLOSE };
  }

  async #embed(texts: readonly string[], into: Map<string, Embedding>, signal?: AbortSignal): Promise<void> {
    if (texts.length === 0) return;
    const vectors = await this.#request(texts, signal);
    if (vectors?.length !== texts.length) {
      throw this.#failure(`returned ${vectors?.length ?? 'no'} vectors for ${texts.length} texts`);
    }
    for (const [at, text] of texts.entries()) {
      const vector = quantise(vectors[at] ?? []);
      if (!vector) throw this.#failure('returned a vector that is empty or holds something other than finite numbers');
      this.#dimensions ??= vector.values.length;
      if (vector.values.length !== this.#dimensions) {
        throw this.#failure(`returned a vector of ${vector.values.length} numbers after ones of ${this.#dimensions}`);
      }
      into.set(text, { values: vector.values, scale: vector.scale, text, holders: 0 });
      if (isDue()) await pause();
    }
  }

  async #request(texts: readonly string[], signal?: AbortSignal): Promise<ArrayLike<number>[]> {
    try {
      signal?.throwIfAborted();
      return await unlessCancelled(this.#embedder.embed(texts, { signal }), signal);
    } catch (cause) {
      signal?.throwIfAborted();
      throw this.#failure(`failed (${messageOf(cause)})`, cause);
    }
  }

  #failure(what: string, cause?: unknown): BehalfError {
    const advice = 'Every document in the index is whole; repeat the call when the embedder works.';
    return new BehalfError('EMBEDDING_FAILED', `The embedder "${this.#embedder.id}" ${what}. ${advice}`, { cause });
  }
}

function move(embedding: Embedding, from: Map<string, Embedding>, to: Map<string, Embedding>): void {
  from.delete(embedding.text);
  to.set(embedding.text, embedding);
}

function keepLatest(cache: Map<string, Embedding>): void {
  for (const text of cache.keys()) {
    if (cache.size <= SPARE) return;
    cache.delete(text);
  }
}
