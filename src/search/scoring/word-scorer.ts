import { sumOf } from "../../base/collections.ts";
import { markOf, TITLE } from "../../index/fields.ts";
import type { PostingsCursor, Weigher } from "../../index/postings-cursor.ts";
import { END } from "../../index/postings-format.ts";
import { ANCHOR_WEIGHER, saturate } from "./bm25f.ts";
import type { Scorer } from "./scorer.ts";

/** What a clause can earn: `floor` for being there, and up to `weight` more for its frequency. */
export interface Stake {
  weight: number;
  floor: number;
}

export function earned({ weight, floor }: Stake, frequency: number): number {
  return frequency > 0 ? floor + weight * saturate(frequency) : 0;
}

/** A word's terms overlap, as a form does its stem, so the greatest of their frequencies counts and not the sum. */
export class WordScorer implements Scorer {
  readonly cost: number;
  readonly #stake: Stake;
  readonly #weigher: Weigher;
  /** Those over the content come first, and those over anchor text from `#firstAnchor` on. */
  readonly #cursors: PostingsCursor[];
  readonly #firstAnchor: number;
  #doc = -1;

  constructor(stake: Stake, weigher: Weigher, content: PostingsCursor[], anchors: PostingsCursor[]) {
    this.#stake = stake;
    this.#weigher = weigher;
    this.#cursors = [...content, ...anchors];
    this.#firstAnchor = content.length;
    this.cost = sumOf(this.#cursors, ({ docFrequency }) => docFrequency);
  }

  seek(target: number): number {
    if (target <= this.#doc) return this.#doc;
    const cursors = this.#cursors;
    let least = END;
    for (let i = 0; i < cursors.length; i++) {
      const doc = cursors[i].seek(target);
      if (doc < least) least = doc;
    }
    this.#doc = least;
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
      else anchors = Math.max(anchors, ANCHOR_WEIGHER.weigh(doc, cursor.count, 0));
    }
    return earned(this.#stake, content + anchors);
  }

  bound(from: number, to: number): number {
    const cursors = this.#cursors;
    let content = 0;
    let anchors = 0;
    for (let i = 0; i < cursors.length; i++) {
      if (i < this.#firstAnchor) content = Math.max(content, cursors[i].weightBound(from, to, this.#weigher));
      else anchors = Math.max(anchors, cursors[i].weightBound(from, to, ANCHOR_WEIGHER));
    }
    return earned(this.#stake, content + anchors);
  }
}
