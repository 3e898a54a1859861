import { partitionPoint, sumOf } from "../../base/collections.ts";
import { DocSet } from "../../index/doc-set.ts";
import { TITLE } from "../../index/field-format.ts";
import { markOf } from "../../index/fields.ts";
import { PostingsCursor } from "../../index/postings/cursor.ts";
import { END } from "../../index/postings/format.ts";
import type { Term } from "../../index/terms/dictionary.ts";
import type { SegmentView } from "../snapshot.ts";
import { type ClauseWeight, clauseScore } from "./bm25f.ts";
import type { ScoreWindow } from "./score-window.ts";

/** Finds and scores one clause's documents in one segment. The documents that it is asked about must never fall. */
export interface Scorer {
  /** About how many documents it would visit if it led the search. */
  readonly cost: number;
  /** It is sure to match this many documents, with those that are deleted. */
  readonly leastMatches?: number;
  /** The first match at or after `target`, or `END`. */
  seek(target: number): number;
  /** As `seek(doc) === doc`, but it never looks further. */
  matches(doc: number): boolean;
  /** `doc` must be the match that was last found. */
  score(doc: number): number;
  /** No match in `[from, to]` scores more. It is asked about each window before the two below. */
  bound(from: number, to: number): number;
  /** A quicker way than `seek` and `score` to add its matches in the window. It may leave out the hopeless. */
  lead?(window: ScoreWindow): void;
  /** A quicker way than `matches` and `score` to add to the candidates. With both, it can take windows in any order. */
  follow?(window: ScoreWindow, isRequired: boolean): void;
  /** A quicker way than `seek` to find all of its matches. */
  addMatchesTo?(docs: DocSet): void;
}

/** Adds all of a new scorer's matches to `docs`. */
export function addMatches(scorer: Scorer, docs: DocSet): void {
  if (scorer.addMatchesTo) scorer.addMatchesTo(docs);
  else for (let doc = scorer.seek(0); doc !== END; doc = scorer.seek(doc + 1)) docs.add(doc);
}

/** Takes from `docs` those that a new scorer does not match. */
export function keepMatches(scorer: Scorer, docs: DocSet): void {
  if (scorer.addMatchesTo) {
    const matches = new DocSet(docs.docCount);
    scorer.addMatchesTo(matches);
    docs.intersect(matches);
    return;
  }
  for (let doc = docs.firstFrom(0); doc !== END; doc = docs.firstFrom(doc + 1))
    if (!scorer.matches(doc)) docs.delete(doc);
}

export const NOTHING: Scorer = { cost: 0, seek: () => END, matches: () => false, score: () => 0, bound: () => 0 };

/** Matches by testing each document, and scores nothing. */
export class PredicateScorer implements Scorer {
  readonly cost: number;
  readonly matches: (doc: number) => boolean;
  readonly #docCount: number;
  #found = -1;

