import { IntList } from "../../base/int-list.ts";
import type { PostingsCursor, Weigher } from "../../index/postings-cursor.ts";
import { END } from "../../index/postings-format.ts";
import type { Scorer } from "./scorer.ts";
import { earned, type Stake } from "./word-scorer.ts";

export class PhraseScorer implements Scorer {
  readonly cost: number;
  readonly #stake: Stake;
  readonly #weigher: Weigher;
  /** One for each word, in the phrase's order. */
  readonly #cursors: readonly PostingsCursor[];
  readonly #rarestFirst: readonly PostingsCursor[];
  readonly #leastStep: number;
  /** The positions at which the words so far end an occurrence. */
  #ends = new IntList();
  #next = new IntList();
  /** No match lies between the last target and this document, which is a match if `#ends` has any. */
  #checked = -1;

  constructor(stake: Stake, weigher: Weigher, cursors: readonly PostingsCursor[], loose: boolean) {
    this.#stake = stake;
    this.#weigher = weigher;
    this.#cursors = cursors;
    this.#rarestFirst = cursors.toSorted((a, b) => a.docFrequency - b.docFrequency);
    this.#leastStep = loose ? 0 : 1;
    this.cost = this.#rarestFirst[0].docFrequency;
  }

  seek(target: number): number {
    const cursors = this.#rarestFirst;
    let doc = cursors[0].seek(target);
    while (doc !== END) {
      let next = doc;
      for (let i = 1; i < cursors.length && next === doc; i++) next = cursors[i].seek(doc);
      if (next === doc && this.#occursIn(doc)) return doc;
      doc = cursors[0].seek(Math.max(next, doc + 1));
    }
    return END;
  }

  matches(doc: number): boolean {
    for (const cursor of this.#rarestFirst) if (cursor.seek(doc) !== doc) return false;
    return this.#occursIn(doc);
  }

  /** Whether the phrase occurs in `doc` before `position`. */
  endsBefore(doc: number, position: number): boolean {
    return this.matches(doc) && this.#ends.values[0] < position;
  }

  /** A position does not say which field it is in, so each occurrence is worth the average one of its weakest word. */
  score(doc: number): number {
    let frequency = Number.POSITIVE_INFINITY;
    for (const { count, marks } of this.#cursors) {
      frequency = Math.min(frequency, this.#weigher.weigh(doc, count, marks) * Math.min(1, this.#ends.length / count));
    }
    return earned(this.#stake, frequency);
  }

  bound(from: number, to: number): number {
    let frequency = Number.POSITIVE_INFINITY;
    for (const cursor of this.#cursors) frequency = Math.min(frequency, cursor.weightBound(from, to, this.#weigher));
    return earned(this.#stake, frequency);
  }

  /** All cursors must be on `doc`. */
  #occursIn(doc: number): boolean {
    if (doc !== this.#checked) {
      this.#checked = doc;
      this.#ends.length = 0;
      this.#cursors[0].readPositions(this.#ends);
      for (let i = 1; i < this.#cursors.length && this.#ends.length > 0; i++) this.#extend(this.#cursors[i]);
    }
    return this.#ends.length > 0;
  }

  #extend(cursor: PostingsCursor): void {
    const previous = this.#ends;
    const next = this.#next;
    next.length = 0;
    cursor.readPositions(next);
    const [ends, positions] = [previous.values, next.values];
    let kept = 0;
    for (let i = 0, j = 0; i < next.length && j < previous.length; ) {
      const step = positions[i] - ends[j];
      if (step > 1) j++;
      else if (step >= this.#leastStep) positions[kept++] = positions[i++];
      else i++;
    }
    next.length = kept;
    this.#ends = next;
    this.#next = previous;
  }
}
