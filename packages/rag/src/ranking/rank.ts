import type { QueryTerm } from '../analysis/query.js';
import type { TermIndex } from '../keywords/term-index.js';
import type { Hit } from './best.js';
import { fuse, Leaders, type Selection } from './leaders.js';
import { probesFor } from './probes.js';
import { coverage, evidenceNeeded, isRelated } from './relevance.js';
import { scoreTerms } from './score-terms.js';
import { type Halves, type Tally, withTally } from './tally.js';

/** How much each half counts. Only their ratio matters. */
export type Weights = Halves;

/** An embedder's view of a query. */
interface Meaning {
  cosineAt(slot: number): number | undefined;
  readonly related: number;
}

interface RankRequest extends Selection {
  readonly query: readonly QueryTerm[];
  readonly meaning: Meaning | undefined;
}

/**
 * The best chunks, with scores from 0 to 1. Both halves are scaled min-max over all chunks and then weighted, which
 * gives the order. The first hit's score is then set to how fully it answers the query, and the others keep their ratio
 * to it.
 */
export function rank(index: TermIndex, request: RankRequest): Hit[] {
  const { query, meaning } = request;
  const { probes, known } = probesFor(index, query);
  const needed = evidenceNeeded(query, known, index.totalLength);
  return withTally(index.slots, (tally) => {
    scoreTerms(index, probes, tally, meaning ? undefined : new Leaders(tally, needed.enough, request));
    const peaks = tally.peaks();
    if (!isRelated(index, probes, peaks.evidence, needed)) {
      if (!meaning) return [];
      tally.dismissEvidence();
    }
    if (meaning) addMeaning(meaning, query, index.slots, tally);
    const hits = fuse(tally, tally.slots, meaning ? tally.peaks() : peaks, request).sorted();
    const [first] = hits;
    if (!first) return [];
    const level = coverage(query, tally.evidenceAt(first.slot)) / first.score;
    return hits.map(({ slot, score }) => ({ slot, score: Math.min(score * level, 1) }));
  });
}

/** A related chunk needs no word of the query: it counts as holding from half to all of it. */
function addMeaning({ cosineAt, related }: Meaning, query: readonly QueryTerm[], slots: number, tally: Tally): void {
  const whole = 1 / coverage(query, 1);
  let least = related;
  for (let slot = 0; slot < slots; slot++) least = Math.min(least, cosineAt(slot) ?? least);
  for (let slot = 0; slot < slots; slot++) {
    const cosine = cosineAt(slot) ?? least;
    const share = cosine > related ? (1 + (cosine - related) / (1 - related)) / 2 : 0;
    tally.add(slot, 0, cosine - least, Math.max(whole * share - tally.evidenceAt(slot), 0));
  }
}
