/**
 * Block-max MaxScore (Turtle and Flood, 1995; Ding and Suel, 2011). The segment is searched a window of documents at a
 * time. In each, the clauses' bounds tell which are essential, in that no competitive document can lack them all, and
 * which are required, in that none can lack any. Only these lead, each scoring its whole window in one loop. The others
 * are asked about the documents that are still competitive.
 */
import { lowestOne } from "../../base/bits.ts";
import { END } from "../../index/postings-format.ts";
import type { SegmentView } from "../snapshot.ts";
import type { Collector } from "./collector.ts";
import type { Scorer } from "./scorer.ts";
import { MAX_WINDOW, SLACK, Tally } from "./tally.ts";

const MIN_WINDOW = 256;
/** A window holds about this many postings. Smaller ones have tighter bounds, and cost more to arrange. */
const POSTINGS_PER_WINDOW = 512;

export interface SegmentQuery {
  /** A match has all of these or, if `needsAll` is false, at least one. With none, every document matches. */
  items: Scorer[];
  needsAll: boolean;
  /** These add to the score of a match. */
  extras: Scorer[];
  /** A match has all of these, and they do not score. */
  conditions: Scorer[];
}

class Slot {
  readonly scorer: Scorer;
  readonly role: "item" | "extra" | "condition";
  isRequired = false;
  leads = false;
  bound = 0.5;
  /** The sum of the bounds of this slot and of those that are asked after it. */
  boundFromHere = 0.5;

  constructor(scorer: Scorer, role: Slot["role"]) {
    this.scorer = scorer;
    this.role = role;
  }
}

// Searches never interleave, and one that ends leaves it empty.
let tally = new Tally();

export function searchSegment(view: SegmentView, query: SegmentQuery, collector: Collector): void {
  try {
    new SegmentSearch(view, query, collector).run();
  } catch (error) {
    tally = new Tally();
    throw error;
  }
}

class SegmentSearch {
  readonly #view: SegmentView;
  readonly #collector: Collector;
  readonly #needsAll: boolean;
  /** The greatest bound first. Conditions have none, and so stay last, the cheapest first. */
  readonly #slots: Slot[];
  readonly #followers: Slot[] = [];

  constructor(view: SegmentView, { items, needsAll, extras, conditions }: SegmentQuery, collector: Collector) {
    this.#view = view;
    this.#collector = collector;
    this.#needsAll = needsAll;
    this.#slots = items.map((scorer) => new Slot(scorer, "item"));
    for (const scorer of extras) this.#slots.push(new Slot(scorer, "extra"));
    for (const scorer of conditions.toSorted((a, b) => a.cost - b.cost))
      this.#slots.push(new Slot(scorer, "condition"));
  }

  run(): void {
    const { docCount, priors } = this.#view;
    if (this.#slots[0]?.role !== "item") {
      this.#searchByConditions();
      return;
    }
    const size = this.#windowSize();
    tally.priors = priors.values;
    for (let from = 0; from < docCount; from += size) {
      tally.from = from;
      tally.to = Math.min(docCount, from + size) - 1;
      tally.threshold = this.#collector.threshold;
      const total = this.#measure();
      const needed = tally.threshold / priors.greatestIn(from, tally.to);
      if (total < needed) continue;
      this.#arrange(total, needed);
      this.#lead(total);
      this.#follow();
    }
  }

  #windowSize(): number {
    let postings = 1;
    for (const { scorer, role } of this.#slots) if (role !== "condition") postings += scorer.cost;
    const size = (this.#view.docCount * POSTINGS_PER_WINDOW) / postings;
    return Math.min(MAX_WINDOW, MIN_WINDOW * Math.ceil(size / MIN_WINDOW));
  }

  #searchByConditions(): void {
    const view = this.#view;
    const [lead, ...others] = this.#slots.filter(({ role }) => role === "condition").map(({ scorer }) => scorer);
    for (let doc = lead?.seek(0) ?? END; doc !== END; doc = lead.seek(doc + 1)) {
      if (!view.segment.deleted.has(doc) && others.every((other) => other.matches(doc)))
        this.#collector.collect(view, doc, view.priors.values[doc]);
    }
  }