  constructor(docCount: number, test: (doc: number) => boolean) {
    this.cost = docCount + 1;
    this.#docCount = docCount;
    // The test may move cursors, so it is not asked again about what `seek` has passed.
    this.matches = (doc) => (doc <= this.#found ? doc === this.#found : test(doc));
  }

  seek(target: number): number {
    if (target <= this.#found) return this.#found;
    let doc = target;
    while (doc < this.#docCount && !this.matches(doc)) doc++;
    this.#found = doc < this.#docCount ? doc : END;
    return this.#found;
  }

  score(): number {
    return 0;
  }

  bound(): number {
    return 0;
  }
}

/** Matches a few documents that are known beforehand, each with the same score. */
export class DocIdListScorer implements Scorer {
  readonly cost: number;
  readonly #docs: readonly number[];
  readonly #score: number;

  constructor(docs: readonly number[], score: number) {
    this.cost = docs.length;
    this.#docs = docs.toSorted((a, b) => a - b);
    this.#score = score;
  }

  seek(target: number): number {
    const docs = this.#docs;
    return docs[partitionPoint(docs.length, (i) => docs[i] < target)] ?? END;
  }

  matches(doc: number): boolean {
    return this.seek(doc) === doc;
  }

  score(): number {
    return this.#score;
  }

  bound(from: number, to: number): number {
    return this.seek(from) <= to ? this.#score : 0;
  }
}

/** Matches the members of a set, and scores nothing. */
export class DocSetScorer implements Scorer {
  readonly cost: number;
  readonly #docs: DocSet;

  constructor(docs: DocSet) {
    this.cost = docs.count();
    this.#docs = docs;
  }

  seek(target: number): number {
    return this.#docs.firstFrom(target);
  }

  matches(doc: number): boolean {
    return this.#docs.has(doc);
  }

  score(): number {
    return 0;
  }

  bound(): number {
    return 0;
  }

  addMatchesTo(docs: DocSet): void {
    docs.addAll(this.#docs);
  }
}

export class ConjunctionScorer implements Scorer {
  readonly cost: number;
  readonly #scorers: readonly Scorer[];
  readonly #rarestFirst: readonly Scorer[];
  #found = -1;

  constructor(scorers: readonly Scorer[]) {
    this.#scorers = scorers;
    this.#rarestFirst = scorers.toSorted((a, b) => a.cost - b.cost);
    this.cost = this.#rarestFirst[0].cost;
  }

  seek(target: number): number {
    if (target <= this.#found) return this.#found;
    const lead = this.#rarestFirst[0];
    let doc = lead.seek(target);
    while (doc !== END && !this.matches(doc)) doc = lead.seek(doc + 1);
    this.#found = doc;
    return doc;
  }

  matches(doc: number): boolean {
    return doc <= this.#found ? doc === this.#found : this.#rarestFirst.every((scorer) => scorer.matches(doc));
  }

  score(doc: number): number {
    return sumOf(this.#scorers, (scorer) => scorer.score(doc));
  }

  bound(from: number, to: number): number {
    return sumOf(this.#scorers, (scorer) => scorer.bound(from, to));
  }
}

export class DisjunctionScorer implements Scorer {
  readonly cost: number;
  readonly leastMatches: number;
  readonly #scorers: readonly Scorer[];
  readonly #combine: (a: number, b: number) => number;

  /** With `bestOnly` the best match counts, and otherwise all add up. */
  constructor(scorers: readonly Scorer[], bestOnly: boolean) {
    this.#scorers = scorers;
    this.#combine = bestOnly ? Math.max : (a, b) => a + b;
    this.cost = sumOf(scorers, ({ cost }) => cost);
    this.leastMatches = scorers.reduce((most, { leastMatches = 0 }) => Math.max(most, leastMatches), 0);
  }

  seek(target: number): number {
    let least = END;
    for (const scorer of this.#scorers) least = Math.min(least, scorer.seek(target));
    return least;
  }

  matches(doc: number): boolean {
    return this.#scorers.some((scorer) => scorer.matches(doc));
  }

  score(doc: number): number {
    let score = 0;
    for (const scorer of this.#scorers) if (scorer.matches(doc)) score = this.#combine(score, scorer.score(doc));
    return score;
  }

  bound(from: number, to: number): number {
    let bound = 0;
    for (const scorer of this.#scorers) bound = this.#combine(bound, scorer.bound(from, to));
    return bound;
  }

  addMatchesTo(docs: DocSet): void {
    for (const scorer of this.#scorers) addMatches(scorer, docs);
  }
}

/** Calls `visit` with a cursor on each posting of each term. */
export function forEachPosting(entries: Iterable<Term>, visit: (cursor: PostingsCursor, entry: Term) => void): void {
  const cursor = new PostingsCursor();
  for (const entry of entries) {
    for (cursor.open(entry.list()); cursor.next() !== END; ) visit(cursor, entry);
  }
}

/** The union of any number of terms, read once and in full, so that a short prefix costs no more than its postings. */
export class MultiTermScorer implements Scorer {
  readonly cost: number;
  readonly #clauseWeight: ClauseWeight;
  readonly #docs: DocSet;
  readonly #frequencies: Float32Array;
  readonly #bound: number;

  constructor(clauseWeight: ClauseWeight, view: SegmentView, entries: Iterable<Term>, titleOnly: boolean) {
    const docs = new DocSet(view.docCount);
    const frequencies = new Float32Array(view.docCount);
    const { weigher } = view;
    let greatest = 0;
    forEachPosting(entries, ({ doc, count, marks }) => {
      if (titleOnly && markOf(marks, TITLE) === 0) return;
      docs.add(doc);
      frequencies[doc] += weigher.weigh(doc, count, marks);
      greatest = Math.max(greatest, frequencies[doc]);
    });
    this.#clauseWeight = clauseWeight;
    this.#docs = docs;
    this.#frequencies = frequencies;
    this.#bound = clauseScore(clauseWeight, greatest);
    this.cost = docs.count();
  }

  seek(target: number): number {
    return this.#docs.firstFrom(target);
  }

  matches(doc: number): boolean {
    return this.#docs.has(doc);
  }

  score(doc: number): number {
    return clauseScore(this.#clauseWeight, this.#frequencies[doc]);
  }

  bound(): number {
    return this.#bound;
  }

  addMatchesTo(docs: DocSet): void {
    docs.addAll(this.#docs);
  }
}
