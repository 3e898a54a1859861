import { kernels } from "#kernels";
import { lowestOne } from "../../base/bytes.ts";
import { FIELD_COUNT } from "../../index/field-format.ts";
import { DECODED, type PostingList } from "../../index/postings/posting-list.ts";
import type { BlockMaxBounds } from "../../index/postings/weights.ts";
import type { SegmentView } from "../snapshot.ts";
import { TUNING } from "../tuning.ts";
import { type ClauseWeight, frequencyForScore } from "./bm25f.ts";
import type { TopKCollector } from "./collector.ts";
import type { Scorer } from "./scorers.ts";

export const MAX_WINDOW = kernels.WINDOW_SIZE.value;
/** Bounds and scores are rounded differently, so what a document needs is lowered by this factor. */
const SLACK = 1 - 1e-6;
/** As the least frequency of a document that is not looked at yet. */
const NONE_NEW = Number.POSITIVE_INFINITY;

// kernels/window.ts says what each of these holds. Searches never interleave, so they all share them.
const { buffer } = kernels.memory;
const LENGTHS = new Uint8Array(buffer, kernels.LENGTHS.value, FIELD_COUNT * MAX_WINDOW);
const PRIORS = new Float32Array(buffer, kernels.PRIORS.value, MAX_WINDOW);
const WORTH = new Float64Array(buffer, kernels.WORTH.value, FIELD_COUNT * 256);
const SCORES = new Float64Array(buffer, kernels.SCORES.value, MAX_WINDOW);
const DELETED = new Uint8Array(buffer, kernels.DELETED.value, MAX_WINDOW / 8);
const CANDIDATE_BYTES = new Uint8Array(buffer, kernels.CANDIDATES.value, MAX_WINDOW / 8);
const [FOUND, CANDIDATES, WITH_ITEM] = [kernels.FOUND, kernels.CANDIDATES, kernels.WITH_ITEM].map(
  ({ value }) => new Int32Array(buffer, value, MAX_WINDOW / 32),
);
const { openWindow, isAnyFound, findInContent, findInAnchors, addFound, sift, keepMatches, clear, forgetFound } =
  kernels;

/** The candidates in one window of documents, with the scores that the clauses have given them so far. */
export class ScoreWindow {
  from = 0;
  to = 0;
  /** What a document must score, with its prior, to be among the best. */
  minCompetitiveScore = 0.5;
  /** What it must score to be of any interest: as much, or 0 while matches are still counted. */
  threshold = 0.5;
  /** The most that all clauses but the one now adding can give. */
  others = 0.5;
  /** Whether that clause makes a document a match. */
  isItem = false;
  readonly #view: SegmentView;
  readonly #collector: TopKCollector;
  /** Whether the kernels have this segment's worths, and this window's columns. */
  #hasFieldWeights = false;
  #hasColumns = false;
  #isDirty = false;

  constructor(view: SegmentView, collector: TopKCollector) {
    this.#view = view;
    this.#collector = collector;
  }

  /** `from` is a multiple of 8. */
  open(from: number, to: number): void {
    this.from = from;
    this.to = to;
    this.minCompetitiveScore = this.#collector.minCompetitiveScore * SLACK;
    this.threshold = this.#collector.threshold * SLACK;
    this.#hasColumns = false;
    openWindow(from, to - from + 1);
  }

  /** What the clauses must give together for any document of `[from, to]` to be of interest. */
  neededIn(from: number, to: number): number {
    return this.threshold / this.#view.priors.greatestIn(from, to);
  }

  /** What the clause now adding must give `doc` for it to be among the best. */
  neededBy(doc: number): number {
    return this.minCompetitiveScore / this.#view.priors.values[doc] - this.others;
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
    this.#loadColumns();
    return sift(this.others, this.threshold) === 1;
  }

  /** Adds a clause's scores to the candidates, one at a time. A condition is only tested. */
  scoreCandidates(scorer: Scorer, scores: boolean, isRequired: boolean): void {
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

  /** Weighs a term in the documents that are looked at. With a `clauseWeight`, it also looks at those in which it earns enough. */
  weighContent(term: BlockMaxBounds, clauseWeight: ClauseWeight | null): void {
    const { from, to } = this;
    const { list } = term;
    for (let block = term.firstBlock, first = from; first <= to && block < list.blockCount && term.bound > 0; block++) {
      const last = Math.min(to, list.lastDocOf(block));
      const least = clauseWeight ? frequencyForScore(clauseWeight, this.neededIn(first, last) - this.others) : NONE_NEW;
      const takesNew = term.ofBlock(block) >= least;
      if (takesNew || isAnyFound(first - from, last - from) === 1)
        findInContent(this.#decode(list, block), takesNew ? least : NONE_NEW);
      first = last + 1;
    }
  }

  /** The same for anchor text, where `takesNew` looks at every document that has the term. */
  weighAnchors(term: BlockMaxBounds, takesNew: boolean): void {
    const { list } = term;
    for (let block = term.firstBlock; block < list.blockCount && term.bound > 0; block++) {
      findInAnchors(this.#decode(list, block), TUNING.anchorWeight, Number(takesNew));
      if (list.lastDocOf(block) >= this.to) return;
    }
  }

  /** `others` is the most that a document may get besides. */
  addWord({ weight, floor }: ClauseWeight, others: number, isRequired: boolean): void {
    if (!this.#hasColumns) return;
    addFound(weight, floor, TUNING.saturation, others, this.threshold, Number(this.isItem), Number(isRequired));
    this.#isDirty = true;
  }

  /** Hands the matches among the candidates to the collector. */
  collect(): void {
    if (!this.#isDirty) return;
    const { from, to } = this;
    const view = this.#view;
    this.#loadColumns();
    DELETED.set(view.segment.deleted.bits.subarray(from >> 3, (to >> 3) + 1));
    this.#collector.total += keepMatches();
    this.#collector.matchesIn(view)?.bits.set(CANDIDATE_BYTES.subarray(0, ((to - from) >> 3) + 1), from >> 3);
    if (sift(0, this.minCompetitiveScore) === 1) this.#offerCandidates();
    clear();
    this.#isDirty = false;
  }

  /** Leaves the kernels empty for the next search, after an error. */
  abandon(): void {
    clear();
    forgetFound();
  }

  #offerCandidates(): void {
    const collector = this.#collector;
    for (let word = (this.to - this.from) >> 5; word >= 0; word--) {
      for (let bits = CANDIDATES[word]; bits !== 0; bits &= bits - 1) {
        const slot = word * 32 + lowestOne(bits);
        const score = SCORES[slot] * PRIORS[slot];
        if (score >= collector.minCompetitiveScore) collector.offer(this.#view, this.from + slot, score);
      }
    }
  }

  #decode(list: PostingList, block: number): number {
    this.#loadColumns();
    return list.decode(block, DECODED);
  }

  #loadColumns(): void {
    if (this.#hasColumns) return;
    const { weigher, priors } = this.#view;
    if (!this.#hasFieldWeights) WORTH.set(weigher.worth);
    LENGTHS.set(weigher.lengths.subarray(FIELD_COUNT * this.from, FIELD_COUNT * (this.to + 1)));
    PRIORS.set(priors.values.subarray(this.from, this.to + 1));
    this.#hasFieldWeights = this.#hasColumns = true;
  }
}
