import { IntList } from './int-list.js';

/** Random, so that no text can be prepared to collide. */
const SEED = (Math.random() * 2 ** 32) | 0;

function hashOf(text: string, start: number, end: number): number {
  let hash = SEED;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return hash ^ (hash >>> 13);
}

/**
 * Numbers strings from 0. Unlike a `Map`, it looks up a stretch of a text without making a string of it, and keeps
 * no document alive through a substring.
 */
export class StringTable {
  size = 0;
  /** Pairs of hash and id + 1, by open addressing. */
  #buckets = new Int32Array(16);
  #characters = new Uint16Array(0);
  /** String `id` runs from `bounds[id]` to `bounds[id + 1]`. */
  readonly #bounds = new IntList();

  /** The id, or -1. */
  find(text: string, start = 0, end: number = text.length): number {
    return (this.#buckets[this.#bucketOf(hashOf(text, start, end), text, start, end) + 1] ?? 0) - 1;
  }

  /** The id, which is the next free one if the string is new. */
  intern(text: string, start = 0, end: number = text.length): number {
    const hash = hashOf(text, start, end);
    const bucket = this.#bucketOf(hash, text, start, end);
    const found = this.#buckets[bucket + 1] ?? 0;
    if (found !== 0) return found - 1;
    this.#store(text, start, end);
    this.#buckets[bucket] = hash;
    this.#buckets[bucket + 1] = ++this.size;
    if (this.size * 3 > this.#buckets.length) this.#grow();
    return this.size - 1;
  }

  lengthOf(id: number): number {
    return this.#bounds.at(id + 1) - this.#bounds.at(id);
  }

  textOf(id: number): string {
    return String.fromCharCode(...this.#characters.subarray(this.#bounds.at(id), this.#bounds.at(id + 1)));
  }

  /** Orders two strings, the shorter first, without making either. */
  compare(a: number, b: number): number {
    const length = this.lengthOf(a);
    const characterOf = (id: number, at: number): number => this.#characters[this.#bounds.at(id) + at] ?? 0;
    let order = length - this.lengthOf(b);
    for (let at = 0; order === 0 && at < length; at++) order = characterOf(a, at) - characterOf(b, at);
    return order;
  }

  #bucketOf(hash: number, text: string, start: number, end: number): number {
    const buckets = this.#buckets;
    const mask = buckets.length - 2;
    for (let bucket = hash & mask; ; bucket = (bucket + 2) & mask) {
      const entry = buckets[bucket + 1] ?? 0;
      if (entry === 0 || (buckets[bucket] === hash && this.#equals(entry - 1, text, start, end))) return bucket;
    }
  }

  #equals(id: number, text: string, start: number, end: number): boolean {
    if (this.lengthOf(id) !== end - start) return false;
    const characters = this.#characters;
    const shift = this.#bounds.at(id) - start;
    for (let at = start; at < end; at++) if (characters[at + shift] !== text.charCodeAt(at)) return false;
    return true;
  }

  #store(text: string, start: number, end: number): void {
    const shift = this.#bounds.at(this.size) - start;
    if (end + shift > this.#characters.length) {
      const grown = new Uint16Array(Math.ceil((end + shift) * 1.5) + 32);
      grown.set(this.#characters);
      this.#characters = grown;
    }
    for (let at = start; at < end; at++) this.#characters[at + shift] = text.charCodeAt(at);
    this.#bounds.set(this.size + 1, end + shift);
  }

  #grow(): void {
    const old = this.#buckets;
    const buckets = new Int32Array(old.length * 2);
    const mask = buckets.length - 2;
    for (let from = 0; from < old.length; from += 2) {
      const entry = old[from + 1] ?? 0;
      if (entry === 0) continue;
      const hash = old[from] ?? 0;
      let to = hash & mask;
      while (buckets[to + 1] !== 0) to = (to + 2) & mask;
      buckets[to] = hash;
      buckets[to + 1] = entry;
    }
    this.#buckets = buckets;
  }
}
