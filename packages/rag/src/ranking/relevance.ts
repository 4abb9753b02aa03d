import type { QueryTerm } from '../analysis/query.js';
import type { TermIndex } from '../keywords/term-index.js';
import { GUESS, type Probe } from './probes.js';

/** How much evidence some chunk must have for a query to be about an index at all. */
interface Needed {
  readonly enough: number;
  /** What will do if the index dwells on one of the query's words. */
  readonly least: number;
}

/** From this many terms on, it means something that an index lacks a word. */
const LARGE_INDEX = 10_000;
const SHARE_NEEDED = 1 / 4;
const MOST_NEEDED = 3;
/** A chunk that has a word this often is about it. */
const DWELLING = 6;

/**
 * Scaled scores cannot tell what is related, since they always crown something; and in a large index, any query shares
 * a word with something.
 */
export function evidenceNeeded(
  query: readonly QueryTerm[],
  known: ReadonlySet<QueryTerm>,
  indexLength: number,
): Needed {
  const telling = query.filter((term) => term.telling);
  const words = telling.filter((term) => term.kind === 'word');
  // Most pairs of characters straddle two words, and so match nothing.
  const size = words.length + telling.filter((term) => term.kind === 'gram').length / 3;
  const share = Math.max(size * SHARE_NEEDED, GUESS);
  const namesIdentifier = telling.some((term) => term.kind === 'compound' && known.has(term));
  if (indexLength < LARGE_INDEX || namesIdentifier) return { enough: Math.min(share, 1), least: Math.min(share, 1) };
  const least = Math.min(words.length > 1 ? Math.max(share, 1) : share, MOST_NEEDED);
  // Among several words of which some are foreign to the index, one shared word may be chance.
  const isDoubtful = words.length > 2 && !words.every((term) => known.has(term));
  return { enough: isDoubtful ? Math.max(least, 1 + GUESS) : least, least };
}

/** Whether a query is about an index, given the most evidence that any chunk has. */
export function isRelated(index: TermIndex, probes: readonly Probe[], evidence: number, needed: Needed): boolean {
  if (evidence >= needed.enough) return true;
  const isDweltOn = (probe: Probe): boolean => probe.evidence === 1 && index.peakCountOf(probe.term) >= DWELLING;
  return evidence >= needed.least && probes.some(isDweltOn);
}

/** The share of the query that a chunk holds. It uses no statistic of the index, so it compares between indexes. */
export function coverage(query: readonly QueryTerm[], evidence: number): number {
  return Math.min(evidence / Math.max(query.filter((term) => term.telling).length, 1), 1);
}