  /** Gives each slot its bound for the window, sorts them by it, and returns the sum. Without a threshold all are 0. */
  #measure(): number {
    const slots = this.#slots;
    let total = 0;
    for (let i = 0; i < slots.length; i++) {
      const slot = slots[i];
      slot.bound =
        tally.threshold > 0 && slot.role !== "condition" ? slot.scorer.bound(tally.from, tally.to) * SLACK : 0;
      total += slot.bound;
      let at = i;
      for (; at > 0 && slots[at - 1].bound < slot.bound; at--) slots[at] = slots[at - 1];
      slots[at] = slot;
    }
    return total;
  }

  /** The essential slots lead, unless one that is required has fewer documents than they. */
  #arrange(total: number, needed: number): void {
    const slots = this.#slots;
    let rest = 0;
    let essentialCost = 0;
    let cheapest: Slot | undefined;
    for (let i = slots.length - 1; i >= 0; i--) {
      const slot = slots[i];
      rest += slot.bound;
      slot.leads = slot.role !== "condition" && rest >= needed;
      if (slot.leads) essentialCost += slot.scorer.cost;
      slot.isRequired =
        slot.role === "condition" || (this.#needsAll && slot.role === "item") || (total - slot.bound) * SLACK < needed;
      if (slot.isRequired && slot.scorer.cost <= (cheapest?.scorer.cost ?? END)) cheapest = slot;
    }
    const followers = this.#followers;
    followers.length = 0;
    for (const slot of slots) {
      if (cheapest && cheapest.scorer.cost <= essentialCost) slot.leads = slot === cheapest;
      if (!slot.leads) followers.push(slot);
    }
    rest = 0;
    for (let i = followers.length - 1; i >= 0; i--) {
      rest += followers[i].bound;
      followers[i].boundFromHere = rest;
    }
  }

  #lead(total: number): void {
    for (const { scorer, role, leads, bound } of this.#slots) {
      if (!leads) continue;
      tally.others = total * SLACK - bound;
      tally.isItem = role === "item";
      if (scorer.addTo && role !== "condition") {
        scorer.addTo(tally);
        continue;
      }
      for (let doc = scorer.seek(tally.from); doc <= tally.to; doc = scorer.seek(doc + 1))
        tally.add(doc, role === "condition" ? 0 : scorer.score(doc));
    }
  }

  #follow(): void {
    const { from, to, scores, present, hasItem } = tally;
    for (let word = 0; word <= (to - from) >> 5; word++) {
      for (let bits = present[word]; bits !== 0; bits &= bits - 1) {
        const bit = lowestOne(bits);
        const slot = word * 32 + bit;
        this.#consider(from + slot, scores[slot], ((hasItem[word] >> bit) & 1) === 1);
        scores[slot] = 0;
      }
      present[word] = hasItem[word] = 0;
    }
  }

  #consider(doc: number, led: number, ledByItem: boolean): void {
    const followers = this.#followers;
    const prior = tally.priors[doc];
    // Where the window began without a threshold it has no bounds, and none may be relied on.
    const threshold = tally.threshold > 0 ? this.#collector.threshold : 0;
    let sum = led;
    let hasItem = ledByItem;
    for (let i = 0; i < followers.length; i++) {
      const { scorer, role, isRequired, boundFromHere } = followers[i];
      if ((sum * SLACK + boundFromHere) * prior < threshold) return;
      if (scorer.matches(doc)) {
        if (role !== "condition") sum += scorer.score(doc);
        hasItem ||= role === "item";
      } else if (isRequired) return;
    }
    if (hasItem && !this.#view.segment.deleted.has(doc)) this.#collector.collect(this.#view, doc, sum * prior);
  }
}
