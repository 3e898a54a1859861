import { setImmediate as yieldToOthers } from "node:timers/promises";
import { loadStemmers, stemLanguage } from "../analysis/stem.ts";
import { addTo, entryOf } from "../base/collections.ts";
import type { Hit } from "../search/types.ts";
import { cite } from "./citation.ts";
import { QuestionTermMatcher, type WeightedTerm } from "./matcher.ts";
import { parseQuestion, type Question, queryOf } from "./question.ts";
import { nearestChunks, type ReadPage, rerankChunks } from "./rerank.ts";
import { AnswerPassageScorer } from "./scoring.ts";
import { correctSpelling, weigh } from "./term-weights.ts";
import type { AnswerCorpus, AskOptions, Citation } from "./types.ts";

const MAX_PAGES = 40;
/** Once this much text has been read, the pages that rank lower are left. */
const MAX_CHARACTERS_READ = 4_000_000;
const MAX_PASSAGES_OF_PAGE = 5;
/** Each further passage of one page counts for this much of the last, so that other pages get a place. */
const SAME_PAGE_FACTOR = 0.7;
/** A question is answered only by a passage that speaks of this much of it. */
const LEAST_COVERAGE = 0.55;
const LEAST_SHARE_OF_BEST = 0.1;

/** The passages that may answer, the best first. There are none unless the first does. */
export async function findPassages(allPages: AnswerCorpus, text: string, options: AskOptions): Promise<Citation[]> {
  const question = parseQuestion(text);
  const corpus = allPages.within(`${question.filter} ${options.filter ?? ""}`.trim());
  if (question.terms.length === 0) return [];
  const meaning = options.meaning === false ? null : await corpus.meaning(options.rerankModel);
  const terms = await weigh(corpus, await correctSpelling(corpus, question.terms));
  const byMeaning = { meaning: meaning !== null, question: question.text };
  const { hits } = await corpus.search(queryOf(terms), {
    limit: MAX_PAGES,
    match: "auto",
    correct: false,
    ...byMeaning,
  });
  const pages = await readPages(corpus, hits, terms, question, options.signal);
  if (meaning === null) return bestByWords(pages);
  const hasUnknownName = terms.some(({ isName, isKnown }) => isName && !isKnown);
  const reranked = await meaning.withCrossEncoder((model) =>
    rerankChunks(model, { text: question.text, hasUnknownName }, pages, meaning.chunkLength),
  );
  return (
    reranked ?? [bestByWords(pages), nearestChunks(pages, meaning.chunkLength)].find(({ length }) => length > 0) ?? []
  );
}

function bestByWords(pages: readonly ReadPage[]): Citation[] {
  const ranked = pages
    .flatMap(({ hit, blocks, passages }) =>
      passages.map(({ passage, ...scores }) => ({ citation: cite(hit, blocks, passage), ...scores })),
    )
    .sort((a, b) => b.score - a.score);
  const best = ranked.find(({ coverage }) => coverage >= LEAST_COVERAGE);
  if (best === undefined) return [];
  const seen = new Map<string, number>();
  return [best, ...ranked]
    .filter(({ score, citation }) => score >= LEAST_SHARE_OF_BEST * best.score && addTo(seen, citation.quote) === 1)
    .map(({ citation }) => citation);
}

async function readPages(
  corpus: AnswerCorpus,
  hits: readonly Hit[],
  terms: readonly WeightedTerm[],
  { wants }: Question,
  signal: AbortSignal | undefined,
): Promise<ReadPage[]> {
  await loadStemmers(hits.map(({ language }) => stemLanguage(language)));
  const matchers = new Map<string, QuestionTermMatcher>();
  const pages: ReadPage[] = [];
  let charactersRead = 0;
  for (const hit of hits) {
    await yieldToOthers();
    signal?.throwIfAborted();
    if (charactersRead > MAX_CHARACTERS_READ) break;
    const blocks = (await corpus.read(hit.url))?.blocks ?? [];
    for (const block of blocks) charactersRead += block.text.length;
    const matcher = entryOf(
      matchers,
      stemLanguage(hit.language),
      (language) => new QuestionTermMatcher(terms, language),
    );
    const scored = new AnswerPassageScorer(terms, wants, matcher, { title: hit.title, blocks }).score();
    const best = scored.sort((a, b) => b.score - a.score).slice(0, MAX_PASSAGES_OF_PAGE);
    const passages = best.map((one, i) => ({ ...one, score: one.score * (hit.score || 1) * SAME_PAGE_FACTOR ** i }));
    pages.push({ hit, blocks, passages });
  }
  return pages;
}
