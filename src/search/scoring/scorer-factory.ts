import { entryOf } from "../../base/collections.ts";
import { DocSet } from "../../index/doc-set.ts";
import { FIELD_COUNT, TITLE } from "../../index/field-format.ts";
import { LENGTHS } from "../../index/fields.ts";
import type { PostingList } from "../../index/postings/posting-list.ts";
import { pathAndQueryOf, unescaped } from "../../url/parts.ts";
import type { PageCatalog } from "../catalog.ts";
import type { Clause, FilterClause, PhraseClause, PrefixClause, WordClause } from "../query/clauses.ts";
import { addressOf, type Condition, conditionsOf } from "../query/conditions.ts";
import type { SegmentView } from "../snapshot.ts";
import { TUNING } from "../tuning.ts";
import type { SegmentVocabulary } from "../vocabulary.ts";
import type { ClauseWeight } from "./bm25f.ts";
import { PhraseScorer } from "./phrase-scorer.ts";
import {
  ConjunctionScorer,
  DisjunctionScorer,
  DocIdListScorer,
  DocSetScorer,
  MultiTermScorer,
  NOTHING,
  PredicateScorer,
  type Scorer,
} from "./scorers.ts";
import { addDocsOf } from "./window-memory.ts";
import { BestWordScorer, WordScorer } from "./word-scorer.ts";

/** Makes scorers of clauses, for one search. */
export class ScorerFactory {
  readonly vocabulary: SegmentVocabulary;
  readonly #catalog: PageCatalog;
  readonly #presence: number;
  // These have no cursors to move, and cost much to make, so each is made once.
  readonly #prefixes = new Map<string, Scorer>();
  readonly #filters = new Map<FilterClause, (view: SegmentView) => Scorer>();

  /** `presence` is the share of its weight that a clause earns by matching at all. */
  constructor(vocabulary: SegmentVocabulary, catalog: PageCatalog, presence: number) {
    this.vocabulary = vocabulary;
    this.#catalog = catalog;
    this.#presence = presence;
  }

  /** Without `withAnchors`, only a page's own words count. */
  scorer(clause: Clause, view: SegmentView, withAnchors: boolean): Scorer {
    switch (clause.kind) {
      case "word":
        return this.#word(clause, view, withAnchors);
      case "phrase":
        return this.#phrase(clause, view) ?? NOTHING;
      case "prefix":
        return this.#prefix(clause, view, false);
      case "filter":
        return entryOf(this.#filters, clause, () => compileFilter(clause, this.#catalog))(view);
      case "pages": {
        const rows = view.segment.content.documents.cursor();
        return new DocIdListScorer(
          clause.urls.flatMap((url) => (rows.find(url) ? rows.row : [])),
          TUNING.meaning.bareScore,
        );
      }
      case "title":
        return this.#inTitle(clause.clause, view);
      case "not": {
        // What other pages call a page must not shut it out.
        const excluded = this.scorer(clause.clause, view, false);
        return new PredicateScorer(view.docCount, (doc) => !excluded.matches(doc));
      }
      default: {
        const scorers = clause.clauses.map((inner) => this.scorer(inner, view, withAnchors));
        if (clause.kind === "best") return bestOf(scorers);
        return clause.kind === "all" ? new ConjunctionScorer(scorers) : new DisjunctionScorer(scorers, false);
      }
    }
  }

  /** Words with the same key score alike. */
  keyOf({ weight, exact, stems }: WordClause): string {
    return JSON.stringify([weight, this.#presence, exact, stems]);
  }

  #clauseWeight({ weight }: { weight: number }): ClauseWeight {
    return { weight, floor: weight * this.#presence };
  }

  #word(clause: WordClause, view: SegmentView, withAnchors: boolean): WordScorer {
    const { vocabulary } = this;
    // The stems have every document of the word's own form.
    const terms = clause.stems.concat(clause.exact.slice(clause.stems.length > 0 ? 1 : 0));
    const [content, anchors]: PostingList[][] = [[], []];
    for (const term of terms) {
      const own = vocabulary.entries(term)[view.ordinal];
      const inAnchors = withAnchors ? vocabulary.anchorEntries(term)[view.ordinal] : undefined;
      if (own) content.push(own.list());
      if (inAnchors) anchors.push(inAnchors.list());
    }
    return new WordScorer(this.#clauseWeight(clause), view, content, anchors);
  }

  #phrase(clause: PhraseClause, view: SegmentView): PhraseScorer | undefined {
    const entries = this.vocabulary.entriesIn(view, clause.forms);
    if (entries.length < clause.forms.length) return undefined;
    return new PhraseScorer(
      this.#clauseWeight(clause),
      view.weigher,
      entries.map((entry) => entry.cursor()),
      clause.loose,
    );
  }

  #prefix(clause: PrefixClause, view: SegmentView, titleOnly: boolean): Scorer {
    return entryOf(this.#prefixes, [view.ordinal, titleOnly, clause.weight, clause.prefix].join(), () => {
      return new MultiTermScorer(
        this.#clauseWeight(clause),
        view,
        view.segment.content.dictionary.startingWith(clause.prefix),
        titleOnly,
      );
    });
  }

