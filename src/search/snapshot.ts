import { addTo, sumOf } from "../base/collections.ts";
import { FIELD_COUNT } from "../index/field-format.ts";
import { END } from "../index/postings/format.ts";
import { Bm25fFieldWeigher, greatestRatio, type Weighting, weightingOf } from "../index/postings/weights.ts";
import type { SearchableSegment } from "../index/segment.ts";
import type { Term } from "../index/terms/dictionary.ts";
import { keywordTerm } from "../index/terms/format.ts";
import { priorOf } from "./scoring/bm25f.ts";
import type { Scorer } from "./scoring/scorers.ts";
import { CollectionStatistics } from "./statistics.ts";
import { TUNING } from "./tuning.ts";

/** One segment, as the searches of one snapshot see it. */
export class SegmentView {
  readonly segment: SearchableSegment;
  /** Its place among the snapshot's segments. */
  readonly ordinal: number;
  readonly docCount: number;
  readonly weighting: Weighting;
  #weigher: Bm25fFieldWeigher | undefined;
  #deletedCount: number | undefined;
  #priors: DocumentPriors | undefined;

  constructor(segment: SearchableSegment, ordinal: number, weighting: Weighting) {
    this.segment = segment;
    this.ordinal = ordinal;
    this.docCount = segment.content.header.docCount;
    this.weighting = weighting;
  }

  /** The view of all pages, if this one is for a visitor. */
  get whole(): SegmentView {
    return this;
  }

  /** The live documents, if they are so few that a search does best to start from them. */
  get fewLive(): Scorer | undefined {
    return undefined;
  }

  get weigher(): Bm25fFieldWeigher {
    const { header, columns } = this.segment.content;
    this.#weigher ??= new Bm25fFieldWeigher(
      columns.lengths,
      this.weighting,
      greatestRatio(this.weighting, header.weighting, header.fieldMaxima),
    );
    return this.#weigher;
  }

  get deletedCount(): number {
    this.#deletedCount ??= this.segment.deleted.count();
    return this.#deletedCount;
  }

  get priors(): DocumentPriors {
    this.#priors ??= new DocumentPriors(this.segment);
    return this.#priors;
  }

  urlOf(doc: number): string {
    return this.segment.content.documents.cursor().moveTo(doc).key;
  }

  /** Whether a term of this segment is in a document that has not been deleted. */
  isLive(entry: Term): boolean {
    const cursor = entry.cursor();
    while (cursor.next() !== END) if (!this.segment.deleted.has(cursor.doc)) return true;
    return false;
  }
}

/** One state of the index. As in Lucene, deleted documents count in its statistics until they are merged away. */
export class IndexSnapshot {
  readonly views: readonly SegmentView[];
  readonly statistics: CollectionStatistics;

  constructor(views: readonly SegmentView[], statistics: CollectionStatistics) {
    this.views = views;
    this.statistics = statistics;
  }

  static of(segments: readonly SearchableSegment[]): IndexSnapshot {
    const headers = segments.map(({ content }) => content.header);
    const docCount = sumOf(headers, (header) => header.docCount);
    const languages = [...new Set(headers.flatMap((header) => header.languages))].sort();
    const totals = Array.from({ length: FIELD_COUNT }, (_, field) =>
      sumOf(headers, ({ fieldTotals }) => fieldTotals[field]),
    );
    const weighting = weightingOf(TUNING, totals, docCount);
    const views = segments.map((segment, ordinal) => new SegmentView(segment, ordinal, weighting));
    return new IndexSnapshot(views, new CollectionStatistics(docCount, languages, () => countLanguages(segments)));
  }

  /** The snapshot of all pages, if this one is for a visitor. */
  get whole(): IndexSnapshot {
    return this;
  }

  /** The live document at `url`, if there is one. */
  find(url: string): { view: SegmentView; doc: number } | undefined {
    for (const view of this.views) {
      const row = view.segment.content.documents.cursor();
      if (row.find(url) && !view.segment.deleted.has(row.row)) return { view, doc: row.row };
    }
    return undefined;
  }

  hasManyHosts(): boolean {
    const hosts = new Set<string>();
    for (const { segment } of this.views) {
      for (const { term } of segment.content.dictionary.startingWith(keywordTerm("site", "")))
        if (hosts.add(term).size > 1) return true;
    }
    return false;
  }
}

function countLanguages(segments: readonly SearchableSegment[]): Map<string, number> {
  const prefix = keywordTerm("language", "");
  const counts = new Map<string, number>();
  for (const { content } of segments) {
    for (const { term, docFrequency } of content.dictionary.startingWith(prefix))
      addTo(counts, term.slice(prefix.length), docFrequency);
  }
  return counts;
}

/** For each document of a segment, what its score is multiplied by, whatever the query. */
export class DocumentPriors {
  readonly values: Float32Array;
  readonly popularity: Uint8Array;

  constructor({ content, linkLayer }: SearchableSegment) {
    const { qualities } = content.columns;
    const popularity = linkLayer?.popularity ?? new Uint8Array(qualities.length);
    const values = new Float32Array(qualities.length);
    for (let doc = 0; doc < values.length; doc++) values[doc] = priorOf(qualities[doc], popularity[doc]);
    this.values = values;
    this.popularity = popularity;
  }
}
