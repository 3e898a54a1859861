// The pages that are reranked: the first stage's best, and those that only the rerank would find good.

import { addTo } from "../../base/collections.ts";
import type { Outline } from "../../index/outline.ts";
import { globTest, type UrlTest } from "../../url/glob.ts";
import { hostOf } from "../../url/parts.ts";
import { variantOf } from "../../url/variants.ts";
import { decodeTraits, homeTerm, siteTerm, variantTerm } from "../page-facts.ts";
import { nameWordsOf } from "../page-kinds.ts";
import { askedText, type Clause, type QueryItem, type QueryPlan, wordsOf } from "../query/clauses.ts";
import type { SearchRequest } from "../request.ts";
import type { Match, MatchDetails, RetrievalOptions, Retrieved, Searcher } from "../searcher.ts";
import { TUNING } from "../tuning.ts";
import { NO_ANALYSIS } from "./page-analysis.ts";
import type { NamedSite, RankedPage } from "./rerank.ts";

const NO_DETAILS: MatchDetails = { hasExact: [], inAnchors: [], positions: new Int32Array() };
const NO_BONUSES: readonly number[] = [];

type Identity = Pick<RankedPage, "traits" | "variant" | "host">;

/** An index may keep an outline for many searches, and what follows from it is then worked out once. */
const identities = new WeakMap<Outline, Identity>();
let lastHost = "";

function identityOf(outline: Outline, url: string): Identity {
  let identity = identities.get(outline);
  if (!identity) {
    const traits = decodeTraits(outline.payload(), url);
    const isPlain = traits.base === url && !traits.hasHreflang;
    const variant = isPlain ? { base: url, language: "", version: "", isSure: true } : variantOf(url);
    // Pages that share one string are told to be of one host without comparing text.
    if (hostOf(url) !== lastHost) lastHost = hostOf(url);
    identity = { traits, variant, host: lastHost };
    identities.set(outline, identity);
  }
  return identity;
}

/** Retrieves pages, and reads from the index what the rerank needs of them. */
export class CandidateRetriever {
  readonly #searcher: Searcher;
  readonly #plan: QueryPlan;
  readonly #request: SearchRequest;
  readonly #boosts: { matches: UrlTest; factor: number }[];
  readonly hasVariants: boolean;

  /** The pages that match by meaning, whatever words they have. */
  readonly #alsoMatching: readonly string[];

  constructor(searcher: Searcher, plan: QueryPlan, request: SearchRequest, alsoMatching: readonly string[]) {
    this.#alsoMatching = alsoMatching;
    this.#searcher = searcher;
    this.#plan = plan;
    this.#request = request;
    this.#boosts = Object.entries(request.boost).map(([glob, factor]) => ({ matches: globTest([glob]), factor }));
    this.hasVariants = searcher.vocabulary.docFrequency(variantTerm("")) > 0;
  }

  retrieve(options: Omit<RetrievalOptions, "needsAll" | "byDate">, ...conditions: Clause[]): Retrieved {
    const { match, sort } = this.#request;
    const urls = this.#alsoMatching;
    // As one more item, those pages are counted, sorted and faceted like any other match.
    const byMeaning: QueryItem = { clause: { kind: "pages", urls }, text: "", weight: 0, words: [], exactForm: null };
    const items = urls.length > 0 ? [...this.#plan.items, byMeaning] : this.#plan.items;
    const plan = { ...this.#plan, items, conditions: [...this.#plan.conditions, ...conditions] };
    return this.#searcher.retrieve(plan, { ...options, needsAll: match === "all", byDate: sort === "date" });
  }

  /** Each page with its score from the first stage. Its details are not read yet, as it may turn out to be a copy. */
  describe(matches: readonly Match[]): RankedPage[] {
    return this.#searcher.evidenceOf(this.#plan, matches).map((evidence, i) => {
      const match = matches[i];
      const page = this.#searcher.factsOf(match);
      const { traits, variant, host } = identityOf(evidence.outline, page.url);
      let boost = 1;
      for (const { matches: isBoosted, factor } of this.#boosts) if (isBoosted(page.url)) boost *= factor;
      return {
        match,
        score: match.score,
        key: match.key,
        page,
        traits,
        variant,
        host,
        evidence,
        details: NO_DETAILS,
        analysis: NO_ANALYSIS,
        bonuses: NO_BONUSES,
        factors: { site: 1, digest: 1, contents: 1, boost, diversity: 1 },
        isPinned: false,
        group: [],
      };
    });
  }

  readDetails(pages: readonly RankedPage[]): void {
    if (pages.length === 0) return;
    const details = this.#searcher.detailsOf(
      this.#plan,
      pages.map(({ match }) => match),
    );
    for (let i = 0; i < pages.length; i++) pages[i].details = details[i];
  }

