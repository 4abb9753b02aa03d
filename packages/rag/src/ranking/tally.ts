/** The numbers of one slot lie side by side, so that scoring a posting touches one line of the cache. */
const WIDTH = 3;
const [KEYWORD, VECTOR, EVIDENCE] = [0, 1, 2];

const [UNSEEN, SEEN, CONTENDS] = [0, 1, 2];

/** A number for each half of the score. */
export interface Halves {
  readonly keyword: number;
  readonly vector: number;
}

interface Peaks extends Halves {
  readonly evidence: number;
}

/**
 * A query's scores, by slot. Evidence is how many of the query's telling terms a chunk holds. Only the slots that were
 * added to are read, and the others hold stale numbers.
 */
export class Tally {
  readonly capacity: number;
  /** The chunks that may lead: those last kept, and those whose halves have since added up to more than the cut. */
  contenders: number[] = [];
  /** By slot: 0 until it is added to. */
  readonly seen: Uint8Array;
  readonly #cells: Float32Array;
  readonly #touched: Int32Array;
  #count = 0;
  #cut = Number.NEGATIVE_INFINITY;

  constructor(capacity: number) {
    this.capacity = capacity;
    this.seen = new Uint8Array(capacity);
    this.#cells = new Float32Array(capacity * WIDTH);
    this.#touched = new Int32Array(capacity);
  }

  get size(): number {
    return this.#count;
  }

  get slots(): Int32Array {
    return this.#touched.subarray(0, this.#count);
  }

  add(slot: number, keyword: number, vector: number, evidence: number): void {
    const { seen } = this;
    const cells = this.#cells;
    const at = slot * WIDTH;
    const state = seen[slot];
    const keywords = state === UNSEEN ? keyword : keyword + (cells[at + KEYWORD] ?? 0);
    const vectors = state === UNSEEN ? vector : vector + (cells[at + VECTOR] ?? 0);
    cells[at + KEYWORD] = keywords;
    cells[at + VECTOR] = vectors;
    cells[at + EVIDENCE] = state === UNSEEN ? evidence : evidence + (cells[at + EVIDENCE] ?? 0);
    if (state === UNSEEN) {
      seen[slot] = SEEN;
      this.#touched[this.#count++] = slot;
    }
    if (keywords + vectors > this.#cut && state !== CONTENDS) {
      seen[slot] = CONTENDS;
      this.contenders.push(slot);
    }
  }

  keepContenders(slots: number[], cut: number): void {
    const { seen } = this;
    for (const slot of this.contenders) if (seen[slot] === CONTENDS) seen[slot] = SEEN;
    for (const slot of slots) seen[slot] = CONTENDS;
    this.contenders = slots;
    this.#cut = cut;
  }

  weighted(slot: number, byKeyword: number, byVector: number): number {
    const at = slot * WIDTH;
    return byKeyword * (this.#cells[at + KEYWORD] ?? 0) + byVector * (this.#cells[at + VECTOR] ?? 0);
  }

  evidenceAt(slot: number): number {
    return this.seen[slot] !== UNSEEN ? (this.#cells[slot * WIDTH + EVIDENCE] ?? 0) : 0;
  }

  /** The most that any chunk has of each number. */
  peaks(): Peaks {
    const { slots } = this;
    const cells = this.#cells;
    let keyword = 0;
    let vector = 0;
    let evidence = 0;
    for (let n = 0; n < slots.length; n++) {
      const at = (slots[n] ?? 0) * WIDTH;
      if ((cells[at + KEYWORD] ?? 0) > keyword) keyword = cells[at + KEYWORD] ?? 0;
      if ((cells[at + VECTOR] ?? 0) > vector) vector = cells[at + VECTOR] ?? 0;
      if ((cells[at + EVIDENCE] ?? 0) > evidence) evidence = cells[at + EVIDENCE] ?? 0;
    }
    return { keyword, vector, evidence };
  }

  dismissEvidence(): void {
    for (const slot of this.slots) this.#cells[slot * WIDTH + EVIDENCE] = 0;
  }

  /** Forgets the chunks that are short of a level in both halves. */
  dropBelow({ keyword, vector }: Halves): void {
    const { slots, seen } = this;
    const cells = this.#cells;
    let kept = 0;
    for (let n = 0; n < slots.length; n++) {
      const slot = slots[n] ?? 0;
      const at = slot * WIDTH;
      // Arithmetic in place of a branch, which the processor could not predict.
      const stays = Number((cells[at + KEYWORD] ?? 0) >= keyword) | Number((cells[at + VECTOR] ?? 0) > vector);
      slots[kept] = slot;
      kept += stays;
      seen[slot] = (seen[slot] ?? 0) * stays;
    }
    this.#count = kept;
  }

  clear(): void {
    this.seen.fill(UNSEEN);
    this.contenders = [];
    this.#cut = Number.NEGATIVE_INFINITY;
    this.#count = 0;
  }
}

/** Allocating a tally costs more than a typical query, so all indexes use the last one again. */
let spare: Tally | undefined;

/** Lends an empty tally to `use`, which may itself search. */
export function withTally<T>(slots: number, use: (tally: Tally) => T): T {
  const tally = spare && spare.capacity >= slots ? spare : new Tally(Math.ceil(slots * 1.25));
  spare = undefined;
  const result = use(tally);
  tally.clear();
  spare = tally;
  return result;
}
