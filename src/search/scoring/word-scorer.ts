import { lowestOne } from "../../base/bits.ts";
import { markOf, TITLE } from "../../index/fields.ts";
import type { Frequencies, PostingsCursor } from "../../index/postings-cursor.ts";
import { END } from "../../index/postings-format.ts";
import type { Weigher } from "../../index/weigher.ts";
import type { SegmentView } from "../snapshot.ts";
import { earned, type Stake } from "./bm25f.ts";
import type { Scorer } from "./scorer.ts";
import { MAX_WINDOW, type Tally } from "./tally.ts";

const present = new Int32Array(MAX_WINDOW / 32);
const IN_CONTENT: Frequencies = { values: new Float64Array(MAX_WINDOW), present };
const IN_ANCHORS: Frequencies = { values: new Float64Array(MAX_WINDOW), present };

/** A word's terms may overlap, as two stems of it do, so the greatest of their frequencies counts and not the sum. */
export class WordScorer implements Scorer {
  readonly cost: number;
  readonly #stake: Stake;
  readonly #weigher: Weigher;
  readonly #anchorWeigher: Weigher;
  /** Those over the content come first, and those over anchor text from `#firstAnchor` on. */
  readonly #cursors: PostingsCursor[];
  readonly #firstAnchor: number;

  constructor(stake: Stake, view: SegmentView, content: PostingsCursor[], anchors: PostingsCursor[]) {
    this.#stake = stake;
    this.#weigher = view.weigher;
    this.#anchorWeigher = view.anchorWeigher;
    this.#cursors = content.concat(anchors);
    this.#firstAnchor = content.length;
    this.cost = this.#cursors.reduce((sum, { docFrequency }) => sum + docFrequency, 0);
  }

  seek(target: number): number {
    const cursors = this.#cursors;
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
    return this.matches(doc) && this.#cursors.some((cursor) => cursor.doc === doc && markOf(cursor.marks, TITLE) > 0);
  }

  score(doc: number): number {
    const cursors = this.#cursors;
    let content = 0;
    let anchors = 0;
    for (let i = 0; i < cursors.length; i++) {
      const cursor = cursors[i];
      if (cursor.doc !== doc) continue;
      if (i < this.#firstAnchor) content = Math.max(content, this.#weigher.weigh(doc, cursor.count, cursor.marks));
      else anchors = Math.max(anchors, this.#anchorWeigher.weigh(doc, cursor.count, 0));
    }
    return earned(this.#stake, content + anchors);
  }

  bound(from: number, to: number): number {
    const cursors = this.#cursors;
    let content = 0;
    let anchors = 0;
    for (let i = 0; i < cursors.length; i++) {
      if (i < this.#firstAnchor) content = Math.max(content, cursors[i].weightBound(from, to, this.#weigher));
      else anchors = Math.max(anchors, cursors[i].weightBound(from, to, this.#anchorWeigher));
    }
    return earned(this.#stake, content + anchors);
  }

  addTo(tally: Tally): void {
    const { from, to } = tally;
    const cursors = this.#cursors;
    const inContent = IN_CONTENT.values;
    const inAnchors = IN_ANCHORS.values;
    for (let i = 0; i < cursors.length; i++) {
      if (i < this.#firstAnchor) cursors[i].weighAll(from, to, this.#weigher, IN_CONTENT);
      else cursors[i].weighAll(from, to, this.#anchorWeigher, IN_ANCHORS);
    }
    for (let word = 0; word <= (to - from) >> 5; word++) {
      for (let bits = present[word]; bits !== 0; bits &= bits - 1) {
        const slot = word * 32 + lowestOne(bits);
        const score = earned(this.#stake, inContent[slot] + inAnchors[slot]);
        inContent[slot] = inAnchors[slot] = 0;
        if (tally.isCompetitive(from + slot, score)) tally.add(from + slot, score);
      }
      present[word] = 0;
    }
  }
}
