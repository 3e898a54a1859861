import { addTo, compareText, entryOf, sumOf } from "../base/collections.ts";
import { docFrequencyAt, type TermEntry } from "../index/term-reader.ts";
import { FIRST_WORD } from "../index/terms.ts";
import type { Vocabulary } from "./searcher.ts";
import type { SegmentView, Snapshot } from "./snapshot.ts";
import type { Statistics } from "./statistics.ts";
import { forEachNearKey } from "./words/near-words.ts";

/** Looks terms up in all segments, once for each search. */
export class Lexicon implements Vocabulary {
  readonly snapshot: Snapshot;
  readonly statistics: Statistics;
  readonly #content = new Map<string, (TermEntry | undefined)[]>();
  readonly #completions = new Map<string, [string, number][]>();
  readonly #anchors = new Map<string, (TermEntry | undefined)[]>();

  constructor(snapshot: Snapshot) {
    this.snapshot = snapshot;
    this.statistics = snapshot.statistics;
  }

  /** The term's entry in each segment. */
  entries(term: string): (TermEntry | undefined)[] {
    return entryOf(this.#content, term, () =>
      this.snapshot.views.map(({ segment }) => segment.content.dictionary.get(term)),
    );
  }

  anchorEntries(term: string): (TermEntry | undefined)[] {
    return entryOf(this.#anchors, term, () =>
      this.snapshot.views.map(({ segment }) => segment.reputation?.dictionary.get(term)),
    );
  }

  entriesIn({ ordinal }: SegmentView, terms: readonly string[]): TermEntry[] {
    return terms.map((term) => this.entries(term)[ordinal]).filter((entry) => entry !== undefined);
  }

  docFrequency(term: string): number {
    return sumOf(this.entries(term), (entry) => entry?.docFrequency ?? 0);
  }

  formsOf(stem: string): string[] {
    return this.entries(stem).flatMap((entry) => entry?.forms ?? []);
  }

  completionsOf(prefix: string): [word: string, docFrequency: number][] {
    return entryOf(this.#completions, prefix, () => {
      const frequencies = new Map<string, number>();
      for (const { segment } of this.snapshot.views) {
        for (const { term, docFrequency } of segment.content.dictionary.startingWith(prefix))
          addTo(frequencies, term, docFrequency);
      }
      return [...frequencies].sort((a, b) => b[1] - a[1] || compareText(a[0], b[0]));
    });
  }

  nearWords(typed: string, edits: number, prefix: string): Map<string, number> {
    const frequencies = new Map<string, number>();
    for (const { segment } of this.snapshot.views) {
      const keys = segment.content.dictionary.table.cursor();
      forEachNearKey(keys, typed, edits, { from: prefix || FIRST_WORD, prefix }, () =>
        addTo(frequencies, keys.key, docFrequencyAt(keys)),
      );
    }
    return frequencies;
  }

  isOnAnyPage(form: string): boolean {
    const isLive = (entry: TermEntry | undefined, i: number): boolean =>
      entry !== undefined && this.snapshot.views[i].isLive(entry);
    return this.entries(form).some(isLive) || this.anchorEntries(form).some(isLive);
  }
}
