export interface Hit {
  readonly slot: number;
  readonly score: number;
}

/** Among equals, the earlier slot is the better. */
const order = (a: Hit, b: Hit): number => b.score - a.score || a.slot - b.slot;

/** Keeps the `limit` best of the hits that it is given. */
export class Best {
  /** Once it is full, a heap with the worst hit first. */
  readonly hits: Hit[] = [];
  /** No hit below this can be among the best. */
  floor: number = Number.NEGATIVE_INFINITY;
  readonly #limit: number;

  constructor(limit: number) {
    this.#limit = limit;
  }

  add(hit: Hit): void {
    const { hits } = this;
    if (hits.length < this.#limit) {
      if (hits.push(hit) < this.#limit) return;
      for (let at = hits.length >> 1; at >= 0; at--) this.#sink(hits[at] ?? hit, at);
    } else if (order(hit, hits[0] ?? hit) < 0) this.#sink(hit, 0);
    this.floor = hits[0]?.score ?? this.floor;
  }

  sorted(): Hit[] {
    return this.hits.toSorted(order);
  }

  #sink(hit: Hit, from: number): void {
    const { hits } = this;
    let at = from;
    for (let child = at * 2 + 1; child < hits.length; child = at * 2 + 1) {
      if (child + 1 < hits.length && order(hits[child + 1] ?? hit, hits[child] ?? hit) > 0) child++;
      const worse = hits[child] ?? hit;
      if (order(worse, hit) < 0) break;
      hits[at] = worse;
      at = child;
    }
    hits[at] = hit;
  }
}
