import { END } from "../../index/postings/format.ts";
import type { SegmentView } from "../snapshot.ts";
import type { TopKCollector } from "./collector.ts";
import { ScoreWindow, SLACK } from "./score-window.ts";
import type { Scorer } from "./scorers.ts";
import { MAX_WINDOW } from "./window-layout.ts";

/**
 * Block-max MaxScore (Turtle and Flood, 1995; Ding and Suel, 2011). The segment is searched a window of documents at a
 * time. In each, the clauses' bounds tell which are essential, in that no competitive document can lack them all, and
 * which are required, in that none can lack any. Only these lead, and find the candidates. The others follow, one at a
 * time, on the candidates that are still competitive.
 */

const MIN_WINDOW = 512;
/** A window holds about this many postings. Smaller ones have tighter bounds, and cost more to arrange. */
const POSTINGS_PER_WINDOW = 2048;
/** The share of a window that is searched first, if there is no threshold yet. */
const SAMPLE_SHARE = 1 / 4;

export interface WindowRange {
  from: number;
  to: number;
  /** No document of this window or a later one scores more. */
  ceiling: number;
}

export interface SegmentQuery {
  /** A match has all of these or, if `needsAll` is false, at least one. With none, every document matches. */
  items: Scorer[];
  needsAll: boolean;
  /** These add to the score of a match. */
  extras: Scorer[];
  /** A match has all of these, and they do not score. */
  conditions: Scorer[];
}

function byCeiling(a: WindowRange, b: WindowRange): number {
  return b.ceiling - a.ceiling;
}

class MaxScoreClauseState {
  readonly scorer: Scorer;
  readonly role: "item" | "extra" | "condition";
  isRequired = false;
  leads = false;
  /** The most that it can add in the current window. It starts as a fraction, so that V8 keeps it as a double. */
  bound = 0.5;

  constructor(scorer: Scorer, role: MaxScoreClauseState["role"]) {
    this.scorer = scorer;
    this.role = role;
  }
}

/** The window kernel must have entered the segment. `shortlist` may use it too. */
export function searchSegment(
  view: SegmentView,
  query: SegmentQuery,
  collector: TopKCollector,
  shortlist: () => WindowRange[] | undefined,
): void {
  const window = new ScoreWindow(view, collector);
  try {
    new MaxScoreSearch(view, query, collector, window).run(shortlist());
  } catch (error) {
    window.abandon();
    throw error;
  }
}

class MaxScoreSearch {
  readonly #view: SegmentView;
  readonly #collector: TopKCollector;
  readonly #window: ScoreWindow;
  readonly #needsAll: boolean;
  /** The greatest bound first. Conditions have none, and so stay last, the cheapest first. */
  readonly #states: MaxScoreClauseState[];

  constructor(
    view: SegmentView,
    { items, needsAll, extras, conditions }: SegmentQuery,
    collector: TopKCollector,
    window: ScoreWindow,
  ) {
    this.#view = view;
    this.#collector = collector;
    this.#window = window;
    this.#needsAll = needsAll;
    this.#states = items.map((scorer) => new MaxScoreClauseState(scorer, "item"));
    for (const scorer of extras) this.#states.push(new MaxScoreClauseState(scorer, "extra"));
    for (const scorer of conditions.toSorted((a, b) => a.cost - b.cost))
      this.#states.push(new MaxScoreClauseState(scorer, "condition"));
  }

  /** With a `shortlist`, no other window is searched. */
  run(shortlist: WindowRange[] | undefined): void {
    if (this.#states[0]?.role !== "item") {
      this.#searchByConditions();
      return;
    }
    const size = this.#windowSize();
    for (const { from, to, ceiling } of shortlist?.sort(byCeiling) ?? this.#windows(size)) {
      if (ceiling < this.#collector.threshold * SLACK) return;
      const isBlind = this.#collector.isPruning && this.#collector.threshold === 0;
      // Until there is a threshold, every posting is scored. A small sample gives one.
      const sampleEnd = isBlind ? Math.min(to, from + size * SAMPLE_SHARE - 1) : to;
      this.#searchWindow(from, sampleEnd);
      if (sampleEnd < to) this.#searchWindow(sampleEnd + 1, to);
    }
  }

  #searchWindow(from: number, to: number): void {
    const window = this.#window;
    window.open(from, to);
    const total = this.#measure(from, to);
    const needed = window.threshold / window.greatestPrior;
    if (total < needed) return;
    this.#arrange(total, needed);
    this.#follow(this.#lead(total));
    window.collect();
  }

