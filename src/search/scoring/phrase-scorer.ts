import type { PostingsCursor } from "../../index/postings-cursor.ts";
import { END } from "../../index/postings-format.ts";
import type { Weigher } from "../../index/weigher.ts";
import { WeightBounds } from "../../index/weight-bounds.ts";
import { earned, frequencyToEarn, type Stake } from "./bm25f.ts";
import { ExactFinder } from "./exact-finder.ts";
import { LooseFinder } from "./loose-finder.ts";
import type { PhraseFinder } from "./phrase-finder.ts";
import type { Scorer } from "./scorer.ts";
import type { Tally } from "./tally.ts";

export class PhraseScorer implements Scorer {
  readonly cost: number;
  readonly #stake: Stake;
  readonly #weigher: Weigher;
  /** One for each word, the rarest first. */
  readonly #cursors: readonly PostingsCursor[];
  readonly #bounds: readonly WeightBounds[];
  readonly #isLoose: boolean;
  readonly #finder: PhraseFinder;
  /** The last document that the phrase was looked for in, and whether it is there. */
  #checked = -1;
  #occurs = false;

  /** `cursors` are in the phrase's order. */
  constructor(stake: Stake, weigher: Weigher, cursors: readonly PostingsCursor[], isLoose: boolean) {
    this.#stake = stake;
    this.#weigher = weigher;
    this.#cursors = cursors.toSorted((a, b) => a.list.docFrequency - b.list.docFrequency);
    this.#bounds = cursors.map(({ list }) => new WeightBounds(list, weigher));
    this.#isLoose = isLoose;
    this.#finder = isLoose ? new LooseFinder(cursors) : new ExactFinder(cursors);
    this.cost = this.#cursors[0].list.docFrequency;
  }

  seek(target: number): number {
    let doc = this.#withAllWords(target, END);
    while (doc !== END && !this.#occursIn(doc)) doc = this.#withAllWords(doc + 1, END);
    return doc;
  }

  /**
   * Positions are read only for as long as a document could be among the best. One that cannot is left with too low a
   * score, or is left out if matches are no longer counted.
   */
  lead(tally: Tally): void {
    const { from, to } = tally;
    const isCounting = tally.threshold === 0;
    for (let doc = this.#withAllWords(from, to); doc <= to; doc = this.#withAllWords(doc + 1, to)) {
      const needed = this.#occurrencesFor(doc, frequencyToEarn(this.#stake, tally.neededBy(doc)));
      if (needed === END && !isCounting) continue;
      const count = this.#finder.count(Number(isCounting), needed);
      if (count > 0) tally.add(doc, this.#scoreOf(doc, count));
    }
  }

  matches(doc: number): boolean {
    for (const cursor of this.#cursors) if (cursor.seek(doc) !== doc) return false;
    return this.#occursIn(doc);
  }

  /** Whether the phrase occurs in `doc` before `position`. */
  endsBefore(doc: number, position: number): boolean {
    return this.matches(doc) && this.#finder.firstEnd() < position;
  }

  score(doc: number): number {
    return this.#scoreOf(doc, this.#finder.count(0, 0));
  }

  bound(from: number, to: number): number {
    let frequency = Number.POSITIVE_INFINITY;
    for (const bounds of this.#bounds) frequency = Math.min(frequency, bounds.measure(from, to));
    return earned(this.#stake, frequency);
  }

  /** The first document from `target` on that has every word. The search is given up at any that is past `last`. */
  #withAllWords(target: number, last: number): number {
    const cursors = this.#cursors;
    let doc = cursors[0].seek(target);
    for (let i = 1; i < cursors.length && doc <= last && doc !== END; i++) {
      const next = cursors[i].seek(doc);
      if (next === doc) continue;
      doc = cursors[0].seek(next);
      i = 0;
    }
    return doc;
  }

  /** A position does not say which field it is in, so each occurrence is worth the average one of its weakest word. */
  #scoreOf(doc: number, occurrences: number): number {
    let frequency = Number.POSITIVE_INFINITY;
    for (const { count, marks } of this.#cursors)
      frequency = Math.min(frequency, this.#weigher.weigh(doc, count, marks) * Math.min(1, occurrences / count));
    return earned(this.#stake, frequency);
  }

  /** How many occurrences it takes for `frequency`, or `END` if the words' counts rule that out. */
  #occurrencesFor(doc: number, frequency: number): number {
    const cursors = this.#cursors;
    let needed = 0;
    let most = END;
    for (let i = 0; i < cursors.length; i++) {
      const { count, marks } = cursors[i];
      const share = frequency / this.#weigher.weigh(doc, count, marks);
      if (share > 1) return END;
      needed = Math.max(needed, Math.ceil(share * count) | 0);
      most = Math.min(most, count);
    }
    // Parts of one word share a position, so in a loose phrase one may serve many occurrences.
    return needed > most && !this.#isLoose ? END : needed;
  }

  /** All cursors must be on `doc`. */
  #occursIn(doc: number): boolean {
    if (doc !== this.#checked) this.#occurs = this.#finder.count(1, END) > 0;
    this.#checked = doc;
    return this.#occurs;
  }
}
