/**
 * Block-max MaxScore (Turtle and Flood, 1995; Ding and Suel, 2011). The segment is searched a window of documents at a
 * time. In each, the clauses' bounds tell which are essential, in that no competitive document can lack them all, and
 * which are required, in that none can lack any. Only these lead; the others are asked about the documents found.
 */
import { sumOf } from "../../base/collections.ts";
import { END } from "../../index/postings-format.ts";
import type { SegmentView } from "../snapshot.ts";
import type { Collector } from "./collector.ts";
import type { Scorer } from "./scorer.ts";

const MIN_WINDOW = 128;
const MAX_WINDOW = 4096;
const WINDOWS_PER_SEGMENT = 32;
/** Bounds and scores are rounded differently, so bounds are raised by this much. */
const SLACK = 1 + 1e-6;

export interface SegmentQuery {
  /** A match has all of these or, if `needsAll` is false, at least one. With none, every document matches. */
  items: Scorer[];
  needsAll: boolean;
  /** These add to the score of a match. */
  extras: Scorer[];
  /** A match has all of these, and they do not score. */
  conditions: Scorer[];
}

interface Slot {
  scorer: Scorer;
  isItem: boolean;
  required: boolean;
  bound: number;
  /** The sum of the bounds of this slot and those after it, in the order in which they are asked. */
  boundFromHere: number;
  score: number;
}

export function searchSegment(view: SegmentView, query: SegmentQuery, collector: Collector): void {
  new SegmentSearch(view, query, collector).run();
}

class SegmentSearch {
  readonly #view: SegmentView;
  readonly #collector: Collector;
  readonly #needsAll: boolean;
  /** In the query's order, which is how scores are added, so that they round the same however a document is found. */
  readonly #slots: Slot[];
  readonly #byBound: Slot[];
  readonly #conditions: Scorer[];
  readonly #priors: Float64Array;

  constructor(view: SegmentView, { items, needsAll, extras, conditions }: SegmentQuery, collector: Collector) {
    this.#view = view;
    this.#collector = collector;
    this.#needsAll = needsAll;
    this.#slots = [...items, ...extras].map((scorer, i) => {
      return { scorer, isItem: i < items.length, required: false, bound: 0, boundFromHere: 0, score: 0 };
    });
    this.#byBound = [...this.#slots];
    this.#conditions = conditions.toSorted((a, b) => a.cost - b.cost);
    this.#priors = view.priors.values;
  }

  run(): void {
    const { docCount } = this.#view;
    if (!this.#slots.some(({ isItem }) => isItem)) {
      this.#searchByConditions();
      return;
    }
    const size = Math.min(MAX_WINDOW, Math.max(MIN_WINDOW, Math.ceil(docCount / WINDOWS_PER_SEGMENT)));
    for (let from = 0; from < docCount; from += size) {
      const to = Math.min(docCount, from + size) - 1;
      const leaders = this.#arrange(from, to);
      for (let doc = firstOf(leaders, from); doc <= to; doc = doc < to ? firstOf(leaders, doc + 1) : END)
        this.#consider(doc);
    }
  }

  #searchByConditions(): void {
    const [lead] = this.#conditions;
    for (let doc = lead?.seek(0) ?? END; doc !== END; doc = lead.seek(doc + 1)) {
      if (this.#isEligible(doc)) this.#collector.collect(this.#view, doc, this.#priors[doc]);
    }
  }

  /** Sorts the slots for a window, and returns the scorers that are to lead. There are none if it can be skipped. */
  #arrange(from: number, to: number): Scorer[] {
    const slots = this.#byBound;
    const needed = this.#collector.threshold / this.#view.priors.greatest;
    for (const slot of slots) slot.bound = needed > 0 ? slot.scorer.bound(from, to) * SLACK : 0;
    slots.sort((a, b) => b.bound - a.bound);
    let total = 0;
    for (let i = slots.length - 1; i >= 0; i--) {
      total += slots[i].bound;
      // Until there is a threshold no bounds are worked out, and so none may be relied on.
      slots[i].boundFromHere = needed > 0 ? total : Number.POSITIVE_INFINITY;
    }
    if (total < needed) return [];

    let leaders = slots.filter((slot) => slot.boundFromHere >= needed).map(({ scorer }) => scorer);
    let cost = sumOf(leaders, (scorer) => scorer.cost);
    const offer = (scorer: Scorer): void => {
      if (scorer.cost < cost) [leaders, cost] = [[scorer], scorer.cost];
    };
    for (const slot of slots) {
      slot.required = (this.#needsAll && slot.isItem) || total - slot.bound < needed;
      if (slot.required) offer(slot.scorer);
    }
    this.#conditions.forEach(offer);
    return leaders;
  }

  #consider(doc: number): void {
    const slots = this.#byBound;
    const needed = this.#collector.threshold / this.#priors[doc];
    let sum = 0;
    let hasItem = false;
    for (let i = 0; i < slots.length; i++) {
      const slot = slots[i];
      if (sum * SLACK + slot.boundFromHere < needed) return;
      if (slot.scorer.matches(doc)) {
        slot.score = slot.scorer.score(doc);
        sum += slot.score;
        hasItem ||= slot.isItem;
      } else if (slot.required) {
        return;
      } else {
        slot.score = 0;
      }
    }
    if (!hasItem || !this.#isEligible(doc)) return;
    let score = 0;
    for (let i = 0; i < slots.length; i++) score += this.#slots[i].score;
    this.#collector.collect(this.#view, doc, score * this.#priors[doc]);
  }

  #isEligible(doc: number): boolean {
    if (this.#view.segment.deleted.has(doc)) return false;
    for (const condition of this.#conditions) if (!condition.matches(doc)) return false;
    return true;
  }
}

function firstOf(scorers: readonly Scorer[], target: number): number {
  let least = END;
  for (let i = 0; i < scorers.length; i++) least = Math.min(least, scorers[i].seek(target));
  return least;
}
