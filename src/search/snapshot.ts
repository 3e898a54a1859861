import { addTo, sumOf } from "../base/collections.ts";
import { FIELD_COUNT } from "../index/fields.ts";
import { END } from "../index/postings-format.ts";
import type { Segment } from "../index/segment.ts";
import type { TermEntry } from "../index/term-reader.ts";
import { keywordTerm } from "../index/terms.ts";
import { stemLanguage } from "../text/stem.ts";
import { FieldWeigher, inverseFrequency, priorOf } from "./scoring/bm25f.ts";

/** Added to the count of a language's pages, so that no word is common for being on the only page in Welsh. */
const LANGUAGE_SMOOTHING = 50;

/** One segment, as the searches of one snapshot see it. */
export class SegmentView {
  readonly segment: Segment;
  /** Its place among the snapshot's segments. */
  readonly ordinal: number;
  readonly docCount: number;
  readonly #averageLengths: readonly number[];
  #weigher: FieldWeigher | undefined;
  #priors: { values: Float64Array; greatest: number } | undefined;

  constructor(segment: Segment, ordinal: number, averageLengths: readonly number[]) {
    this.segment = segment;
    this.ordinal = ordinal;
    this.docCount = segment.content.header.docCount;
    this.#averageLengths = averageLengths;
  }

  get weigher(): FieldWeigher {
    this.#weigher ??= new FieldWeigher(this.segment.content.columns.lengths, this.#averageLengths);
    return this.#weigher;
  }

  /** For each document, what its score is multiplied by, whatever the query. */
  get priors(): { values: Float64Array; greatest: number } {
    if (!this.#priors) {
      const { qualities } = this.segment.content.columns;
      const popularity = this.segment.reputation?.popularity;
      const values = new Float64Array(this.docCount);
      let greatest = 0;
      for (let doc = 0; doc < values.length; doc++) {
        values[doc] = priorOf(qualities[doc], popularity?.[doc] ?? 0);
        greatest = Math.max(greatest, values[doc]);
      }
      this.#priors = { values, greatest };
    }
    return this.#priors;
  }

  urlOf(doc: number): string {
    return this.segment.content.documents.cursor().moveTo(doc).key;
  }

  /** Whether a term of this segment is in a document that has not been deleted. */
  isLive(entry: TermEntry): boolean {
    const cursor = entry.cursor();
    while (cursor.next() !== END) if (!this.segment.deleted.has(cursor.doc)) return true;
    return false;
  }
}

/** One state of the index. As in Lucene, deleted documents count in its statistics until they are merged away. */
export class Snapshot {
  readonly views: readonly SegmentView[];
  readonly docCount: number;
  readonly languages: readonly string[];
  #docCountsByLanguage: Map<string, number> | undefined;

  constructor(segments: readonly Segment[]) {
    const headers = segments.map(({ content }) => content.header);
    this.docCount = sumOf(headers, ({ docCount }) => docCount);
    this.languages = [...new Set(headers.flatMap(({ languages }) => languages))].sort();
    const averages = Array.from({ length: FIELD_COUNT }, (_, field) => {
      return Math.max(1, sumOf(headers, ({ fieldTotals }) => fieldTotals[field]) / Math.max(1, this.docCount));
    });
    this.views = segments.map((segment, ordinal) => new SegmentView(segment, ordinal, averages));
  }

  idf(docFrequency: number): number {
    return inverseFrequency(Math.min(docFrequency, this.docCount), this.docCount);
  }

  /**
   * A word's rarity among the pages of its own language. Against all pages of an index in many languages, "und" would
   * look as telling as a name.
   */
  idfIn(language: string, docFrequency: number): number {
    if (this.languages.length === 1) return this.idf(docFrequency);
    this.#docCountsByLanguage ??= this.#countLanguages();
    const docCount = Math.min(this.docCount, (this.#docCountsByLanguage.get(language) ?? 0) + LANGUAGE_SMOOTHING);
    return inverseFrequency(Math.min(docFrequency, docCount), docCount);
  }

  /** The live document at `url`, if there is one. */
  find(url: string): { view: SegmentView; doc: number } | undefined {
    for (const view of this.views) {
      const row = view.segment.content.documents.cursor();
      if (row.find(url) && !view.segment.deleted.has(row.row)) return { view, doc: row.row };
    }
    return undefined;
  }

  #countLanguages(): Map<string, number> {
    const prefix = keywordTerm("language", "");
    const counts = new Map<string, number>();
    for (const { segment } of this.views) {
      for (const { term, docFrequency } of segment.content.dictionary.startingWith(prefix))
        addTo(counts, stemLanguage(term.slice(prefix.length)), docFrequency);
    }
    return counts;
  }
}
