import { DocSet } from "../../index/doc-set.ts";
import { markOf, TITLE } from "../../index/fields.ts";
import { PostingsCursor } from "../../index/postings-cursor.ts";
import { END } from "../../index/postings-format.ts";
import type { TermEntry } from "../../index/term-reader.ts";
import type { SegmentView } from "../snapshot.ts";
import { earned, type Stake } from "./bm25f.ts";
import type { Scorer } from "./scorer.ts";

/** Calls `visit` with a cursor on each posting of each term. */
export function forEachPosting(
  entries: Iterable<TermEntry>,
  visit: (cursor: PostingsCursor, entry: TermEntry) => void,
): void {
  const cursor = new PostingsCursor();
  for (const entry of entries) {
    for (cursor.open(entry.list()); cursor.next() !== END; ) visit(cursor, entry);
  }
}

/** The union of any number of terms, read once and in full, so that a short prefix costs no more than its postings. */
export class SetScorer implements Scorer {
  readonly cost: number;
  readonly #stake: Stake;
  readonly #docs: DocSet;
  readonly #frequencies: Float32Array;
  readonly #bound: number;

  constructor(stake: Stake, view: SegmentView, entries: Iterable<TermEntry>, titleOnly: boolean) {
    const docs = new DocSet(view.docCount);
    const frequencies = new Float32Array(view.docCount);
    const { weigher } = view;
    let greatest = 0;
    forEachPosting(entries, ({ doc, count, marks }) => {
      if (titleOnly && markOf(marks, TITLE) === 0) return;
      docs.add(doc);
      frequencies[doc] += weigher.weigh(doc, count, marks);
      greatest = Math.max(greatest, frequencies[doc]);
    });
    this.#stake = stake;
    this.#docs = docs;
    this.#frequencies = frequencies;
    this.#bound = earned(stake, greatest);
    this.cost = docs.count();
  }

  seek(target: number): number {
    return this.#docs.firstFrom(target);
  }

  matches(doc: number): boolean {
    return this.#docs.has(doc);
  }

  score(doc: number): number {
    return earned(this.#stake, this.#frequencies[doc]);
  }

  bound(): number {
    return this.#bound;
  }
}
