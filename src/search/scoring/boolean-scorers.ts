import { sumOf } from "../../base/collections.ts";
import { END } from "../../index/postings-format.ts";
import type { Scorer } from "./scorer.ts";

export class AllScorer implements Scorer {
  readonly cost: number;
  readonly #scorers: readonly Scorer[];
  readonly #rarestFirst: readonly Scorer[];
  #found = -1;

  constructor(scorers: readonly Scorer[]) {
    this.#scorers = scorers;
    this.#rarestFirst = scorers.toSorted((a, b) => a.cost - b.cost);
    this.cost = this.#rarestFirst[0].cost;
  }

  seek(target: number): number {
    if (target <= this.#found) return this.#found;
    const lead = this.#rarestFirst[0];
    let doc = lead.seek(target);
    while (doc !== END && !this.matches(doc)) doc = lead.seek(doc + 1);
    this.#found = doc;
    return doc;
  }

  matches(doc: number): boolean {
    return doc <= this.#found ? doc === this.#found : this.#rarestFirst.every((scorer) => scorer.matches(doc));
  }

  score(doc: number): number {
    return sumOf(this.#scorers, (scorer) => scorer.score(doc));
  }

  bound(from: number, to: number): number {
    return sumOf(this.#scorers, (scorer) => scorer.bound(from, to));
  }
}

export class AnyScorer implements Scorer {
  readonly cost: number;
  readonly #scorers: readonly Scorer[];
  readonly #combine: (a: number, b: number) => number;

  /** With `bestOnly` the best match counts, and otherwise all add up. */
  constructor(scorers: readonly Scorer[], bestOnly: boolean) {
    this.#scorers = scorers;
    this.#combine = bestOnly ? Math.max : (a, b) => a + b;
    this.cost = sumOf(scorers, ({ cost }) => cost);
  }

  seek(target: number): number {
    let least = END;
    for (const scorer of this.#scorers) least = Math.min(least, scorer.seek(target));
    return least;
  }

  matches(doc: number): boolean {
    return this.#scorers.some((scorer) => scorer.matches(doc));
  }

  score(doc: number): number {
    let score = 0;
    for (const scorer of this.#scorers) if (scorer.matches(doc)) score = this.#combine(score, scorer.score(doc));
    return score;
  }

  bound(from: number, to: number): number {
    let bound = 0;
    for (const scorer of this.#scorers) bound = this.#combine(bound, scorer.bound(from, to));
    return bound;
  }
}