  /** The most promising window comes first, and raises the threshold early, unless a scorer can only go forward. */
  #windows(size: number): WindowRange[] {
    const { docCount } = this.#view;
    const windows: WindowRange[] = [];
    for (let from = 0; from < docCount; from += size)
      windows.push({ from, to: Math.min(docCount, from + size) - 1, ceiling: Number.POSITIVE_INFINITY });
    if (windows.length < 3 || !this.#states.every(({ scorer, role }) => scorer.follow && role !== "condition"))
      return windows;
    for (const range of windows) {
      this.#window.open(range.from, range.to);
      range.ceiling = this.#measure(range.from, range.to) * this.#window.greatestPrior;
    }
    return windows.sort(byCeiling);
  }

  #windowSize(): number {
    let postings = 1;
    for (const { scorer, role } of this.#states) if (role !== "condition") postings += scorer.cost;
    const size = (this.#view.docCount * POSTINGS_PER_WINDOW) / postings;
    return Math.min(MAX_WINDOW, MIN_WINDOW * Math.ceil(size / MIN_WINDOW));
  }

  #searchByConditions(): void {
    const view = this.#view;
    const [lead, ...others] = this.#states.filter(({ role }) => role === "condition").map(({ scorer }) => scorer);
    for (let doc = lead?.seek(0) ?? END; doc !== END; doc = lead.seek(doc + 1)) {
      if (!view.segment.deleted.has(doc) && others.every((other) => other.matches(doc)))
        this.#collector.collect(view, doc, view.priors.values[doc]);
    }
  }

  /** Gives each scorer its bound for the window, sorts them by it, and returns the sum. */
  #measure(from: number, to: number): number {
    const states = this.#states;
    let total = 0;
    for (let i = 0; i < states.length; i++) {
      const state = states[i];
      state.bound = state.role === "condition" ? 0 : state.scorer.bound(from, to);
      total += state.bound;
      let at = i;
      for (; at > 0 && states[at - 1].bound < state.bound; at--) states[at] = states[at - 1];
      states[at] = state;
    }
    return total;
  }

  /** The essential scorers lead, unless one that is required has fewer documents than they. */
  #arrange(total: number, needed: number): void {
    const states = this.#states;
    let rest = 0;
    let essentialCost = 0;
    let cheapest: MaxScoreClauseState | undefined;
    for (let i = states.length - 1; i >= 0; i--) {
      const state = states[i];
      rest += state.bound;
      state.leads = state.role !== "condition" && rest >= needed;
      if (state.leads) essentialCost += state.scorer.cost;
      state.isRequired =
        state.role === "condition" || (this.#needsAll && state.role === "item") || total - state.bound < needed;
      if (state.isRequired && state.scorer.cost <= (cheapest?.scorer.cost ?? END)) cheapest = state;
    }
    if (cheapest && cheapest.scorer.cost <= essentialCost) for (const state of states) state.leads = state === cheapest;
  }

  /** Returns the sum of the followers' bounds. */
  #lead(total: number): number {
    const window = this.#window;
    let rest = total;
    for (const { scorer, role, leads, bound } of this.#states) {
      if (!leads) continue;
      rest -= bound;
      window.others = total - bound;
      window.isItem = role === "item";
      if (scorer.lead && role !== "condition") {
        scorer.lead(window);
        continue;
      }
      for (let doc = scorer.seek(window.from); doc <= window.to; doc = scorer.seek(doc + 1))
        window.add(doc, role === "condition" ? 0 : scorer.score(doc));
    }
    return rest;
  }

  #follow(bounds: number): void {
    const window = this.#window;
    window.others = bounds;
    for (const { scorer, role, leads, bound, isRequired } of this.#states) {
      if (leads) continue;
      if (!window.sift()) return;
      window.others -= bound;
      window.isItem = role === "item";
      if (scorer.follow && role !== "condition") scorer.follow(window, isRequired);
      else window.scoreCandidates(scorer, role !== "condition", isRequired);
    }
  }
}
