import { startsWithSign } from "../../analysis/characters.ts";
import { takesPosition, tokensOf } from "../../analysis/tokens.ts";
import { addTo } from "../../base/collections.ts";
import { askedText, type QueryPlan } from "../query/clauses.ts";
import type { SearchRequest } from "../request.ts";
import type { Retrieved, Searcher, Vocabulary } from "../searcher.ts";
import { TUNING } from "../tuning.ts";
import { CandidateRetriever, MAX_RETRIEVED } from "./candidates.ts";
import { DuplicateCollapser, GroupHeadSelector } from "./copies.ts";
import type { SemanticNeighbours } from "./neighbours.ts";
import { NO_ANALYSIS } from "./page-analysis.ts";
import { addMeaning, bestFirst, type RankedPage, Reranker } from "./rerank.ts";

interface Ranking extends Omit<Retrieved, "matches"> {
  /** Those that were asked for. */
  hits: RankedPage[];
}

/** Puts the matching pages in their final order. The order never depends on how many are wanted, so paging is stable. */
export class Ranker {
  readonly #request: SearchRequest;
  readonly #reranks: boolean;
  readonly #pinnedUrl: string | undefined;
  readonly #reranker: Reranker;
  readonly #candidates: CandidateRetriever;
  readonly #chooser: GroupHeadSelector;
  readonly #collapser = new DuplicateCollapser();
  readonly #seen = new Set<string>();

  readonly #neighbours: SemanticNeighbours | undefined;

  constructor(searcher: Searcher, plan: QueryPlan, request: SearchRequest, neighbours?: SemanticNeighbours) {
    this.#neighbours = neighbours;
    this.#request = request;
    this.#reranks = request.sort === "relevance" && plan.items.length > 0;
    this.#pinnedUrl = pinnedUrl(searcher.vocabulary, plan, request);
    this.#candidates = new CandidateRetriever(searcher, plan, request, neighbours?.matchingUrls ?? []);
    this.#reranker = new Reranker(plan, request, this.#reranks ? this.#candidates.namedSites() : []);
    this.#chooser = new GroupHeadSelector(plan, request.preferLanguage, searcher.vocabulary.statistics);
  }

