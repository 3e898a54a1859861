import { setImmediate as yieldToOthers } from "node:timers/promises";
import { addTo, entryOf } from "../base/collections.ts";
import { ItsyError } from "../base/errors.ts";
import type { Block } from "../extract/document.ts";
import type { Hit } from "../search/types.ts";
import { loadStemmers, stemLanguage } from "../text/stem.ts";
import { cite } from "./cite.ts";
import { Matcher, type WeightedTerm } from "./matcher.ts";
import { likelyPages } from "./pages.ts";
import { parseQuestion, type Question } from "./question.ts";
import { PageScorer } from "./scoring.ts";
import type { Citation, Collection } from "./types.ts";
import { respelt, weigh } from "./weigh.ts";

/** Once this much text has been read, the pages that rank lower are left. */
const MAX_CHARACTERS_READ = 4_000_000;
const MAX_PASSAGES_OF_PAGE = 5;
/** Each further passage of one page counts for this much of the last, so that other pages are heard. */
const SAME_PAGE_FACTOR = 0.7;
/** A question is answered only by a passage that speaks of this much of it. */
const LEAST_COVERAGE = 0.55;
const LEAST_SHARE_OF_BEST = 0.1;

interface Candidate {
  citation: Citation;
  score: number;
  coverage: number;
}

/** The passages that may answer, the best first. There are none unless the first does. */
export async function retrieve(
  collection: Collection,
  text: string,
  givenFilter: string,
  signal: AbortSignal | undefined,
): Promise<Citation[]> {
  const question = parseQuestion(text);
  const filter = `${question.filter} ${givenFilter}`.trim();
  if (question.terms.length === 0) return [];
  const terms = await weigh(collection, await respelt(collection, question.terms, filter));
  const hits = await likelyPages(collection, terms, filter);
  const candidates = await candidatesIn(collection, hits, terms, question, signal);
  const ranked = candidates.sort((a, b) => b.score - a.score);
  const best = ranked.find(({ coverage }) => coverage >= LEAST_COVERAGE);
  if (best === undefined) return [];
  const seen = new Map<string, number>();
  return [best, ...ranked]
    .filter(({ score, citation }) => score >= LEAST_SHARE_OF_BEST * best.score && addTo(seen, citation.quote) === 1)
    .map(({ citation }) => citation);
}

async function candidatesIn(
  collection: Collection,
  hits: readonly Hit[],
  terms: readonly WeightedTerm[],
  { wants }: Question,
  signal: AbortSignal | undefined,
): Promise<Candidate[]> {
  await loadStemmers(hits.map(({ language }) => stemLanguage(language)));
  const matchers = new Map<string, Matcher>();
  const candidates: Candidate[] = [];
  let charactersRead = 0;
  for (const hit of hits) {
    await yieldToOthers();
    signal?.throwIfAborted();
    if (charactersRead > MAX_CHARACTERS_READ) break;
    const blocks = await blocksOf(collection, hit.url);
    for (const block of blocks) charactersRead += block.text.length;
    const matcher = entryOf(matchers, stemLanguage(hit.language), (language) => new Matcher(terms, language));
    const scored = new PageScorer(terms, wants, matcher, { title: hit.title, blocks }).score();
    const best = scored.sort((a, b) => b.score - a.score).slice(0, MAX_PASSAGES_OF_PAGE);
    for (const [i, { passage, score, coverage }] of best.entries())
      candidates.push({
        citation: cite(hit, blocks, passage),
        score: score * hit.score * SAME_PAGE_FACTOR ** i,
        coverage,
      });
  }
  return candidates;
}

/** A page may have been blocked or removed since the search. */
async function blocksOf(collection: Collection, url: string): Promise<Block[]> {
  try {
    return (await collection.read(url)).blocks;
  } catch (error) {
    if (error instanceof ItsyError && error.code === "not-found") return [];
    throw error;
  }
}
