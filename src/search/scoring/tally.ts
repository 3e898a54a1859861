import { kernels } from "#kernels";
import { lowestOne } from "../../base/bits.ts";
import { FIELD_COUNT } from "../../index/fields.ts";
import { DECODED } from "../../index/posting-list.ts";
import type { WeightBounds } from "../../index/weight-bounds.ts";
import type { SegmentView } from "../snapshot.ts";
import { TUNING } from "../tuning.ts";
import type { Stake } from "./bm25f.ts";
import type { Collector } from "./collector.ts";
import type { Scorer } from "./scorer.ts";

export const MAX_WINDOW = kernels.WINDOW_SIZE.value;
/** Bounds and scores are rounded differently, so what a document needs is lowered by this factor. */
const SLACK = 1 - 1e-6;

// kernels/window.ts says what each of these holds. Searches never interleave, so they all share them.
const { buffer } = kernels.memory;
const LENGTHS = new Uint8Array(buffer, kernels.LENGTHS.value, FIELD_COUNT * MAX_WINDOW);
const PRIORS = new Float32Array(buffer, kernels.PRIORS.value, MAX_WINDOW);
const WORTH = new Float64Array(buffer, kernels.WORTH.value, FIELD_COUNT * 256);
const SCORES = new Float64Array(buffer, kernels.SCORES.value, MAX_WINDOW);
const [FOUND, CANDIDATES, WITH_ITEM] = [kernels.FOUND, kernels.CANDIDATES, kernels.WITH_ITEM].map(
  ({ value }) => new Int32Array(buffer, value, MAX_WINDOW / 32),
);
const { openWindow, isAnyFound, findInContent, findInAnchors, addFound, sift, clear, forgetFound } = kernels;

/** The documents of one window that are in the running, with what the clauses have given them so far. */
export class Tally {
  from = 0;
  to = 0;
  /** What a document must score, with its prior, to be among the best. */
  bar = 0.5;
  /** What it must score to be of any interest: as much, or 0 while matches are still counted. */
  threshold = 0.5;
  /** The most that all clauses but the one now adding can give. */
  others = 0.5;
  /** Whether that clause makes a document a match. */
  isItem = false;
  readonly #view: SegmentView;
  readonly #collector: Collector;
  /** Whether the kernels have this segment's worths, and this window's columns. */
  #hasWorths = false;
  #hasColumns = false;
  #isDirty = false;

  constructor(view: SegmentView, collector: Collector) {
    this.#view = view;
    this.#collector = collector;
  }

  open(from: number, to: number): void {
    this.from = from;
    this.to = to;
    this.bar = this.#collector.bar * SLACK;
    this.threshold = this.#collector.threshold * SLACK;
    this.#hasColumns = false;
    openWindow(from, to - from + 1);
  }

  /** What the clauses must give together for any document of the window to be of interest. */
  get needed(): number {
    return this.threshold / this.#view.priors.greatestIn(this.from, this.to);
  }

  /** What the clause now adding must give `doc` for it to be among the best. */
  neededBy(doc: number): number {
    return this.bar / this.#view.priors.values[doc] - this.others;
  }

  add(doc: number, score: number): void {
    const slot = doc - this.from;
    SCORES[slot] += score;
    CANDIDATES[slot >> 5] |= 1 << slot;
    if (this.isItem) WITH_ITEM[slot >> 5] |= 1 << slot;
    this.#isDirty = true;
  }

  /** Drops the candidates that `others` could not make of interest, and says whether any are left. */
  sift(): boolean {
    if (!this.#isDirty) return false;
    this.#handColumns();
    return sift(this.others, this.threshold) === 1;
  }

  /** Asks a clause about each candidate. One that scores nothing need not be asked for a score. */
  ask(scorer: Scorer, scores: boolean, isRequired: boolean): void {
    for (let word = 0; word <= (this.to - this.from) >> 5; word++) {
      for (let bits = CANDIDATES[word]; bits !== 0; bits &= bits - 1) {
        const doc = this.from + word * 32 + lowestOne(bits);
        if (scorer.matches(doc)) this.add(doc, scores ? scorer.score(doc) : 0);
        else if (isRequired) CANDIDATES[word] ^= bits & -bits;
      }
    }
  }

  // A word is added in three steps: where to look, what its terms weigh there, and what it earns by that.

  lookAtCandidates(): void {
    FOUND.set(CANDIDATES);
  }

  /** Weighs a term in the documents that are looked at, and looks at any other in which it weighs `least` or more. */
  weigh(term: WeightBounds, isAnchorText: boolean, least: number): void {
    if (term.bound === 0) return;
    const { from, to } = this;
    const { list } = term;
    for (let block = term.firstBlock; block < list.blockCount; block++) {
      const first = Math.max(from, list.lastDocOf(block - 1) + 1);
      if (first > to) return;
      const takesNew = term.ofBlock(block) >= least;
      if (!takesNew && isAnyFound(first - from, Math.min(to, list.lastDocOf(block)) - from) === 0) continue;
      this.#handColumns();
      const size = list.decode(block, DECODED);
      if (isAnchorText) findInAnchors(size, TUNING.anchorWeight, Number(takesNew));
      else findInContent(size, takesNew ? least : Number.POSITIVE_INFINITY);
    }
  }

  /** `others` is the most that a document may get besides. */
  addWord({ weight, floor }: Stake, others: number, isRequired: boolean): void {
    if (!this.#hasColumns) return;
    addFound(weight, floor, TUNING.saturation, others, this.threshold, Number(this.isItem), Number(isRequired));
    this.#isDirty = true;
  }

  /** Hands the matches among the candidates to the collector. */
  collect(): void {
    if (!this.#isDirty) return;
    const view = this.#view;
    const { deleted } = view.segment;
    const priors = view.priors.values;
    for (let word = 0; word <= (this.to - this.from) >> 5; word++) {
      for (let bits = CANDIDATES[word] & WITH_ITEM[word]; bits !== 0; bits &= bits - 1) {
        const slot = word * 32 + lowestOne(bits);
        const doc = this.from + slot;
        if (!deleted.has(doc)) this.#collector.collect(view, doc, SCORES[slot] * priors[doc]);
      }
    }
    clear();
    this.#isDirty = false;
  }

  /** Leaves the kernels empty for the next search, after an error. */
  abandon(): void {
    clear();
    forgetFound();
  }

  #handColumns(): void {
    if (this.#hasColumns) return;
    const { weigher, priors } = this.#view;
    if (!this.#hasWorths) WORTH.set(weigher.worth);
    LENGTHS.set(weigher.lengths.subarray(FIELD_COUNT * this.from, FIELD_COUNT * (this.to + 1)));
    PRIORS.set(priors.values.subarray(this.from, this.to + 1));
    this.#hasWorths = this.#hasColumns = true;
  }
}
