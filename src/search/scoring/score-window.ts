import { windowKernel } from "#kernels";
import type { SegmentView } from "../snapshot.ts";
import type { ClauseWeight } from "./bm25f.ts";
import type { TopKCollector } from "./collector.ts";
import type { Scorer } from "./scorers.ts";
import { windowMemory } from "./window-memory.ts";

/** Bounds and scores are rounded differently, so what a document needs is lowered by this factor. */
export const SLACK = 1 - 1e-6;

// kernels/search/slots.ts says what each of these holds.
const CANDIDATES = windowKernel.CANDIDATES.value;
const HIT_DOCS = windowKernel.HIT_DOCS.value >> 2;
const HIT_SCORES = windowKernel.HIT_SCORES.value >> 3;
const { openWindow, greatestPrior, add, drop, sift, sortCandidates, collect, countMatches } = windowKernel;
const { findCompetitive, findInCandidates, scoreFound, addFound } = windowKernel;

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

  /** The kernel must have entered the segment. */
  constructor(view: SegmentView, collector: TopKCollector) {
    this.#view = view;
    this.#collector = collector;
  }

  open(from: number, to: number): void {
    this.from = from;
    this.to = to;
    this.minCompetitiveScore = this.#collector.minCompetitiveScore * SLACK;
    this.threshold = this.#collector.threshold * SLACK;
    openWindow(from, to);
  }

  /** No document of the window has a greater prior. It is never 0. */
  get greatestPrior(): number {
    return greatestPrior(this.from, this.to);
  }

  /** What the clause now adding must give `doc` for it to be among the best. */
  neededBy(doc: number): number {
    return this.minCompetitiveScore / this.#view.priors.values[doc] - this.others;
  }

  add(doc: number, score: number): void {
    add(doc - this.from, score, this.isItem ? 1 : 0);
  }

  /** Drops the candidates that `others` could not make of interest, and says whether any are left. */
  sift(): boolean {
    return sift(this.others, this.threshold) > 0;
  }

  /** Adds a clause's scores to the sifted candidates, one at a time. A condition is only tested. */
  scoreCandidates(scorer: Scorer, scores: boolean, isRequired: boolean): void {
    for (let at = CANDIDATES, end = at + 2 * sortCandidates(); at < end; at += 2) {
      const slot = windowMemory.bytes[at] | (windowMemory.bytes[at + 1] << 8);
      const doc = this.from + slot;
      if (scorer.matches(doc)) this.add(doc, scores ? scorer.score(doc) : 0);
      else if (isRequired) drop(slot);
    }
  }

  // A word is added in two steps: it is found and scored, and then those scores are added. `word` is the address of its
  // first term. If several words are found before one `addFound`, a document gets the best of their scores.

  findCompetitive(word: number, { weight, floor }: ClauseWeight): void {
    findCompetitive(word, weight, floor, this.others, this.threshold);
    scoreFound(weight, floor);
  }

  findInCandidates(word: number, { weight, floor }: ClauseWeight): void {
    findInCandidates(word);
    scoreFound(weight, floor);
  }

  /** `others` is the most that a document may get besides. */
  addFound(others: number, isRequired: boolean): void {
    addFound(others, this.threshold, this.isItem ? 1 : 0, isRequired ? 1 : 0);
  }

  /** Hands the matches among the candidates to the collector. */
  collect(): void {
    const collector = this.#collector;
    const count = collect(this.minCompetitiveScore);
    collector.total += countMatches();
    const { ints, floats } = windowMemory;
    for (let i = 0; i < count; i++) {
      const score = floats[HIT_SCORES + i];
      if (score >= collector.minCompetitiveScore) collector.offer(this.#view, ints[HIT_DOCS + i], score);
    }
  }

  /** In place of `collect`: writes each match's score, as a number of steps that is rounded up. */
  quantise(impacts: Uint8Array, step: number): void {
    const count = collect(0);
    const { ints, floats } = windowMemory;
    for (let i = 0; i < count; i++) impacts[ints[HIT_DOCS + i]] = Math.ceil(floats[HIT_SCORES + i] / step);
  }

  /** Leaves the kernel empty for the next search, after an error. */
  abandon(): void {
    scoreFound(0, 0);
    addFound(0, 0, 0, 0);
    collect(0);
  }
}
