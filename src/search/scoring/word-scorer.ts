import { windowKernel } from "#kernels";
import type { DocSet } from "../../index/doc-set.ts";
import { TITLE } from "../../index/field-format.ts";
import { markOf } from "../../index/fields.ts";
import { PostingsCursor } from "../../index/postings/cursor.ts";
import { END } from "../../index/postings/format.ts";
import type { PostingList } from "../../index/postings/posting-list.ts";
import type { SegmentView } from "../snapshot.ts";
import { TUNING } from "../tuning.ts";
import { type ClauseWeight, clauseScore } from "./bm25f.ts";
import type { ScoreWindow } from "./score-window.ts";
import { DisjunctionScorer, type Scorer } from "./scorers.ts";
import { addDocsOf, loadTerm } from "./window-memory.ts";

const { measureWord } = windowKernel;

/** A word's terms may overlap, as two stems of it do, so the greatest of their frequencies counts and not the sum. */
export class WordScorer implements Scorer {
  readonly cost: number = 0;
  readonly leastMatches: number = 0;
  readonly #clauseWeight: ClauseWeight;
  readonly #view: SegmentView;
  /** Those over anchor text come first, and those over the content from `#firstInContent` on. */
  readonly #lists: readonly PostingList[];
  readonly #firstInContent: number;
  /** One for each term. A word that is scored a window at a time needs none. */
  #cursors: PostingsCursor[] | undefined;
  /** Where the kernel has its terms, once a window has been measured. */
  #address: number | undefined;

  constructor(
    clauseWeight: ClauseWeight,
    view: SegmentView,
    content: readonly PostingList[],
    anchors: readonly PostingList[],
  ) {
    this.#clauseWeight = clauseWeight;
    this.#view = view;
    this.#firstInContent = anchors.length;
    this.#lists = anchors.concat(content);
    for (const { docFrequency } of this.#lists) {
      this.cost += docFrequency;
      this.leastMatches = Math.max(this.leastMatches, docFrequency);
    }
  }

  seek(target: number): number {
    const cursors = this.#opened();
    let least = END;
    for (let i = 0; i < cursors.length; i++) {
      const doc = cursors[i].seek(target);
      if (doc < least) least = doc;
    }
    return least;
  }

  matches(doc: number): boolean {
    return this.seek(doc) === doc;
  }

  isInTitle(doc: number): boolean {
    return this.matches(doc) && this.#opened().some((cursor) => cursor.doc === doc && markOf(cursor.marks, TITLE) > 0);
  }

  score(doc: number): number {
    const cursors = this.#opened();
    let content = 0;
    let anchors = 0;
    for (let i = 0; i < cursors.length; i++) {
      const cursor = cursors[i];
      if (cursor.doc !== doc) continue;
      if (i < this.#firstInContent) anchors = Math.max(anchors, cursor.count * TUNING.anchorWeight);
      else content = Math.max(content, this.#view.weigher.weigh(doc, cursor.count, cursor.marks));
    }
    return clauseScore(this.#clauseWeight, content + anchors);
  }

  /** The kernel must have entered the segment. */
  bound(from: number, to: number): number {
    this.#address ??= this.#load();
    return clauseScore(this.#clauseWeight, measureWord(this.#address, from, to));
  }

  lead(window: ScoreWindow): void {
    this.find(window, true);
    window.addFound(window.others, false);
  }

  follow(window: ScoreWindow, isRequired: boolean): void {
    this.find(window, false);
    window.addFound(Number.MAX_VALUE, isRequired);
  }

  /** The first step of `lead` or `follow`. */
  find(window: ScoreWindow, leads: boolean): void {
    if (leads) window.findCompetitive(this.#address ?? 0, this.#clauseWeight);
    else window.findInCandidates(this.#address ?? 0, this.#clauseWeight);
  }

  addMatchesTo(docs: DocSet): void {
    addDocsOf(this.#lists, docs);
  }

  /** Each term points to the next, so the last is loaded first. */
  #load(): number {
    const { boundFactor } = this.#view.weigher;
    let address = 0;
    for (let i = this.#lists.length - 1; i >= 0; i--) {
      const isInAnchors = i < this.#firstInContent;
      address = loadTerm(this.#lists[i], isInAnchors ? TUNING.anchorWeight : boundFactor, isInAnchors, address);
    }
    return address;
  }

  #opened(): PostingsCursor[] {
    this.#cursors ??= this.#lists.map((list) => new PostingsCursor().open(list));
    return this.#cursors;
  }
}

/** The best of some words, as of "data" and "datatypes". Unlike other choices, it is scored a window at a time. */
export class BestWordScorer extends DisjunctionScorer {
  readonly words: readonly WordScorer[];

  constructor(words: readonly WordScorer[]) {
    super(words, true);
    this.words = words;
  }

  lead(window: ScoreWindow): void {
    for (const word of this.words) word.find(window, true);
    window.addFound(window.others, false);
  }

  follow(window: ScoreWindow, isRequired: boolean): void {
    for (const word of this.words) word.find(window, false);
    window.addFound(Number.MAX_VALUE, isRequired);
  }
}
