// Where a query's words are in one page. ranking/kernel-layout.ts has the layout.
import { IntList } from "../base/int-list.ts";
import { RUN_HEAD, RUN_IS_EXACT, RUN_LENGTH, RUN_WORD } from "./ranking/kernel-layout.ts";

/** Writes the runs of one page after another into one list, as an array for each would cost more than reading them. */
export class PositionRunsWriter {
  /** A run's positions are added to this, between `startRun` and `endRun`. */
  readonly list = new IntList();
  #page = 0;
  #run = 0;

  startRun(word: number, isExact: boolean): void {
    const values = this.list.reserve(RUN_HEAD);
    this.#run = this.list.length;
    values[this.#run + RUN_WORD] = word;
    values[this.#run + RUN_IS_EXACT] = Number(isExact);
    this.list.length += RUN_HEAD;
  }

  endRun(): void {
    this.list.values[this.#run + RUN_LENGTH] = this.list.length - this.#run - RUN_HEAD;
  }

  endPage(): Int32Array {
    const runs = this.list.values.subarray(this.#page, this.list.length);
    this.#page = this.list.length;
    return runs;
  }
}

/** The occurrences from position `start` up to `end`, in order, each with the index of its word. */
export function occurrencesIn(runs: Int32Array, start: number, end: number): { at: number[]; words: number[] } {
  let wordCount = 0;
  for (let run = 0; run < runs.length; run += RUN_HEAD + runs[run + RUN_LENGTH])
    wordCount = Math.max(wordCount, runs[run + RUN_WORD] + 1);
  const keys: number[] = [];
  for (let run = 0, next = 0; run < runs.length; run = next) {
    next = run + RUN_HEAD + runs[run + RUN_LENGTH];
    for (let i = run + RUN_HEAD; i < next && runs[i] < end; i++)
      if (runs[i] >= start) keys.push(runs[i] * wordCount + runs[run + RUN_WORD]);
  }
  const distinct = keys.sort((a, b) => a - b).filter((key, i) => key !== keys[i - 1]);
  return { at: distinct.map((key) => Math.floor(key / wordCount)), words: distinct.map((key) => key % wordCount) };
}
