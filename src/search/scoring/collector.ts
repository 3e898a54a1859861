import { Heap } from "../../base/collections.ts";
import { DocSet } from "../../index/doc-set.ts";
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
  /** Whether to note every match in `matches`. */
  keepAll?: boolean;
  /** How many matches to count before pruning starts. */
  countUpTo?: number;
}

/** Keeps the best matches, and counts them all until it may stop. */
export class TopKCollector {
  /** A document that scores less than this cannot be among the best. */
  minCompetitiveScore = 0;
  total = 0;
  /** By segment. */
  readonly matches: DocSet[] = [];
  readonly #options: Required<CollectorOptions>;
  readonly #worstFirst = new Heap<Candidate>((a, b) => precedes(b, a));

  constructor({ size, byDate = false, keepAll = false, countUpTo = EXACT_TOTAL }: CollectorOptions) {
    this.#options = { size, byDate, keepAll, countUpTo: byDate || keepAll ? Number.POSITIVE_INFINITY : countUpTo };
  }

  /** A document that scores less than this need not be counted either. */
  get threshold(): number {
    return this.total > this.#options.countUpTo ? this.minCompetitiveScore : 0;
  }

  get totalIsExact(): boolean {
    return this.threshold === 0;
  }

  /** Where to note a segment's matches, if all are wanted. */
  matchesIn(view: SegmentView): DocSet | undefined {
    if (this.#options.keepAll) this.matches[view.ordinal] ??= new DocSet(view.docCount);
    return this.matches[view.ordinal];
  }

  /** Counts, notes and offers one match. */
  collect(view: SegmentView, doc: number, score: number): void {
    this.total++;
    this.matchesIn(view)?.add(doc);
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