  /** The page at `url`, if it passes the filters. It need not have the query's words. */
  pageAt(url: string): RankedPage[] {
    const match = this.#searcher.pageAt(url, this.#plan);
    return match ? this.describe([match]) : [];
  }

  /** Whether the first stage would count the page as a match. */
  isMatch({ page, evidence: { hasItem } }: RankedPage): boolean {
    if (this.#alsoMatching.includes(page.url)) return true;
    return this.#request.match === "all" ? !hasItem.includes(false) : hasItem.length === 0 || hasItem.includes(true);
  }

  /** Those of these pages that match, however low they score. */
  among(urls: readonly string[]): RankedPage[] {
    return urls.length > 0 ? this.#best(urls.length, { kind: "pages", urls }) : [];
  }

  /** The home pages of the sites that the query names. */
  homePages(): RankedPage[] {
    const term = homeTerm(nameWordsOf(askedText(this.#plan)).join(" "));
    return this.#searcher.vocabulary.docFrequency(term) > 0 ? this.#best(TUNING.extraDepth, hasKeyword(term)) : [];
  }

  /** Among several hosts, the sites that one word of a longer query names. */
  namedSites(): NamedSite[] {
    const searcher = this.#searcher;
    if (this.#plan.items.length < 2 || !searcher.hasManyHosts()) return [];
    return wordsOf(this.#plan).flatMap(({ form }, word) => {
      if (searcher.vocabulary.docFrequency(homeTerm(form)) === 0) return [];
      const plan = { items: [], extras: [], conditions: [...this.#plan.conditions, hasKeyword(homeTerm(form))] };
      const { matches } = searcher.retrieve(plan, { size: TUNING.extraDepth, needsAll: false, isReranked: false });
      return matches.map((match) => ({
        start: variantOf(searcher.factsOf(match).url).base.replace(/[^/]*$/, ""),
        word,
      }));
    });
  }

  /** The best of the other hosts, if one host crowds `best`. */
  fromOtherHosts(best: readonly RankedPage[]): RankedPage[] {
    if (!this.#searcher.hasManyHosts()) return [];
    const counts = new Map<string, number>();
    const host = best.find((page) => addTo(counts, page.host) >= TUNING.diversity.crowdedShare * best.length)?.host;
    return host ? this.#best(TUNING.extraDepth, { kind: "not", clause: hasKeyword(siteTerm(host)) }) : [];
  }

  /** The best of the pages that the owner raises, and of those that the owner does not lower. */
  favouredByBoosts(): RankedPage[] {
    const { boost, rerankDepth } = this.#request;
    const boosts = Object.entries(boost).map(([glob, factor]) => {
      // Every URL that a glob matches has its longest piece.
      const [value] = glob.split(/\*+/).sort((a, b) => b.length - a.length);
      return { factor, clause: { kind: "filter", name: "inurl", value } as const };
    });
    const raised = boosts.filter(({ factor }) => factor > 1).map(({ clause }) => clause);
    const lowered = boosts.filter(({ factor }) => factor < 1).map(({ clause }) => clause);
    return [
      ...(raised.length > 0 ? this.#best(rerankDepth, { kind: "any", clauses: raised }) : []),
      ...(lowered.length > 0
        ? this.#best(rerankDepth, { kind: "not", clause: { kind: "any", clauses: lowered } })
        : []),
    ];
  }

  /** The matching pages that may be versions or translations of these, however low they score. */
  variantsOf(pages: readonly RankedPage[]): RankedPage[] {
    if (!this.hasVariants) return [];
    const bases = [...new Set(pages.map(({ traits }) => traits.base))];
    const plain = bases.filter((base) => !pages.some(({ group }) => group.some(({ page }) => page.url === base)));
    return [
      ...this.#best(TUNING.maxVariants * bases.length, hasKeyword(...bases.map(variantTerm))),
      ...plain.flatMap((base) => this.pageAt(base)).filter((ranked) => this.isMatch(ranked)),
    ];
  }

  #best(size: number, condition: Clause): RankedPage[] {
    return this.describe(this.retrieve({ size: Math.min(size, MAX_RETRIEVED), countUpTo: 0 }, condition).matches);
  }
}

/** How far down a search goes for hits when most pages are copies. */
export const MAX_RETRIEVED = 25_000;

function hasKeyword(...exact: string[]): Clause {
  return { kind: "word", weight: 0, exact, stems: [] };
}
