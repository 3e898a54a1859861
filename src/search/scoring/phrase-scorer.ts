import { windowKernel } from "#kernels";
import { IntList } from "../../base/int-list.ts";
import type { PostingsCursor } from "../../index/postings/cursor.ts";
import { END } from "../../index/postings/format.ts";
import type { Bm25fFieldWeigher } from "../../index/postings/weights.ts";
import { type ClauseWeight, clauseScore, frequencyForScore } from "./bm25f.ts";
import { ExactPhraseMatcher } from "./exact-phrase.ts";
import type { ScoreWindow } from "./score-window.ts";
import type { Scorer } from "./scorers.ts";
import { loadTerm } from "./window-memory.ts";

export class PhraseScorer implements Scorer {
  readonly cost: number;
  readonly #clauseWeight: ClauseWeight;
  readonly #weigher: Bm25fFieldWeigher;
  /** One for each word, the rarest first. */
  readonly #cursors: readonly PostingsCursor[];
  /** Where the window kernel has each word, once a window has been measured. */
  #addresses: number[] | undefined;
  readonly #isLoose: boolean;
  readonly #matcher: PhraseMatcher;
  /** The last document that the phrase was looked for in, and whether it is there. */
  #checked = -1;
  #occurs = false;

  /** `cursors` are in the phrase's order. */
  constructor(
    clauseWeight: ClauseWeight,
    weigher: Bm25fFieldWeigher,
    cursors: readonly PostingsCursor[],
    isLoose: boolean,
  ) {
    this.#clauseWeight = clauseWeight;
    this.#weigher = weigher;
    this.#cursors = cursors.toSorted((a, b) => a.list.docFrequency - b.list.docFrequency);
    this.#isLoose = isLoose;
    this.#matcher = isLoose ? new CompoundPhraseMatcher(cursors) : new ExactPhraseMatcher(cursors);
    this.cost = this.#cursors[0].list.docFrequency;
  }

  seek(target: number): number {
    return this.#withPhrase(target, END);
  }

  /**
   * Positions are read only for as long as a document could be among the best. One that cannot is left with no
   * score, or is left out if matches are no longer counted.
   */
  lead(window: ScoreWindow): void {
    const { from, to } = window;
    const isCounting = window.threshold === 0;
    // While matches are counted, every document with the words is read, and most of those lack the phrase.
    const next = (target: number): number =>
      isCounting ? this.#withPhrase(target, to) : this.#withAllWords(target, to);
    for (let doc = next(from); doc <= to; doc = next(doc + 1)) {
      const needed = this.#occurrencesFor(doc, frequencyForScore(this.#clauseWeight, window.neededBy(doc)));
      const count = needed === END ? 0 : this.#matcher.count(0, needed);
      if (count > 0 && count >= needed) window.add(doc, this.#scoreOf(doc, count));
      else if (isCounting) window.add(doc, 0);
    }
  }

  matches(doc: number): boolean {
    for (const cursor of this.#cursors) if (cursor.seek(doc) !== doc) return false;
    return this.#occursIn(doc);
  }

  /** Whether the phrase occurs in `doc` before `position`. */
  endsBefore(doc: number, position: number): boolean {
    return this.matches(doc) && this.#matcher.firstEnd() < position;
  }

  score(doc: number): number {
    return this.#scoreOf(doc, this.#matcher.count(0, 0));
  }

  bound(from: number, to: number): number {
    let frequency = Number.POSITIVE_INFINITY;
    this.#addresses ??= this.#cursors.map(({ list }) => loadTerm(list, this.#weigher.boundFactor, false, 0));
    for (const address of this.#addresses) frequency = Math.min(frequency, windowKernel.measureWord(address, from, to));
    return clauseScore(this.#clauseWeight, frequency);
  }

  /** The first document from `target` on that has the phrase. The search is given up at any that is past `last`. */
  #withPhrase(target: number, last: number): number {
    let doc = this.#withAllWords(target, last);
    while (doc <= last && doc !== END && !(doc === this.#checked && this.#occurs)) {
      const found = this.#matcher.find();
      if (found >= 0) {
        this.#checked = found;
        this.#occurs = true;
      }
      doc = this.#withAllWords(found < 0 ? ~found : found, last);
    }
    return doc;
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
    return clauseScore(this.#clauseWeight, frequency);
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
    if (doc !== this.#checked) this.#occurs = this.#matcher.count(1, END) > 0;
    this.#checked = doc;
    return this.#occurs;
  }
}

/** Looks for a phrase in the document that all its words' cursors are on. */
export interface PhraseMatcher {
  /** How often it occurs. Once it has found `least` occurrences, it may give up if it is sure not to find `needed`. */
  count(least: number, needed: number): number;
  /**
   * The first document that has it, of this one and as many after it as are quick to read. If there is none, it gives
   * the complement of the next that might. The cursors are not moved, and the caller must move them there.
   */
  find(): number;
  /** The position at which the first occurrence ends, or `END`. */
  firstEnd(): number;
}

/** For words that may also be parts of one word, and then share a position. */
class CompoundPhraseMatcher implements PhraseMatcher {
  readonly #cursors: readonly PostingsCursor[];
  /** The positions at which the words so far end an occurrence. */
  #ends = new IntList();
  #next = new IntList();
  /** The document that those are of. */
  #doc = -1;

  constructor(cursors: readonly PostingsCursor[]) {
    this.#cursors = cursors;
  }

  count(): number {
    const [first] = this.#cursors;
    if (first.doc === this.#doc) return this.#ends.length;
    this.#doc = first.doc;
    this.#ends.length = 0;
    first.readPositions(this.#ends);
    for (let i = 1; i < this.#cursors.length && this.#ends.length > 0; i++) this.#extend(this.#cursors[i]);
    return this.#ends.length;
  }

  find(): number {
    const { doc } = this.#cursors[0];
    return this.count() > 0 ? doc : ~(doc + 1);
  }

  firstEnd(): number {
    return this.count() > 0 ? this.#ends.values[0] : END;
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
      else if (step < 0) i++;
      // A word that has one part twice, as "toToken" has, still ends one occurrence.
      else if (kept > 0 && positions[kept - 1] === positions[i]) i++;
      else positions[kept++] = positions[i++];
    }
    next.length = kept;
    this.#ends = next;
    this.#next = previous;
  }
}
