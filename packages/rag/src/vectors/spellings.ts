import { IntList } from '../keywords/int-list.js';
import { PostingLists } from '../keywords/posting-lists.js';
import { StringTable } from '../keywords/string-table.js';
import { isSlip } from './slips.js';

/** An indexed term that is spelt like a word of the query. */
interface Lookalike {
  readonly term: number;
  /** The id of the spelling that is alike. */
  readonly word: number;
  /** From 0 to 1. */
  readonly similarity: number;
  /** Whether the query's word is this one mistyped or cut short. */
  readonly meant: boolean;
}

const GRAM = 3;
const SPELT = /^[\p{L}\p{M}]{3,32}$/u;
const MIN_SIMILARITY = 0.4;
const SLIP_SIMILARITY = 0.8;
const SHORTEST_PREFIX = 4;

/** By spelling, the trigrams shared with the word in hand. Shared by all indexes, and left clean. */
const shared = new IntList();

/**
 * The default vectors. A word is the vector of its character trigrams, and a chunk is the weighted sum of its words.
 * A dot product distributes over that sum, so it is enough to compare the query with the vocabulary and follow the
 * postings: no vector is stored for a chunk, and no hash collision makes strangers look alike.
 */
export class Spellings {
  readonly #words = new StringTable();
  readonly #termOfWord = new IntList();
  readonly #grams = new StringTable();
  readonly #wordsOfGram = new PostingLists();

  add(spelling: string, term: number): void {
    if (!SPELT.test(spelling) || this.#words.intern(spelling) < this.#termOfWord.length) return;
    const word = this.#termOfWord.length;
    this.#termOfWord.push(term);
    for (const gram of gramsOf(spelling)) this.#wordsOfGram.append(this.#grams.intern(gram), word);
  }

  /** The terms with a spelling like this one, most alike first. `misspelt` also looks for slips of the finger. */
  lookalikes(spelling: string, misspelt: boolean): Lookalike[] {
    if (!SPELT.test(spelling)) return [];
    const best = new Map<number, Lookalike>();
    shared.set(this.#words.size, 0);
    const overlaps = shared.values;
    for (const word of this.#overlapping(spelling, overlaps)) {
      const length = this.#words.lengthOf(word);
      const overlap = overlaps[word] ?? 0;
      overlaps[word] = 0;
      // A word has as many trigrams as letters, and one slip spoils at most four.
      const cosine = overlap / Math.sqrt(length * spelling.length);
      const close = Math.abs(length - spelling.length) <= 2 && overlap >= Math.max(length - 4, length / 3 - 1);
      const meant = misspelt && (close || overlap >= spelling.length - 1) && this.#isMeant(spelling, word);
      const similarity = meant ? Math.max(cosine, SLIP_SIMILARITY) : cosine;
      if (similarity < MIN_SIMILARITY) continue;
      const term = this.#termOfWord.at(word);
      if (similarity > (best.get(term)?.similarity ?? 0)) best.set(term, { term, word, similarity, meant });
    }
    // Only the first few are used, so ties must not go by the order of indexing.
    return [...best.values()].sort((a, b) => b.similarity - a.similarity || this.#words.compare(a.word, b.word));
  }

  #isMeant(spelling: string, word: number): boolean {
    const indexed = this.#words.textOf(word);
    return (spelling.length >= SHORTEST_PREFIX && indexed.startsWith(spelling)) || isSlip(spelling, indexed);
  }

  #overlapping(spelling: string, overlaps: Int32Array): number[] {
    const words: number[] = [];
    for (const text of gramsOf(spelling)) {
      const gram = this.#grams.find(text);
      if (gram < 0) continue;
      this.#wordsOfGram.read(gram, (page, start, end) => {
        for (let at = start; at < end; at++) {
          const word = page[at] ?? 0;
          const overlap = overlaps[word] ?? 0;
          if (overlap === 0) words.push(word);
          overlaps[word] = overlap + 1;
        }
      });
    }
    return words;
  }
}

function gramsOf(spelling: string): Set<string> {
  const padded = ` ${spelling} `;
  const grams = new Set<string>();
  for (let at = 0; at + GRAM <= padded.length; at++) grams.add(padded.slice(at, at + GRAM));
  return grams;
}
