import { COUNTS, DECODED, MARKS, type PostingList } from "./posting-list.ts";
import type { Weigher } from "./weigher.ts";

/** How much a term can weigh in a range of documents. Ranges that rise are the cheapest to ask about. */
export class WeightBounds {
  readonly list: PostingList;
  /** Of the last range: the first block that may reach into it, and its bound, which is 0 only if it has no posting. */
  firstBlock = 0;
  bound = 0.5;
  readonly #weigher: Weigher;
  /** A single block has no stored bound, so these are its documents and their weights, side by side. */
  #postings: number[] | undefined;
  #next = 0;
  #from = 0;

  constructor(list: PostingList, weigher: Weigher) {
    this.list = list;
    this.#weigher = weigher;
  }

  /** No document in `[from, to]` weighs more. */
  measure(from: number, to: number): number {
    if (from < this.#from) this.firstBlock = this.#next = 0;
    this.#from = from;
    this.bound = this.list.blockCount > 1 ? this.#ofBlocks(from, to) : this.#ofPostings(from, to);
    return this.bound;
  }

  ofBlock(block: number): number {
    return Math.min(this.bound, this.list.boundOf(block) * this.#weigher.boundFactor);
  }

  #ofBlocks(from: number, to: number): number {
    const { list } = this;
    let bound = 0;
    this.firstBlock = list.blockOf(from, this.firstBlock);
    for (let block = this.firstBlock; block < list.blockCount; block++) {
      const own = list.boundOf(block);
      if (own > bound) bound = own;
      if (list.lastDocOf(block) >= to) break;
    }
    return bound * this.#weigher.boundFactor;
  }

  #ofPostings(from: number, to: number): number {
    this.#postings ??= this.#weighAll();
    const postings = this.#postings;
    let bound = 0;
    while (this.#next < postings.length && postings[this.#next] < from) this.#next += 2;
    for (let at = this.#next; at < postings.length && postings[at] <= to; at += 2)
      if (postings[at + 1] > bound) bound = postings[at + 1];
    return bound;
  }

  #weighAll(): number[] {
    const postings: number[] = [];
    for (let i = 0, size = this.list.decode(0, DECODED); i < size; i++)
      postings.push(DECODED[i], this.#weigher.weigh(DECODED[i], DECODED[COUNTS + i] + 1, DECODED[MARKS + i]));
    return postings;
  }
}
