import { scanWords } from '../analysis/words.js';
import { IntList } from './int-list.js';
import { PostingLists } from './posting-lists.js';
import { Vocabulary } from './vocabulary.js';

/** A posting is one integer: the chunk's slot, then the term's count in it. */
export const COUNT_BITS = 7;
export const MAX_COUNT: number = (1 << COUNT_BITS) - 1;
export const MAX_SLOTS: number = 2 ** (31 - COUNT_BITS);

/** What a term that comes `count` times weighs in a chunk's vector. */
export const DAMPED: Float64Array = Float64Array.from({ length: MAX_COUNT + 1 }, (_, count) =>
  count === 0 ? 0 : 1 + Math.log(count),
);

/** Norms are kept as integers, in this many parts of one. */
export const NORM_SCALE = 1024;

// Shared by all indexes, and left clean by each `stage`.
const found = new IntList();
const counts = new IntList();

/**
 * The inverted index. A chunk takes the next slot and stays unseen until `show`, so that a document of any size can be
 * written in pauses and appear at once. Hidden slots count in no statistic; the owner rebuilds to be rid of them.
 */
export class TermIndex {
  readonly vocabulary: Vocabulary;
  /** By slot: the number of terms, or 0 while hidden. */
  readonly lengths: IntList = new IntList();
  /** By slot: the length of the chunk's vector. */
  readonly norms: IntList = new IntList();
  readonly postings: PostingLists = new PostingLists();
  /** The number of visible chunks, and of the terms in them. */
  visible = 0;
  totalLength = 0;
  readonly #stagedLengths = new IntList();

  constructor(fuzzy: boolean) {
    this.vocabulary = new Vocabulary(fuzzy);
  }

  get slots(): number {
    return this.lengths.length;
  }

  /** Indexes the texts as one chunk, in the next slot. */
  stage(...texts: readonly string[]): void {
    const slot = this.slots;
    found.length = 0;
    for (const text of texts) scanWords(text, (start, end) => this.vocabulary.collect(text, start, end, found));
    const terms = found.values;
    let distinct = 0;
    for (let at = 0; at < found.length; at++) {
      const term = terms[at] ?? 0;
      const count = counts.at(term);
      if (count === 0) terms[distinct++] = term;
      counts.set(term, count + 1);
    }
    let squares = 0;
    for (let at = 0; at < distinct; at++) {
      const term = terms[at] ?? 0;
      const count = Math.min(counts.at(term), MAX_COUNT);
      counts.set(term, 0);
      this.postings.append(term, (slot << COUNT_BITS) | count);
      squares += (DAMPED[count] ?? 0) ** 2;
    }
    this.#stagedLengths.push(Math.max(found.length, 1));
    this.norms.push(Math.round(Math.sqrt(squares) * NORM_SCALE));
    this.lengths.push(0);
  }

  show(slot: number): void {
    this.lengths.set(slot, this.#stagedLengths.at(slot));
    this.totalLength += this.lengths.at(slot);
    this.visible++;
  }

  hide(slot: number): void {
    this.totalLength -= this.lengths.at(slot);
    this.lengths.set(slot, 0);
    this.visible--;
  }

  /** How many visible chunks hold a term. */
  frequencyOf(term: number): number {
    if (term < 0) return 0;
    if (this.visible === this.slots) return this.postings.lengthOf(term);
    const lengths = this.lengths.values;
    let frequency = 0;
    this.postings.read(term, (page, start, end) => {
      for (let at = start; at < end; at++) if (lengths[(page[at] ?? 0) >>> COUNT_BITS] !== 0) frequency++;
    });
    return frequency;
  }

  /** The most times that a visible chunk has a term. */
  peakCountOf(term: number): number {
    const lengths = this.lengths.values;
    let peak = 0;
    this.postings.read(term, (page, start, end) => {
      for (const posting of page.subarray(start, end)) {
        if (lengths[posting >>> COUNT_BITS] !== 0) peak = Math.max(peak, posting & MAX_COUNT);
      }
    });
    return peak;
  }

  /** BM25's inverse document frequency, which is never negative. */
  rarityOf(frequency: number): number {
    return Math.log(1 + (this.visible - frequency + 0.5) / (frequency + 0.5));
  }
}