  #inTitle(clause: WordClause | PhraseClause | PrefixClause, view: SegmentView): Scorer {
    if (clause.kind === "prefix") return this.#prefix(clause, view, true);
    if (clause.kind === "word") {
      const word = this.#word(clause, view, false);
      return new ConjunctionScorer([word, new PredicateScorer(view.docCount, (doc) => word.isInTitle(doc))]);
    }
    const phrase = this.#phrase(clause, view);
    if (!phrase) return NOTHING;
    // The title takes a document's first positions.
    const { lengths } = view.segment.content.columns;
    return new ConjunctionScorer([
      phrase,
      new PredicateScorer(view.docCount, (doc) => phrase.endsBefore(doc, LENGTHS[lengths[doc * FIELD_COUNT + TITLE]])),
    ]);
  }
}

function bestOf(scorers: readonly Scorer[]): Scorer {
  const choices = scorers.flatMap((scorer): readonly Scorer[] =>
    scorer instanceof BestWordScorer ? scorer.words : [scorer],
  );
  const words = choices.filter((scorer) => scorer instanceof WordScorer);
  return words.length > 0 && words.length === choices.length
    ? new BestWordScorer(words)
    : new DisjunctionScorer(scorers, true);
}

/** Prepares a filter once for a search. The result gives its scorer in any segment. */
function compileFilter(filter: FilterClause, catalog: PageCatalog): (view: SegmentView) => Scorer {
  const all = conditionsOf(filter).map((condition) => compileCondition(condition, catalog));
  return all.length === 1 ? all[0] : (view) => new ConjunctionScorer(all.map((scorerIn) => scorerIn(view)));
}

function compileCondition(condition: Condition, catalog: PageCatalog): (view: SegmentView) => Scorer {
  switch (condition.kind) {
    case "keyword":
      return (view) => keywords(view, condition);
    case "path":
      return (view) => urlTest(view, (url) => isUnder(condition.path, unescaped(pathAndQueryOf(url))));
    case "address":
      return (view) => urlTest(view, (url) => addressOf(url).includes(condition.text));
    case "source": {
      const sources = catalog.sources().filter(condition.isNamed);
      const names = new Set(sources.map((source) => source.name));
      const sourcesOf = catalog.memberships();
      return (view) => {
        const { ids } = view.segment.content.columns;
        return new PredicateScorer(view.docCount, (doc) => sourcesOf(ids[doc]).some((source) => names.has(source)));
      };
    }
    default:
      return (view) => {
        const { dates } = view.segment.content.columns;
        const { kind, start } = condition;
        return new PredicateScorer(
          view.docCount,
          kind === "before" ? (doc) => dates[doc] < start : (doc) => dates[doc] >= start,
        );
      };
  }
}

function keywords(view: SegmentView, { term, prefix }: { term?: string; prefix?: string }): Scorer {
  const { dictionary } = view.segment.content;
  const exact = term === undefined ? undefined : dictionary.get(term);
  const longer = prefix === undefined ? [] : dictionary.startingWith(prefix);
  const docs = new DocSet(view.docCount);
  addDocsOf(
    [exact ?? [], ...longer].flat().map((entry) => entry.list()),
    docs,
  );
  return new DocSetScorer(docs);
}

function urlTest(view: SegmentView, test: (url: string) => boolean): Scorer {
  const rows = view.segment.content.documents.cursor();
  return new PredicateScorer(view.docCount, (doc) => test(rows.moveTo(doc).key));
}

function isUnder(path: string, own: string): boolean {
  return (
    `${own}/` === path ||
    (own.startsWith(path) && (path.endsWith("/") || /^(?:$|[/?]|\.[a-z]+$)/.test(own.slice(path.length))))
  );
}
