// The host of kernels/reranker.ts, which matches a page's labels, scores its sections and measures proximity.
import instantiate from "#kernels/reranker";
import { endOfSigns } from "../../analysis/characters.ts";
import { sumOf } from "../../base/collections.ts";
import { type Address, Kernel, type KernelExports } from "../../base/kernel.ts";
import { nameHashOf, type Outline } from "../../index/outline.ts";
import { END } from "../../index/postings/format.ts";
import type { QueryItem } from "../query/clauses.ts";
import { TUNING } from "../tuning.ts";
import { RESULT_FIELDS } from "./kernel-layout.ts";
import { PageAnalysis } from "./page-analysis.ts";
import { pairsOf } from "./pairs.ts";

interface RerankerExports extends KernelExports {
  startQuery(isOperator: boolean): Address;
  addWord(weight: number, share: number, inexactShare: number): void;
  addNameHash(hash: number): void;
  addPair(weight: number): void;
  addToPair(word: number, isFirst: boolean): void;
  analyse(runs: Address, labels: Address, firstShown: number, lastCheckpoint: number, siteWord: number): void;
}

const kernel: Kernel<RerankerExports> = new Kernel(instantiate, {
  tuningOf: (name: Address, length: number) =>
    kernel
      .textBetween(name, name + 2 * length)
      .split(".")
      .reduce((group: object, key) => Reflect.get(group, key), TUNING),
});

/** The results of so many pages share a buffer. */
const PAGES_PER_BUFFER = 128;

/** Finds where one query's words stand in its pages. It can be used until the next is made. */
export class PageAnalyser {
  readonly hasPairs: boolean;
  readonly #results: Address;
  #found: Float64Array = new Float64Array();
  #kept = new Float64Array();
  #keptLength = 0;

  constructor(items: readonly QueryItem[]) {
    const { startQuery, addWord, addNameHash, addPair, addToPair } = kernel.begin();
    this.#results = startQuery(items.every(({ text }) => endOfSigns(text) === text.length));
    const words = items.flatMap((item) => item.words);
    for (const [i, share] of labelSharesOf(items).entries())
      addWord(words[i].weight, share, words[i].isSigned ? TUNING.unsignedLabel : TUNING.stemmedLabel);
    const names = [...items.map(({ exactForm }) => exactForm ?? ""), ...words.flatMap(({ forms }) => forms)];
    const spelledOut = ["", "_"].map((joiner) => words.map(({ form }) => form).join(joiner));
    for (const name of [...names, ...spelledOut]) addNameHash(nameHashOf(name));
    const pairs = pairsOf(items);
    for (const { firsts, seconds, weight } of pairs) {
      addPair(weight);
      for (const word of firsts) addToPair(word, true);
      for (const word of seconds) addToPair(word, false);
    }
    this.hasPairs = pairs.length > 0;
  }

  /** `siteWord` is the index of the word that names the page's site, or -1. */
  analyse(outline: Outline, runs: Int32Array, siteWord: number): PageAnalysis {
    const [positions, labels] = [kernel.putInts(runs), kernel.putBytes(outline.labels)];
    kernel.exports.analyse(positions, labels, Math.min(outline.firstShown, END), outline.lastCheckpoint, siteWord);
    if (this.#found.length === 0) this.#found = new Float64Array(kernel.ints.buffer, this.#results, RESULT_FIELDS);
    if (this.#keptLength === this.#kept.length)
      [this.#kept, this.#keptLength] = [new Float64Array(PAGES_PER_BUFFER * RESULT_FIELDS), 0];
    this.#kept.set(this.#found, this.#keptLength);
    this.#keptLength += RESULT_FIELDS;
    return new PageAnalysis(this.#kept, this.#keptLength - RESULT_FIELDS);
  }
}

/**
 * How much of the query each of its words is, to a label. In running text rarity is all that counts. In a name every word
 * does: "CREATE TABLE AS" is not "CREATE TABLE".
 */
function labelSharesOf(items: readonly QueryItem[]): number[] {
  const total = sumOf(items, ({ weight }) => weight);
  return items.flatMap(({ words }) => {
    const choices = 1 + words.slice(1).filter(({ follows }) => !follows).length;
    const evenShare = choices / words.length / items.length;
    return words.map(({ weight }) => TUNING.evenness * evenShare + ((1 - TUNING.evenness) * weight) / total);
  });
}
