import { IntList } from "../../base/int-list.ts";
import type { PostingsCursor } from "../../index/postings-cursor.ts";
import { END } from "../../index/postings-format.ts";
import type { Weigher } from "../../index/weigher.ts";
import { earned, type Stake } from "./bm25f.ts";
import type { Scorer } from "./scorer.ts";
import type { Tally } from "./tally.ts";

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
    let doc = this.#withAllWords(target, END);
    while (doc !== END && !this.#occursIn(doc)) doc = this.#withAllWords(doc + 1, END);
    return doc;
  }

  /** Positions are read only where the words' counts leave a document a chance. */
  addTo(tally: Tally): void {
    const { from, to } = tally;
    for (let doc = this.#withAllWords(from, to); doc <= to; doc = this.#withAllWords(doc + 1, to)) {
      const hasChance = tally.threshold === 0 || tally.isCompetitive(doc, this.#scoreOf(doc, this.#mostOccurrences()));
      if (hasChance && this.#occursIn(doc)) tally.add(doc, this.score(doc));
    }
  }

  matches(doc: number): boolean {
    for (const cursor of this.#rarestFirst) if (cursor.seek(doc) !== doc) return false;
    return this.#occursIn(doc);
  }

  /** Whether the phrase occurs in `doc` before `position`. */
  endsBefore(doc: number, position: number): boolean {
    return this.matches(doc) && this.#ends.values[0] < position;
  }

  score(doc: number): number {
    return this.#scoreOf(doc, this.#ends.length);
  }

  bound(from: number, to: number): number {
    let frequency = Number.POSITIVE_INFINITY;
    for (const cursor of this.#cursors) frequency = Math.min(frequency, cursor.weightBound(from, to, this.#weigher));
    return earned(this.#stake, frequency);
  }

  /** The first document from `target` on that has every word. The search is given up at any that is past `last`. */
  #withAllWords(target: number, last: number): number {
    const cursors = this.#rarestFirst;
    let doc = cursors[0].seek(target);
    for (let i = 1; i < cursors.length && doc <= last && doc !== END; i++) {
      const next = cursors[i].seek(doc);
      if (next === doc) continue;
      doc = cursors[0].seek(next);
      i = 0;
    }
    return doc;
  }

  /** Parts of one word share a position, so in a loose phrase one may serve many occurrences. */
  #mostOccurrences(): number {
    let most = END;
    if (this.#leastStep > 0) for (const { count } of this.#cursors) most = Math.min(most, count);
    return most;
  }

  /** A position does not say which field it is in, so each occurrence is worth the average one of its weakest word. */
  #scoreOf(doc: number, occurrences: number): number {
    let frequency = Number.POSITIVE_INFINITY;
    for (const { count, marks } of this.#cursors)
      frequency = Math.min(frequency, this.#weigher.weigh(doc, count, marks) * Math.min(1, occurrences / count));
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
    const ends = previous.values;
    const positions = next.values;
    let kept = 0;
    for (let i = 0, j = 0; i < next.length && j < previous.length; ) {
      const step = positions[i] - ends[j];
      if (step > 1) j++;
      else if (step < this.#leastStep) i++;
      // A word that has one part twice, as "toToken" has, still ends one occurrence.
      else if (kept > 0 && positions[kept - 1] === positions[i]) i++;
      else positions[kept++] = positions[i++];
    }
    next.length = kept;
    this.#ends = next;
    this.#next = previous;
  }
}
