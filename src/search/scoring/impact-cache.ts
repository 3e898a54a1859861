// Common words score nearly alike in every block, so block bounds let a search skip few of their postings. For the words
// that are often asked for, this keeps each document's score as one byte: its impact (Anh and Moffat, 2002). Their sums
// tell which few documents can be among the best, and only those are then scored exactly.
import instantiate from "#kernels/impacts";
import { sumOf } from "../../base/collections.ts";
import { GenerationalCache } from "../../base/generational-cache.ts";
import type { Address } from "../../base/kernel.ts";
import type { IndexSnapshot, SegmentView } from "../snapshot.ts";
import { TopKCollector } from "./collector.ts";
import { IMPACT_RUN, MAX_SUMMED_WORDS, RUN_GROUPS, RUN_MAXIMA_BYTES } from "./impact-layout.ts";
import { KernelMemory } from "./kernel-memory.ts";
import type { WindowRange } from "./max-score.ts";
import { COMMON_SHARE, type KeyedScorer, type Shortlister } from "./retrieve.ts";
import { ScoreWindow } from "./score-window.ts";
import type { Scorer } from "./scorers.ts";
import { MAX_WINDOW } from "./window-layout.ts";

interface ImpactsExports {
  readonly memory: { readonly buffer: ArrayBuffer; grow(pages: number): number };
  readonly FREE: { readonly value: number };
  startSums(maxima: Address, runCount: number): void;
  addWord(impacts: Address, factor: number): void;
  sumRuns(count: number): number;
  listReaching(least: number, list: Address, most: number): number;
}

interface Impacts {
  /** Of a byte for each document: its score with its prior, in steps, rounded up. */
  address: Address;
  step: number;
}

/** No more are kept once they take this much. None is evicted, as they take longer to work out than a search does. */
const FULL_BYTES = 32 * 2 ** 20;
/** By Zipf's law, about this number divided by a share is how many words are in that share of the documents. */
const ZIPF_WORDS = 24;
const REMEMBERED_WORDS = 10_000;
/** To score a listed document costs about as much as to add the impacts of so many. */
const DOCS_PER_LISTED = 32;
/** The groups' maxima give a good cut-off only if there are so many times more groups than documents wanted. */
const GROUPS_PER_WANTED = 4;
/** The words whose impacts are not kept may have this share of a query's postings. */
const MOST_UNKEPT_SHARE = 1 / 16;
const MAX_IMPACT = 255;
/** It leaves room for rounding in an int16. */
const MAX_SUM = 32_000;
/** What a sum gains if every word gains one step. */
const STEP_OF_EACH_WORD = MAX_SUM / MAX_IMPACT;

/** For the segments of one snapshot at a time. Its memory never shrinks. */
export class ImpactCache implements Shortlister {
  readonly #kept = new Map<string, Impacts>();
  readonly #seen = new GenerationalCache<string, true>(REMEMBERED_WORDS);
  #snapshot: WeakRef<IndexSnapshot> | undefined;
  #kernel: { exports: ImpactsExports; memory: KernelMemory } | undefined;
  /** The kept impacts lie below this address, and those of the search in hand above. */
  #keptEnd = 0;
  /** A word is kept if it is in this share of a segment, from its second search on. */
  #leastShare = COMMON_SHARE;

