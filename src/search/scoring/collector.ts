import { Heap } from "../../base/collections.ts";
import { EXACT_TOTAL, type Match } from "../searcher.ts";
import type { SegmentView } from "../snapshot.ts";

export interface Candidate extends Match {
  view: SegmentView;
  doc: number;
  url?: string;
}

export function urlOf(candidate: Candidate): string {
  candidate.url ??= candidate.view.urlOf(candidate.doc);
  return candidate.url;
}

/** Whether `a` comes before `b`. Ties go by URL, which within a segment is the order of the documents. */
function precedes(a: Candidate, b: Candidate): boolean {
  if (a.key !== b.key) return a.key > b.key;
  return a.view === b.view ? a.doc < b.doc : urlOf(a) < urlOf(b);
}

export interface CollectorOptions {
  size: number;
  byDate?: boolean;
  /** How many matches to count before pruning starts. */
  countUpTo?: number;
}

/** Keeps the best matches, and counts them all until it may stop. */
export class TopKCollector {
  /** A document that scores less than this cannot be among the best. */
  minCompetitiveScore = 0;
  total = 0;
  #expected = 0;
  readonly #options: Required<CollectorOptions>;
  readonly #worstFirst = new Heap<Candidate>((a, b) => precedes(b, a));

  constructor({ size, byDate = false, countUpTo = EXACT_TOTAL }: CollectorOptions) {
    this.#options = { size, byDate, countUpTo: byDate ? Number.POSITIVE_INFINITY : countUpTo };
  }

  /** A document that scores less than this need not be counted either. */
  get threshold(): number {
    return this.isPruning ? this.minCompetitiveScore : 0;
  }

  get totalIsExact(): boolean {
    return this.threshold === 0;
  }

  /** Whether a greater threshold would let documents be passed over. */
  get isPruning(): boolean {
    return this.leastTotal > this.#options.countUpTo;
  }

  /** It is exact if `totalIsExact`. */
  get leastTotal(): number {
    return Math.max(this.total, this.#expected);
  }

  /** There are at least so many matches. If that is more than were to be counted, none need be. */
  expectAtLeast(count: number): void {
    this.#expected = count;
  }

  /** Counts and offers one match. */
  collect(view: SegmentView, doc: number, score: number): void {
    this.total++;
    if (score >= this.minCompetitiveScore) this.offer(view, doc, score);
  }

  /** The best first. */
  finish(): Candidate[] {
    return this.#worstFirst.drain().reverse();
  }

  offer(view: SegmentView, doc: number, score: number): void {
    const { size, byDate } = this.#options;
    const heap = this.#worstFirst;
    const key = byDate ? dateKey(view, doc) : score;
    const worst = heap.peek();
    if (heap.size < size) {
      heap.push({ view, doc, score, key, url: undefined });
    } else if (worst && key >= worst.key) {
      const candidate = { view, doc, score, key, url: undefined };
      if (precedes(candidate, worst)) heap.replaceFirst(candidate);
    }
    if (heap.size === size && !byDate) this.minCompetitiveScore = heap.peek()?.score ?? 0;
  }
}

function dateKey(view: SegmentView, doc: number): number {
  const date = view.segment.content.columns.dates[doc];
  return Number.isNaN(date) ? Number.NEGATIVE_INFINITY : date;
}
