import { entryOf } from "../../base/collections.ts";
import { FIELD_COUNT, LENGTHS, TITLE } from "../../index/fields.ts";
import type { PostingList } from "../../index/posting-list.ts";
import type { Catalog } from "../catalog.ts";
import type { Lexicon } from "../lexicon.ts";
import type { Clause, FilterClause, PhraseClause, PrefixClause, WordClause } from "../query/clauses.ts";
import type { SegmentView } from "../snapshot.ts";
import type { Stake } from "./bm25f.ts";
import { AllScorer, AnyScorer } from "./boolean-scorers.ts";
import { compileFilter } from "./filters.ts";
import { PhraseScorer } from "./phrase-scorer.ts";
import { NOTHING, type Scorer, TestScorer } from "./scorer.ts";
import { SetScorer } from "./set-scorer.ts";
import { WordScorer } from "./word-scorer.ts";

/** Makes scorers of clauses, for one search. */
export class Compiler {
  readonly lexicon: Lexicon;
  readonly #catalog: Catalog;
  readonly #presence: number;
  // These have no cursors to move, and cost much to make, so each is made once.
  readonly #prefixes = new Map<string, Scorer>();
  readonly #filters = new Map<FilterClause, (view: SegmentView) => Scorer>();

  /** `presence` is the share of its weight that a clause earns by matching at all. */
  constructor(lexicon: Lexicon, catalog: Catalog, presence: number) {
    this.lexicon = lexicon;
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
      case "title":
        return this.#inTitle(clause.clause, view);
      case "not": {
        // What other pages call a page must not shut it out.
        const excluded = this.scorer(clause.clause, view, false);
        return new TestScorer(view.docCount, (doc) => !excluded.matches(doc));
      }
      default: {
        const scorers = clause.clauses.map((inner) => this.scorer(inner, view, withAnchors));
        return clause.kind === "all" ? new AllScorer(scorers) : new AnyScorer(scorers, clause.kind === "best");
      }
    }
  }

  #stake({ weight }: { weight: number }): Stake {
    return { weight, floor: weight * this.#presence };
  }

  #word(clause: WordClause, view: SegmentView, withAnchors: boolean): WordScorer {
    const { lexicon } = this;
    // The stems have every document of the word's own form.
    const terms = clause.stems.concat(clause.exact.slice(clause.stems.length > 0 ? 1 : 0));
    const [content, anchors]: PostingList[][] = [[], []];
    for (const term of terms) {
      const own = lexicon.entries(term)[view.ordinal];
      const inAnchors = withAnchors ? lexicon.anchorEntries(term)[view.ordinal] : undefined;
      if (own) content.push(own.list());
      if (inAnchors) anchors.push(inAnchors.list());
    }
    return new WordScorer(this.#stake(clause), view, content, anchors);
  }

  #phrase(clause: PhraseClause, view: SegmentView): PhraseScorer | undefined {
    const entries = this.lexicon.entriesIn(view, clause.forms);
    if (entries.length < clause.forms.length) return undefined;
    return new PhraseScorer(
      this.#stake(clause),
      view.weigher,
      entries.map((entry) => entry.cursor()),
      clause.loose,
    );
  }

  #prefix(clause: PrefixClause, view: SegmentView, titleOnly: boolean): Scorer {
    return entryOf(this.#prefixes, [view.ordinal, titleOnly, clause.weight, clause.prefix].join(), () => {
      return new SetScorer(
        this.#stake(clause),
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
      return new AllScorer([word, new TestScorer(view.docCount, (doc) => word.isInTitle(doc))]);
    }
    const phrase = this.#phrase(clause, view);
    if (!phrase) return NOTHING;
    // The title takes a document's first positions.
    const { lengths } = view.segment.content.columns;
    return new AllScorer([
      phrase,
      new TestScorer(view.docCount, (doc) => phrase.endsBefore(doc, LENGTHS[lengths[doc * FIELD_COUNT + TITLE]])),
    ]);
  }
}
