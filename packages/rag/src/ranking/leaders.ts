import { Best, type Hit } from './best.js';
import type { Halves, Tally } from './tally.js';

/** Which chunks a search wants. */
export interface Selection {
  /** How much each half counts. Only their ratio matters. */
  readonly weights: Halves;
  readonly limit: number;
  readonly keeps: ((slot: number) => boolean) | undefined;
}

/** A chunk that qualifies never scores 0, even as the last of a scale. */
const LEAST = 1e-6;
const FEWEST_TO_WEIGH = 16;

/** The best of some slots, with each half scaled by its peak and then weighted. */
export function fuse(
  tally: Tally,
  slots: ArrayLike<number>,
  peaks: Halves,
  { weights, limit, keeps }: Selection,
): Best {
  const byKeyword = weights.keyword / (peaks.keyword || 1);
  const byVector = weights.vector / (peaks.vector || 1);
  const best = new Best(limit);
  for (let n = 0; n < slots.length; n++) {
    const slot = slots[n] ?? 0;
    const score = tally.weighted(slot, byKeyword, byVector) + LEAST;
    if (score >= best.floor && tally.evidenceAt(slot) > 0 && (!keeps || keeps(slot))) best.add({ slot, score });
  }
  return best;
}

/** Follows the chunks that lead while a query is being scored. */
export class Leaders {
  /** What a full set of results reaches in each half, once one of them shows the query to be related. */
  floor: Halves = { keyword: 0, vector: 0 };
  readonly #tally: Tally;
  readonly #needed: number;
  readonly #selection: Selection;
  #count = 0;

  constructor(tally: Tally, needed: number, selection: Selection) {
    this.#tally = tally;
    this.#needed = needed;
    this.#selection = { ...selection, weights: { keyword: 1, vector: 1 } };
  }

  /** Brings the floor up to date, if enough chunks have come near the lead to repay it. */
  updateIfDue(): void {
    if (this.#tally.contenders.length > this.#count * 2 + FEWEST_TO_WEIGH) this.update();
  }

  update(): void {
    const tally = this.#tally;
    const { hits, floor } = fuse(tally, tally.contenders, this.#selection.weights, this.#selection);
    tally.keepContenders(
      hits.map(({ slot }) => slot),
      floor,
    );
    this.#count = hits.length;
    if (hits.length === this.#selection.limit) this.#raise(hits);
  }

  #raise(hits: readonly Hit[]): void {
    const tally = this.#tally;
    let keyword = Number.MAX_VALUE;
    let vector = Number.MAX_VALUE;
    let evidence = 0;
    for (const { slot } of hits) {
      keyword = Math.min(keyword, tally.weighted(slot, 1, 0));
      vector = Math.min(vector, tally.weighted(slot, 0, 1));
      evidence = Math.max(evidence, tally.evidenceAt(slot));
    }
    if (evidence >= this.#needed) this.floor = { keyword, vector };
  }
}