  /** Forgets what it has of any other snapshot. */
  of(snapshot: IndexSnapshot): Shortlister {
    if (this.#snapshot?.deref() === snapshot) return this;
    this.#snapshot = new WeakRef(snapshot);
    this.#kept.clear();
    this.#seen.clear();
    this.#keptEnd = 0;
    // In a large index the room goes to the commonest words, whose searches gain most. Past 1.4 million pages there are none.
    this.#leastShare = Math.max(COMMON_SHARE, (ZIPF_WORDS * snapshot.statistics.docCount) / FULL_BYTES);
    return this;
  }

  shortlist(
    view: SegmentView,
    words: readonly KeyedScorer[],
    wanted: number,
    least: number,
  ): WindowRange[] | undefined {
    const runs = Math.ceil(view.docCount / IMPACT_RUN);
    if (wanted < 1 || runs * RUN_GROUPS < wanted * GROUPS_PER_WANTED || words.length > MAX_SUMMED_WORDS)
      return undefined;
    const kept = words.map((word) => this.#keptImpactsOf(view, word));
    const unkeptCost = sumOf(words.entries(), ([i, { scorer }]) => (kept[i] ? 0 : scorer.cost));
    if (unkeptCost >= MOST_UNKEPT_SHARE * sumOf(words, ({ scorer }) => scorer.cost)) return undefined;

    const { exports, memory } = this.#freedKernel();
    const all = words.map(({ scorer }, i) => kept[i] ?? quantise(view, scorer, memory));
    const unit = (MAX_IMPACT * sumOf(all, ({ step }) => step)) / MAX_SUM;
    exports.startSums(memory.allocate(RUN_MAXIMA_BYTES * runs), runs);
    for (const { address, step } of all) exports.addWord(address, Math.round((256 * step) / unit));

    // Each word's part of a sum may be rounded by a unit either way, and is up to a step more than its score.
    const rounding = words.length + 1;
    const sureOfWanted = exports.sumRuns(wanted) - rounding - STEP_OF_EACH_WORD;
    const cutOff = Math.min(MAX_SUM, Math.floor(Math.max(sureOfWanted, least / unit)) - rounding);
    const most = Math.floor(view.docCount / DOCS_PER_LISTED);
    const list = memory.allocate(8 * most) >> 2;
    const count = cutOff > 0 ? exports.listReaching(cutOff, list << 2, most) : -1;
    if (count < 0) return undefined;
    const windows: WindowRange[] = [];
    for (let at = list, { ints } = memory; at < list + 2 * count; at += 2)
      windows.push({ from: ints[at], to: ints[at], ceiling: (ints[at + 1] + rounding) * unit });
    return windows;
  }

  #keptImpactsOf(view: SegmentView, { key: word, scorer }: KeyedScorer): Impacts | undefined {
    if (scorer.cost < this.#leastShare * view.docCount) return undefined;
    const key = `${view.ordinal} ${word}`;
    let impacts = this.#kept.get(key);
    if (impacts || this.#keptEnd > FULL_BYTES) return impacts;
    if (this.#seen.get(key)) {
      const { memory } = this.#freedKernel();
      impacts = quantise(view, scorer, memory);
      this.#kept.set(key, impacts);
      this.#keptEnd = memory.top;
    }
    this.#seen.set(key, true);
    return impacts;
  }

  /** The kernel, with nothing in its memory but the kept impacts. */
  #freedKernel(): { exports: ImpactsExports; memory: KernelMemory } {
    if (!this.#kernel) {
      const exports = instantiate({}) as ImpactsExports;
      this.#kernel = { exports, memory: new KernelMemory(exports.memory, 0) };
    }
    this.#kernel.memory.top = Math.max(this.#keptEnd, this.#kernel.exports.FREE.value);
    return this.#kernel;
  }
}

/** Scores every document of the segment, which the window kernel must have entered. */
function quantise(view: SegmentView, scorer: Scorer, memory: KernelMemory): Impacts {
  const { docCount } = view;
  const size = IMPACT_RUN * Math.ceil(docCount / IMPACT_RUN);
  const address = memory.allocate(size);
  const impacts = memory.bytes.subarray(address, address + size).fill(0);
  const window = new ScoreWindow(view, new TopKCollector({ size: 0 }));
  window.open(0, docCount - 1);
  // Without the margin, a score that is rounded above its bound would not fit in a byte.
  const step = (scorer.bound(0, docCount - 1) * window.greatestPrior) / (MAX_IMPACT - 0.5);
  window.isItem = true;
  for (let from = 0; from < docCount; from += MAX_WINDOW) {
    window.open(from, Math.min(docCount, from + MAX_WINDOW) - 1);
    if (scorer.bound(window.from, window.to) === 0) continue;
    scorer.lead?.(window);
    window.quantise(impacts, step);
  }
  return { address, step };
}
