import { shortestFirst } from "../analysis/compounds.ts";
import { addTo, compareText, entryOf, sumOf } from "../base/collections.ts";
import type { SegmentContent } from "../index/segment.ts";
import type { Term } from "../index/terms/dictionary.ts";
import { keywordTerm } from "../index/terms/format.ts";
import type { WordList } from "./page-facts.ts";
import type { Vocabulary } from "./searcher.ts";
import type { IndexSnapshot, SegmentView } from "./snapshot.ts";
import type { CollectionStatistics } from "./statistics.ts";

/** Each segment's possible compounds, a line for each, as a search for part of a word must scan them all. */
const compoundLists = new WeakMap<SegmentContent, string>();

function compoundsIn(content: SegmentContent): string {
  const start = keywordTerm("compound", "");
  const lines =
    compoundLists.get(content) ??
    Array.from(content.dictionary.startingWith(start), ({ term }) => `${term.slice(start.length)}\n`).join("");
  compoundLists.set(content, lines);
  return lines;
}

export function commonestFirst(a: [string, number], b: [string, number]): number {
  return b[1] - a[1] || compareText(a[0], b[0]);
}

/** Looks terms up in all segments, once for each search. */
export class SegmentVocabulary implements Vocabulary {
  readonly snapshot: IndexSnapshot;
  readonly statistics: CollectionStatistics;
  readonly #content = new Map<string, (Term | undefined)[]>();
  readonly #completions = new Map<string, [string, number][]>();
  readonly #anchors = new Map<string, (Term | undefined)[]>();

  constructor(snapshot: IndexSnapshot) {
    this.snapshot = snapshot;
    this.statistics = snapshot.statistics;
  }

  /** The term's entry in each segment. */
  entries(term: string): (Term | undefined)[] {
    return entryOf(this.#content, term, () =>
      this.snapshot.views.map(({ segment }) => segment.content.dictionary.get(term)),
    );
  }

  anchorEntries(term: string): (Term | undefined)[] {
    return entryOf(this.#anchors, term, () =>
      this.snapshot.views.map(({ segment }) => segment.linkLayer?.dictionary.get(term)),
    );
  }

  entriesIn({ ordinal }: SegmentView, terms: readonly string[]): Term[] {
    return terms.map((term) => this.entries(term)[ordinal]).filter((entry) => entry !== undefined);
  }

  docFrequency(term: string): number {
    return sumOf(this.entries(term), (entry) => entry?.docFrequency ?? 0);
  }

  formsOf(stem: string): string[] {
    const forms: string[] = [];
    for (const entry of this.entries(stem)) if (entry) for (const form of entry.forms) forms.push(form);
    return forms;
  }

  completionsOf(prefix: string): [word: string, docFrequency: number][] {
    return entryOf(this.#completions, prefix, () => {
      const frequencies = new Map<string, number>();
      for (const { segment } of this.snapshot.views) {
        for (const { term, docFrequency } of segment.content.dictionary.startingWith(prefix))
          addTo(frequencies, term, docFrequency);
      }
      return [...frequencies].sort(commonestFirst);
    });
  }

  commonestCompletionOf(prefix: string, least: number): [word: string, docFrequency: number] | undefined {
    if (least <= 1) return this.completionsOf(prefix)[0];
    const { views, statistics } = this.snapshot;
    const words = new Set<string>();
    for (const { segment, docCount } of views) {
      // A word that is so common in the whole index is as common, for its size, in at least one segment.
      const share = Math.max(1, Math.floor((least * docCount) / statistics.docCount));
      if (share > docCount) continue;
      for (const word of segment.content.dictionary.commonWords(prefix, share)) words.add(word);
    }
    const counted = Array.from(words, (word): [string, number] => [word, this.docFrequency(word)]);
    return counted.sort(commonestFirst)[0];
  }

  listedWords(list: WordList, prefix: string): Map<string, number> {
    const { length } = keywordTerm(list, "");
    return new Map(this.completionsOf(keywordTerm(list, prefix)).map(([term, count]) => [term.slice(length), count]));
  }

  compoundsWith(part: string): string[] {
    const words = new Set<string>();
    for (const { segment } of this.snapshot.views) {
      const lines = compoundsIn(segment.content);
      for (let at = lines.indexOf(part); at >= 0; at = lines.indexOf(part, at + 1))
        words.add(lines.slice(lines.lastIndexOf("\n", at) + 1, lines.indexOf("\n", at)));
    }
    return [...words].sort(shortestFirst);
  }

  nearWords(typed: string, edits: number, prefix: string): string[] {
    const { views } = this.snapshot;
    return [...new Set(views.flatMap(({ segment }) => segment.content.dictionary.nearWords(typed, edits, prefix)))];
  }

  isOnAnyPage(form: string): boolean {
    const isLive = (entry: Term | undefined, i: number): boolean =>
      entry !== undefined && this.snapshot.views[i].isLive(entry);
    return this.entries(form).some(isLive) || this.anchorEntries(form).some(isLive);
  }
}
