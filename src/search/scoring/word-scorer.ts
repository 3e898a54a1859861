import { TITLE } from "../../index/field-format.ts";
import { markOf } from "../../index/fields.ts";
import { PostingsCursor } from "../../index/postings/cursor.ts";
import { END } from "../../index/postings/format.ts";
import type { PostingList } from "../../index/postings/posting-list.ts";
import { BlockMaxBounds } from "../../index/postings/weights.ts";
import type { SegmentView } from "../snapshot.ts";
import { type ClauseWeight, clauseScore } from "./bm25f.ts";
import type { ScoreWindow } from "./score-window.ts";
import type { Scorer } from "./scorers.ts";

/** A word's terms may overlap, as two stems of it do, so the greatest of their frequencies counts and not the sum. */
export class WordScorer implements Scorer {
  readonly cost: number;
  readonly #clauseWeight: ClauseWeight;
  readonly #view: SegmentView;
  /** Those over anchor text come first, and those over the content from `#firstInContent` on. */
  readonly #terms: BlockMaxBounds[] = [];
  readonly #firstInContent: number;
  /** One for each term. A word that is scored a window at a time needs none. */
  #cursors: PostingsCursor[] | undefined;

  constructor(
    clauseWeight: ClauseWeight,
    view: SegmentView,
    content: readonly PostingList[],
    anchors: readonly PostingList[],
  ) {
    this.#clauseWeight = clauseWeight;
    this.#view = view;
    this.#firstInContent = anchors.length;
    for (const list of anchors) this.#terms.push(new BlockMaxBounds(list, view.anchorWeigher));
    for (const list of content) this.#terms.push(new BlockMaxBounds(list, view.weigher));
    this.cost = this.#terms.reduce((sum, { list }) => sum + list.docFrequency, 0);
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
      if (i < this.#firstInContent) anchors = Math.max(anchors, this.#view.anchorWeigher.weigh(doc, cursor.count, 0));
      else content = Math.max(content, this.#view.weigher.weigh(doc, cursor.count, cursor.marks));
    }
    return clauseScore(this.#clauseWeight, content + anchors);
  }

  bound(from: number, to: number): number {
    const terms = this.#terms;
    let content = 0;
    let anchors = 0;
    for (let i = 0; i < terms.length; i++) {
      if (i < this.#firstInContent) anchors = Math.max(anchors, terms[i].measure(from, to));
      else content = Math.max(content, terms[i].measure(from, to));
    }
    return clauseScore(this.#clauseWeight, content + anchors);
  }

  /** A document with the word in its anchor text is looked at, however little its content has. */
  lead(window: ScoreWindow): void {
    this.#weigh(window, this.#clauseWeight);
    window.addWord(this.#clauseWeight, window.others, false);
  }

  follow(window: ScoreWindow, isRequired: boolean): void {
    window.lookAtCandidates();
    this.#weigh(window, null);
    window.addWord(this.#clauseWeight, Number.MAX_VALUE, isRequired);
  }

  #weigh(window: ScoreWindow, clauseWeight: ClauseWeight | null): void {
    const terms = this.#terms;
    for (let i = 0; i < this.#firstInContent; i++) window.weighAnchors(terms[i], clauseWeight !== null);
    for (let i = this.#firstInContent; i < terms.length; i++) window.weighContent(terms[i], clauseWeight);
  }

  #opened(): PostingsCursor[] {
    this.#cursors ??= this.#terms.map(({ list }) => new PostingsCursor().open(list));
    return this.#cursors;
  }
}
