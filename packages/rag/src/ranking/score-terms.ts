import { COUNT_BITS, DAMPED, MAX_COUNT, NORM_SCALE, type TermIndex } from '../keywords/term-index.js';
import type { Leaders } from './leaders.js';
import type { Probe } from './probes.js';
import type { Halves, Tally } from './tally.js';

const K1 = 1.5;
const B = 0.75;

const NOTHING: Halves = { keyword: 0, vector: 0 };
/** The tally rounds its sums, and a tie with the floor must not be lost to that. */
const SLACK = 0.9999;
/** Looking a chunk up in a list costs as much as passing over this many postings. */
const SEEK_COST = 32;

/**
 * Adds up the probes, rarest first. A chunk that the remaining probes cannot lift to the leaders' floor is no result,
 * however the halves come to be scaled, so it is not tallied. Once that is true of every chunk not yet seen, the long
 * lists of common terms are only searched for the few that are left.
 */
export function scoreTerms(index: TermIndex, probes: readonly Probe[], tally: Tally, leaders?: Leaders): void {
  const rests = restsOf(probes);
  /** What a chunk must have before the probe at this place. */
  const barAt = (at: number): Halves => shortOf(leaders?.floor ?? NOTHING, rests[at] ?? NOTHING);

  for (const [at, probe] of probes.entries()) {
    const isLong = probe.frequency > tally.size;
    if (isLong) leaders?.update();
    const bar = barAt(at);
    if (bar.keyword <= 0 || bar.vector < 0) {
      index.postings.read(probe.term, (page, start, end) => {
        leaders?.updateIfDue();
        addRun(index, probe, tally, barAt(at + 1), page, start, end);
      });
      continue;
    }
    if (isLong) tally.dropBelow(bar);
    const add: RunReader = (page, start, end) => addRun(index, probe, tally, NOTHING, page, start, end);
    const seeks = probe.frequency > tally.size * SEEK_COST;
    index.postings.read(probe.term, seeks ? seekingSlots(tally.slots.sort(), add) : passingUnseen(tally.seen, add));
  }
}

/** The most that the probes from each one on can add. */
function restsOf(probes: readonly Probe[]): Halves[] {
  let rest = NOTHING;
  const rests = probes.toReversed().map(({ keyword, vector }) => {
    rest = { keyword: rest.keyword + keyword, vector: rest.vector + vector };
    return rest;
  });
  return rests.reverse();
}

const shortOf = (floor: Halves, rest: Halves): Halves => ({
  keyword: floor.keyword * SLACK - rest.keyword,
  vector: floor.vector * SLACK - rest.vector,
});

type RunReader = (page: Int32Array, start: number, end: number) => void;

/** Adds BM25 to the keyword half, and the term's share of the cosine to the vector half. A new chunk must clear `bar`. */
function addRun(
  index: TermIndex,
  probe: Probe,
  tally: Tally,
  bar: Halves,
  page: Int32Array,
  start: number,
  end: number,
): void {
  // Everything that the loop needs is in locals: this is where a query spends its time.
  const { keyword, evidence } = probe;
  const { keyword: keywordBar, vector: vectorBar } = bar;
  const { seen } = tally;
  const vector = probe.vector * NORM_SCALE;
  const lengths = index.lengths.values;
  const norms = index.norms.values;
  const base = K1 * (1 - B);
  const perTerm = (K1 * B * index.visible) / index.totalLength;
  const damped = DAMPED;
  for (let at = start; at < end; at++) {
    const posting = page[at] ?? 0;
    const slot = posting >> COUNT_BITS;
    const length = lengths[slot] ?? 0;
    if (length === 0) continue;
    const count = posting & MAX_COUNT;
    const bm25 = keyword === 0 ? 0 : (keyword * count) / (count + base + perTerm * length);
    const cosine = vector === 0 ? 0 : (vector * (damped[count] ?? 0)) / (norms[slot] ?? 1);
    if (bm25 >= keywordBar || cosine > vectorBar || seen[slot] !== 0) tally.add(slot, bm25, cosine, evidence);
  }
}

function passingUnseen(seen: Uint8Array, add: RunReader): RunReader {
  return (page, start, end) => {
    for (let at = start; at < end; at++) if (seen[(page[at] ?? 0) >> COUNT_BITS] !== 0) add(page, at, at + 1);
  };
}

/** Both the slots and a list's postings are in rising order. */
function seekingSlots(slots: Int32Array, add: RunReader): RunReader {
  let next = 0;
  return (page, start, end) => {
    const last = page[end - 1] ?? 0;
    for (let at = start; next < slots.length; next++) {
      const least = (slots[next] ?? 0) << COUNT_BITS;
      if (least > last) return;
      for (let above = end - 1; at < above; ) {
        const middle = (at + above) >> 1;
        if ((page[middle] ?? 0) < least) at = middle + 1;
        else above = middle;
      }
      if ((page[at] ?? 0) - least <= MAX_COUNT) add(page, at, at + 1);
    }
  };
}
