import { END } from "../../index/postings-format.ts";
import type { Tally } from "./tally.ts";

/** Finds and scores one clause's documents in one segment. The documents that it is asked about must never fall. */
export interface Scorer {
  /** About how many documents it would visit if it led the search. */
  readonly cost: number;
  /** The first match at or after `target`, or `END`. */
  seek(target: number): number;
  /** As `seek(doc) === doc`, but it never looks further. */
  matches(doc: number): boolean;
  /** `doc` must be the match that was last found. */
  score(doc: number): number;
  /** No match in `[from, to]` scores more. It is asked about each window before the two below. */
  bound(from: number, to: number): number;
  /** A quicker way than `seek` and `score` to add its matches in the tally's window. It may leave out the hopeless. */
  lead?(tally: Tally): void;
  /** A quicker way than `matches` and `score` to add to the candidates. With both, it can take windows in any order. */
  follow?(tally: Tally, isRequired: boolean): void;
}

export const NOTHING: Scorer = { cost: 0, seek: () => END, matches: () => false, score: () => 0, bound: () => 0 };

/** Matches by asking a question of each document, and scores nothing. */
export class TestScorer implements Scorer {
  readonly cost: number;
  readonly matches: (doc: number) => boolean;
  readonly #docCount: number;
  #found = -1;

  constructor(docCount: number, test: (doc: number) => boolean) {
    this.cost = docCount + 1;
    this.#docCount = docCount;
    // The test may move cursors, so it is not asked again about what `seek` has passed.
    this.matches = (doc) => (doc <= this.#found ? doc === this.#found : test(doc));
  }

  seek(target: number): number {
    if (target <= this.#found) return this.#found;
    let doc = target;
    while (doc < this.#docCount && !this.matches(doc)) doc++;
    this.#found = doc < this.#docCount ? doc : END;
    return this.#found;
  }

  score(): number {
    return 0;
  }

  bound(): number {
    return 0;
  }
}