  rank(): Ranking {
    const { offset, limit, facets } = this.#request;
    const candidates = this.#candidates;
    let depth = this.#request.rerankDepth;
    let { matches, total, ...totals } = candidates.retrieve({ size: depth, facets });
    const deepen = (size: number): RankedPage[] => {
      const known = depth;
      depth = Math.min(MAX_RETRIEVED, size);
      matches = candidates.retrieve({ size: depth, countUpTo: 0 }).matches;
      return this.#unseen(candidates.describe(matches.slice(known)));
    };
    const head = this.#unseen(candidates.describe(matches));
    const isCutOff = matches.length === depth;
    // Where each page is there in ten languages, the best hundred are only ten hits.
    const distinct = candidates.hasVariants ? new Set(head.map(({ traits }) => traits.base)).size : head.length;
    const variants = Math.min(TUNING.maxDepthFactor, Math.floor(depth / distinct));
    if (isCutOff && variants > 1) head.push(...deepen(depth * variants));

    let hits = this.#reranks
      ? this.#rerank(head, isCutOff, Math.max(1, variants))
      : this.#collapse(head).map(([first, chosen]) => inPlaceOf(first, chosen));
    while (matches.length === depth && hits.length < offset + limit && depth < MAX_RETRIEVED)
      hits.push(...deepen(Math.max(4 * depth, offset + limit)).filter((ranked) => this.#collapser.add(ranked)));
    // A lowered hit may now score less than pages that were not reranked, and scores must never rise.
    for (let i = 1; i < hits.length && this.#reranks; i++) hits[i].score = Math.min(hits[i].score, hits[i - 1].score);

    const [pinned] = this.#pinnedUrl === undefined ? [] : candidates.pageAt(this.#pinnedUrl);
    if (pinned) hits = withPin(hits, pinned);
    if (pinned && !candidates.isMatch(pinned)) total++;
    const shown = hits.slice(offset, offset + limit);
    return {
      ...totals,
      total,
      hits: this.#analysed(isCutOff && shown.length > 0 ? this.#withAllVariants(shown) : shown),
    };
  }

  #unseen(pages: readonly RankedPage[]): RankedPage[] {
    return pages.filter(({ page }) => !this.#seen.has(page.url) && this.#seen.add(page.url));
  }

  #analysed(pages: RankedPage[]): RankedPage[] {
    const fresh = pages.filter(({ analysis }) => analysis === NO_ANALYSIS);
    this.#candidates.readDetails(fresh);
    for (const ranked of fresh) this.#reranker.analyse(ranked);
    return pages;
  }

  /** The hits that the first stage's `best` make, with those that it may have undervalued. */
  #rerank(best: readonly RankedPage[], isCutOff: boolean, depthFactor: number): RankedPage[] {
    const candidates = this.#candidates;
    const homes = candidates.homePages();
    const near =
      this.#neighbours?.urls.slice(0, depthFactor * TUNING.meaning.depth).filter((url) => !this.#seen.has(url)) ?? [];
    const others = isCutOff
      ? [...candidates.fromOtherHosts(best), ...candidates.favouredByBoosts(), ...candidates.among(near)]
      : [];
    const pairs = this.#collapse([...best, ...this.#unseen([...homes, ...others])]);
    const pages: RankedPage[] = [];
    for (const [first, chosen] of pairs) {
      pages.push(first);
      if (chosen !== first) pages.push(chosen);
    }
    this.#analysed(pages);
    for (const ranked of pages)
      this.#reranker.rescore(
        ranked,
        homes.some(({ page }) => page.url === ranked.page.url),
      );
    for (const [i, bonus] of this.#neighbours?.bonusesOf(pages).entries() ?? []) addMeaning(pages[i], bonus);
    // A new version or a translation has few links yet, and must not rank lower for that.
    const hits = pairs.map(([first, chosen]) => (first.score > chosen.score ? inPlaceOf(first, chosen) : chosen));
    return diversify(hits.sort(bestFirst));
  }

  /** For each group of copies, its best page in the first stage, and the one that is chosen to stand for it. */
  #collapse(pages: RankedPage[]): [first: RankedPage, chosen: RankedPage][] {
    const firsts = pages.sort(bestFirst).filter((ranked) => this.#collapser.add(ranked));
    return firsts.map((first) => [first, this.#choose(first.group)]);
  }

  /** In the order of dates only the newest copies have the right to the place, and a pinned one always has. */
  #choose(copies: readonly RankedPage[]): RankedPage {
    const [first] = copies;
    if (first.isPinned) return first;
    return this.#chooser.choose(this.#request.sort === "date" ? copies.filter(({ key }) => key === first.key) : copies);
  }

  /** The reader's translation or the newest version may have scored too low to be retrieved. */
  #withAllVariants(hits: readonly RankedPage[]): RankedPage[] {
    for (const ranked of this.#unseen(this.#candidates.variantsOf(hits))) this.#collapser.add(ranked);
    return hits.map((hit) => {
      const variants = hit.group.filter(({ traits }) => traits.base === hit.traits.base);
      return inPlaceOf(hit, this.#choose([hit, ...variants]));
    });
  }
}

function inPlaceOf({ score, key, group }: RankedPage, chosen: RankedPage): RankedPage {
  return { ...chosen, score, key, group };
}

/** The pinned page comes first, and stands for its copies. */
function withPin(hits: readonly RankedPage[], pinned: RankedPage): RankedPage[] {
  const own = hits.find(({ group }) => group.some(({ page }) => page.url === pinned.page.url));
  const first = { ...pinned, score: hits[0]?.score ?? 1, group: own?.group ?? [pinned], isPinned: true };
  return [first, ...hits.filter((hit) => hit !== own)];
}

/** Lowers the score of each host's further hits, so that one host does not fill the page. `hits` are the best first. */
function diversify(hits: RankedPage[]): RankedPage[] {
  const { leastFactor, decay, freeHits } = TUNING.diversity;
  if (hits.every(({ host }) => host === hits[0].host)) return hits;
  const counts = new Map<string, number>();
  const ordinals = hits.map(({ host }) => addTo(counts, host));
  // By how many items a hit lacks, the lowest factor so far. No page may pass one that has more of the words.
  const lowest: number[] = [];
  for (const [i, hit] of hits.entries()) {
    const lacking = hit.evidence.hasItem.filter((has) => !has).length;
    const own = Math.max(leastFactor, decay ** Math.max(0, ordinals[i] - freeHits));
    const factor = lowest.slice(0, lacking).reduce((a, b) => Math.min(a, b), own);
    lowest[lacking] = Math.min(factor, lowest[lacking] ?? 1);
    hit.factors.diversity = factor;
    hit.score = hit.key = hit.score * factor;
  }
  return hits.sort(bestFirst);
}

/** The words by which a pin and a query are compared. */
export function pinWordsOf(text: string): string[] {
  return tokensOf(text).flatMap((token) =>
    takesPosition(token) || (startsWithSign(token.form) && token.form.length > 1) ? token.form : [],
  );
}

const tokenisedPins = new WeakMap<SearchRequest["pins"], { words: string[]; url: string }[]>();

/** The URL that the owner has pinned to these words, in whatever form and with whatever filters they were typed. */
export function pinnedUrl(
  { statistics }: Vocabulary,
  plan: QueryPlan,
  { pins, sort }: SearchRequest,
): string | undefined {
  if (sort !== "relevance" || plan.items.length === 0) return undefined;
  const all =
    tokenisedPins.get(pins) ?? Object.entries(pins).map(([query, url]) => ({ words: pinWordsOf(query), url }));
  tokenisedPins.set(pins, all);
  if (all.length === 0) return undefined;
  const typed = pinWordsOf(askedText(plan));
  const entries = all.filter(({ words }) => words.length > 0 && words.length === typed.length);
  const pinnedBy = (fits: (word: string, place: number) => boolean): string | undefined =>
    entries.find(({ words }) => words.every(fits))?.url;
  const stemsOf = (form: string): readonly string[] => [form, ...statistics.stemTermsOf(form, form)];
  const typedStems = entries.length > 0 ? typed.map(stemsOf) : [];
  return (
    pinnedBy((word, i) => word === typed[i]) ??
    pinnedBy((word, i) => stemsOf(word).some((stem) => typedStems[i].includes(stem)))
  );
}
