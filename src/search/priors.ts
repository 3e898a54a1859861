import type { Segment } from "../index/segment.ts";
import { priorOf } from "./scoring/bm25f.ts";

const RUN_BITS = 7;

/** For each document of a segment, what its score is multiplied by, whatever the query. */
export class Priors {
  readonly values: Float32Array;
  readonly popularity: Uint8Array;
  /** The greatest of each run of documents. */
  readonly #ceilings: Float32Array;

  constructor({ content, reputation }: Segment) {
    const { qualities } = content.columns;
    const popularity = reputation?.popularity ?? new Uint8Array(qualities.length);
    const values = new Float32Array(qualities.length);
    const ceilings = new Float32Array((values.length >> RUN_BITS) + 1);
    for (let doc = 0; doc < values.length; doc++) {
      values[doc] = priorOf(qualities[doc], popularity[doc]);
      if (values[doc] > ceilings[doc >> RUN_BITS]) ceilings[doc >> RUN_BITS] = values[doc];
    }
    this.values = values;
    this.popularity = popularity;
    this.#ceilings = ceilings;
  }

  /** No document in `[from, to]` has a greater one. It is never 0. */
  greatestIn(from: number, to: number): number {
    let greatest = Number.MIN_VALUE;
    for (let run = from >> RUN_BITS; run <= to >> RUN_BITS; run++)
      if (this.#ceilings[run] > greatest) greatest = this.#ceilings[run];
    return greatest;
  }
}
