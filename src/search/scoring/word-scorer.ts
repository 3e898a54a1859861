import { markOf, TITLE } from "../../index/fields.ts";
import type { PostingList } from "../../index/posting-list.ts";
import { PostingsCursor } from "../../index/postings-cursor.ts";
import { END } from "../../index/postings-format.ts";
import { WeightBounds } from "../../index/weight-bounds.ts";
import type { SegmentView } from "../snapshot.ts";
import { earned, type Stake } from "./bm25f.ts";
import type { Scorer } from "./scorer.ts";
import type { Tally } from "./tally.ts";

/** A word's terms may overlap, as two stems of it do, so the greatest of their frequencies counts and not the sum. */
export class WordScorer implements Scorer {
  readonly cost: number;
  readonly #stake: Stake;
  readonly #view: SegmentView;
  /** Those over anchor text come first, and those over the content from `#firstInContent` on. */
  readonly #terms: WeightBounds[] = [];
  readonly #firstInContent: number;
  /** One for each term. A word that is scored a window at a time needs none. */
  #cursors: PostingsCursor[] | undefined;

  constructor(stake: Stake, view: SegmentView, content: readonly PostingList[], anchors: readonly PostingList[]) {
    this.#stake = stake;
    this.#view = view;
    this.#firstInContent = anchors.length;
    for (const list of anchors) this.#terms.push(new WeightBounds(list, view.anchorWeigher));
    for (const list of content) this.#terms.push(new WeightBounds(list, view.weigher));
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
    return earned(this.#stake, content + anchors);
  }

  bound(from: number, to: number): number {
    const terms = this.#terms;
    let content = 0;
    let anchors = 0;
    for (let i = 0; i < terms.length; i++) {
      if (i < this.#firstInContent) anchors = Math.max(anchors, terms[i].measure(from, to));
      else content = Math.max(content, terms[i].measure(from, to));
    }
    return earned(this.#stake, content + anchors);
  }

  /** A document with the word in its anchor text is looked at, however little its content has. */
  lead(tally: Tally): void {
    this.#weigh(tally, this.#stake);
    tally.addWord(this.#stake, tally.others, false);
  }

  follow(tally: Tally, isRequired: boolean): void {
    tally.lookAtCandidates();
    this.#weigh(tally, null);
    tally.addWord(this.#stake, Number.MAX_VALUE, isRequired);
  }

  #weigh(tally: Tally, stake: Stake | null): void {
    const terms = this.#terms;
    for (let i = 0; i < this.#firstInContent; i++) tally.weighAnchors(terms[i], stake !== null);
    for (let i = this.#firstInContent; i < terms.length; i++) tally.weighContent(terms[i], stake);
  }

  #opened(): PostingsCursor[] {
    this.#cursors ??= this.#terms.map(({ list }) => new PostingsCursor().open(list));
    return this.#cursors;
  }
}
