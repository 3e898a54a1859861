import { addTo, RecentMap, sumOf } from "../base/collections.ts";
import { FIELD_COUNT } from "../index/fields.ts";
import { END } from "../index/postings-format.ts";
import type { Segment } from "../index/segment.ts";
import type { TermEntry } from "../index/term-reader.ts";
import { keywordTerm, stemTerm } from "../index/terms.ts";
import { BY_COUNT, greatestRatio, Weigher, type Weighting, weightingOf } from "../index/weigher.ts";
import { stemLanguage, stemsOf } from "../text/stem.ts";
import { Priors } from "./priors.ts";
import { inverseFrequency } from "./scoring/bm25f.ts";
import { TUNING } from "./tuning.ts";

/** Added to the count of a language's pages, so that no word is common for being on the only page in Welsh. */
const LANGUAGE_SMOOTHING = 50;
const REMEMBERED_TOKENS = 5000;
/** A longer token may be a slice, which would keep its whole query in memory. */
const MAX_REMEMBERED_LENGTH = 12;

/** One segment, as the searches of one snapshot see it. */
export class SegmentView {
  readonly segment: Segment;
  /** Its place among the snapshot's segments. */
  readonly ordinal: number;
  readonly docCount: number;
  readonly #weighting: Weighting;
  #weigher: Weigher | undefined;
  #anchorWeigher: Weigher | undefined;
  #priors: Priors | undefined;

  constructor(segment: Segment, ordinal: number, weighting: Weighting) {
    this.segment = segment;
    this.ordinal = ordinal;
    this.docCount = segment.content.header.docCount;
    this.#weighting = weighting;
  }

  get weigher(): Weigher {
    const { header, columns } = this.segment.content;
    this.#weigher ??= new Weigher(
      columns.lengths,
      this.#weighting,
      greatestRatio(this.#weighting, header.weighting, header.fieldMaxima),
    );
    return this.#weigher;
  }

  get anchorWeigher(): Weigher {
    this.#anchorWeigher ??= new Weigher(
      this.segment.content.columns.lengths,
      { ...BY_COUNT, fieldWeights: BY_COUNT.fieldWeights.map(() => TUNING.anchorWeight) },
      TUNING.anchorWeight,
    );
    return this.#anchorWeigher;
  }

  get priors(): Priors {
    this.#priors ??= new Priors(this.segment);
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
  readonly #stemTerms = new RecentMap<string, readonly string[]>(REMEMBERED_TOKENS);
  #docCountsByLanguage: Map<string, number> | undefined;

  constructor(segments: readonly Segment[]) {
    const headers = segments.map(({ content }) => content.header);
    this.docCount = sumOf(headers, ({ docCount }) => docCount);
    this.languages = [...new Set(headers.flatMap(({ languages }) => languages))].sort();
    const totals = Array.from({ length: FIELD_COUNT }, (_, field) =>
      sumOf(headers, ({ fieldTotals }) => fieldTotals[field]),
    );
    const weighting = weightingOf(TUNING, totals, this.docCount);
    this.views = segments.map((segment, ordinal) => new SegmentView(segment, ordinal, weighting));
  }

  /** The token's stems in each language of the index. `form` is the token folded. */
  stemTermsOf(token: string, form: string): readonly string[] {
    const terms =
      this.#stemTerms.get(token) ??
      this.languages.flatMap((language) => stemsOf(token, form, language).map((stem) => stemTerm(language, stem)));
    if (token.length <= MAX_REMEMBERED_LENGTH) this.#stemTerms.set(token, terms);
    return terms;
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
