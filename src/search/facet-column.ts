import { addTo } from "../base/collections.ts";
import { IntList } from "../base/int-list.ts";
import type { DocSet } from "../index/doc-set.ts";

/**
 * What each document of a segment counts for in one facet. Documents are in the order of their URLs, so neighbours mostly
 * agree. They are kept as runs, and the matches in a run are counted 32 at a time.
 */
export class FacetColumn {
  /** For each run, the document after it and its index into `#values`. */
  readonly #runs: Int32Array;
  readonly #values: readonly (readonly string[])[];

  private constructor(runs: Int32Array, values: readonly (readonly string[])[]) {
    this.#runs = runs;
    this.#values = values;
  }

  static uniform(docCount: number, values: readonly string[]): FacetColumn {
    return new FacetColumn(Int32Array.of(docCount, 0), [values]);
  }

  /** `ordinals` has an index into `values` for each document. */
  static of(ordinals: Int32Array, values: readonly (readonly string[])[]): FacetColumn {
    const runs = new IntList();
    for (let end = 1; end <= ordinals.length; end++) {
      if (end < ordinals.length && ordinals[end] === ordinals[end - 1]) continue;
      runs.push(end);
      runs.push(ordinals[end - 1]);
    }
    return new FacetColumn(runs.values.slice(0, runs.length), values);
  }

  /** Adds to `counts` how many of `docs` have each value. */
  count(docs: DocSet, counts: Map<string, number>): void {
    const runs = this.#runs;
    const byOrdinal = new Int32Array(this.#values.length);
    for (let at = 0, start = 0; at < runs.length; start = runs[at], at += 2)
      byOrdinal[runs[at + 1]] += docs.count(start, runs[at]);
    for (const [ordinal, values] of this.#values.entries())
      if (byOrdinal[ordinal] > 0) for (const value of values) addTo(counts, value, byOrdinal[ordinal]);
  }
}
