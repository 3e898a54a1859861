// One state of the index as a visitor sees it. Hidden pages count as deleted, and are in none of its statistics.
import { stemLanguage } from "../../analysis/stem.ts";
import { addTo, sumOf } from "../../base/collections.ts";
import { GenerationalCache } from "../../base/generational-cache.ts";
import { DocSet } from "../../index/doc-set.ts";
import { PostingsCursor } from "../../index/postings/cursor.ts";
import { END } from "../../index/postings/format.ts";
import type { Bm25fFieldWeigher } from "../../index/postings/weights.ts";
import type { Term } from "../../index/terms/dictionary.ts";
import { keywordTerm } from "../../index/terms/format.ts";
import { DocSetScorer, type Scorer } from "../scoring/scorers.ts";
import { addDocsOf } from "../scoring/window-memory.ts";
import { type DocumentPriors, IndexSnapshot, SegmentView } from "../snapshot.ts";
import { CollectionStatistics } from "../statistics.ts";
import { filteredTerm } from "./link-postings.ts";
import { hasPage, pagesCalled, type Visibility } from "./visibility.ts";

const FEW_SHARE = 1 / 20;
/** A bit set of the segment costs about as much to count as one posting for so many of its documents. */
const DOCS_PER_POSTING = 50;
const REMEMBERED_TERMS = { counts: 2000, anchors: 200 };

/** A prefix has thousands of words, each of which would otherwise allocate one. */
const cursor = new PostingsCursor();

/** It shares all that does not depend on the visitor with the view of the whole segment. */
export class RestrictedView extends SegmentView {
  readonly visibleCount: number;
  readonly #whole: SegmentView;
  readonly #counts = new GenerationalCache<string, number>(REMEMBERED_TERMS.counts);
  #live: Scorer | undefined;

  constructor(whole: SegmentView, pages: Int32Array) {
    const { content, linkLayer } = whole.segment;
    const deleted = new DocSet(whole.docCount, whole.segment.deleted.bits);
    const { ids } = content.columns;
    for (let doc = 0; doc < ids.length; doc++) if (!hasPage(pages, ids[doc])) deleted.add(doc);
    super({ content, linkLayer, deleted }, whole.ordinal, whole.weighting);
    this.#whole = whole;
    this.visibleCount = this.docCount - this.deletedCount;
  }

  override get whole(): SegmentView {
    return this.#whole;
  }

  override get fewLive(): Scorer | undefined {
    if (this.visibleCount > FEW_SHARE * this.docCount) return undefined;
    if (!this.#live) {
      const docs = new DocSet(this.docCount);
      for (let doc = 0; doc < this.docCount; doc++) if (!this.segment.deleted.has(doc)) docs.add(doc);
      this.#live = new DocSetScorer(docs);
    }
    return this.#live;
  }

  override get weigher(): Bm25fFieldWeigher {
    return this.#whole.weigher;
  }

  override get priors(): DocumentPriors {
    return this.#whole.priors;
  }

  /** How many of the visitor's documents have a term of the content. A stem needs its `key`, as it is spelt like a word. */
  docFrequencyOf(term: Term, key = term.term): number {
    const { deleted } = this.segment;
    if (this.visibleCount === 0) return 0;
    if (this.deletedCount === 0) return term.docFrequency;
    if (term.docFrequency <= this.docCount / DOCS_PER_POSTING) {
      let count = 0;
      for (cursor.open(term.list()); cursor.next() !== END; ) count += Number(!deleted.has(cursor.doc));
      return count;
    }
    const known = this.#counts.get(key);
    if (known !== undefined) return known;
    const docs = new DocSet(this.docCount);
    addDocsOf([term.list()], docs);
    docs.subtract(deleted);
    return this.#counts.set(key, docs.count());
  }
}

/** By each value of a keyword, how many of the visitor's pages have it. It stops at `limit` values. */
function countKeyword(
  views: readonly RestrictedView[],
  name: string,
  limit = Number.POSITIVE_INFINITY,
): Map<string, number> {
  const prefix = keywordTerm(name, "");
  const counts = new Map<string, number>();
  for (const view of views) {
    for (const entry of view.segment.content.dictionary.startingWith(prefix)) {
      const count = view.docFrequencyOf(entry);
      if (count > 0) addTo(counts, entry.term.slice(prefix.length), count);
      if (counts.size >= limit) return counts;
    }
  }
  return counts;
}

export class RestrictedSnapshot extends IndexSnapshot {
  declare readonly views: readonly RestrictedView[];
  readonly #whole: IndexSnapshot;
  readonly #visibility: Visibility;
  readonly #anchors = new GenerationalCache<string, (Term | undefined)[]>(REMEMBERED_TERMS.anchors);
  #hasManyHosts: boolean | undefined;

  constructor(whole: IndexSnapshot, visibility: Visibility) {
    const views = whole.views.map((view) => new RestrictedView(view, visibility.pages));
    const counts = countKeyword(views, "language");
    const languages = [...new Set([...counts.keys()].map(stemLanguage))].sort();
    const docCount = sumOf(views, (view) => view.visibleCount);
    super(views, new CollectionStatistics(docCount, languages, () => counts));
    this.#whole = whole;
    this.#visibility = visibility;
  }

  override get whole(): IndexSnapshot {
    return this.#whole;
  }

  override hasManyHosts(): boolean {
    this.#hasManyHosts ??= countKeyword(this.views, "site", 2).size > 1;
    return this.#hasManyHosts;
  }

  /** The term's entry in each link layer, with only the pages that a page of the visitor's calls so. */
  anchorEntries(term: string): (Term | undefined)[] {
    const known = this.#anchors.get(term);
    if (known) return known;
    const entries = this.views.map(({ segment }) => segment.linkLayer?.dictionary.get(term));
    if (!entries.some(Boolean)) return entries;
    const called = pagesCalled(this.#visibility, term);
    const filtered = entries.map((entry, i) => {
      const { ids } = this.views[i].segment.content.columns;
      return entry && called.size > 0 ? filteredTerm(entry, (doc) => called.has(ids[doc])) : undefined;
    });
    return this.#anchors.set(term, filtered);
  }
}
