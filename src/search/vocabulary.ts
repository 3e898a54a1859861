import { shortestFirst } from "../analysis/compounds.ts";
import { addTo, compareText, entryOf, sumOf } from "../base/collections.ts";
import { fillRow, firstRows } from "../base/edit-distance.ts";
import type { SegmentCoreReader } from "../index/segment.ts";
import type { SortedTableCursor } from "../index/table/reader.ts";
import { keywordTerm } from "../index/terms/format.ts";
import { docFrequencyAt, type TermEntry } from "../index/terms/reader.ts";
import { FIRST_WORD } from "../index/terms/row-format.ts";
import type { WordList } from "./page-facts.ts";
import type { Vocabulary } from "./searcher.ts";
import type { IndexSnapshot, SegmentView } from "./snapshot.ts";
import type { CollectionStatistics } from "./statistics.ts";

/** Each segment's possible compounds, a line for each, as a search for part of a word must scan them all. */
const compoundLists = new WeakMap<SegmentCoreReader, string>();

function compoundsIn(content: SegmentCoreReader): string {
  const start = keywordTerm("compound", "");
  const lines =
    compoundLists.get(content) ??
    Array.from(content.dictionary.startingWith(start), ({ term }) => `${term.slice(start.length)}\n`).join("");
  compoundLists.set(content, lines);
  return lines;
}

function commonestFirst(a: [string, number], b: [string, number]): number {
  return b[1] - a[1] || compareText(a[0], b[0]);
}

/** Looks terms up in all segments, once for each search. */
export class SegmentVocabulary implements Vocabulary {
  readonly snapshot: IndexSnapshot;
  readonly statistics: CollectionStatistics;
  readonly #content = new Map<string, (TermEntry | undefined)[]>();
  readonly #completions = new Map<string, [string, number][]>();
  readonly #anchors = new Map<string, (TermEntry | undefined)[]>();

  constructor(snapshot: IndexSnapshot) {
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
      this.snapshot.views.map(({ segment }) => segment.linkLayer?.dictionary.get(term)),
    );
  }

  entriesIn({ ordinal }: SegmentView, terms: readonly string[]): TermEntry[] {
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
      const rows = segment.content.dictionary.table.cursor();
      for (let more = rows.seek(prefix); more && rows.startsWith(prefix); more = rows.next())
        if (docFrequencyAt(rows) >= share) words.add(rows.key);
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

/** Stepping over this many keys costs about as much as one seek. */
const STEPS_BEFORE_SEEK = 6;

/**
 * Calls `visit` on each key that starts with `prefix` and is within `maxEdits` of `typed`. The sorted keys are walked as
 * a trie: neighbours share the rows of the edit table, and a start that is already too far is skipped with all below it.
 */
function forEachNearKey(
  keys: SortedTableCursor,
  typed: string,
  maxEdits: number,
  range: { from: string; prefix: string },
  visit: () => void,
): void {
  const rows = firstRows(typed);
  let filledFor = "";
  for (let more = keys.seek(range.from); more && keys.key.startsWith(range.prefix); ) {
    const { key } = keys;
    let depth = 0;
    while (depth < filledFor.length && key[depth] === filledFor[depth]) depth++;
    while (depth < key.length && fillRow(rows, depth, typed, key) <= maxEdits) depth++;
    filledFor = key.slice(0, depth);
    if (depth === key.length && rows[depth][typed.length] <= maxEdits) visit();
    more = depth === key.length ? keys.next() : skipPast(keys, key.slice(0, depth + 1));
  }
}

function skipPast(keys: SortedTableCursor, start: string): boolean {
  for (let step = 0; step < STEPS_BEFORE_SEEK; step++) {
    if (!keys.next()) return false;
    if (!keys.key.startsWith(start)) return true;
  }
  return keys.seek(`${start}\uffff`);
}
