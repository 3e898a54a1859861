import { setImmediate as yieldToOthers } from "node:timers/promises";
import { loadStemmers, stemLanguage } from "../analysis/stem.ts";
import { addTo, entryOf } from "../base/collections.ts";
import type { Block } from "../document/document.ts";
import { shorten } from "../document/plain-text.ts";
import { linkToAnchor, pdfPageOf } from "../search/display/hit.ts";
import type { Hit } from "../search/types.ts";
import { QuestionTermFinder, type WeightedTerm } from "./matcher.ts";
import type { AnswerPassage } from "./passages.ts";
import { parseQuestion, type Question, queryOf } from "./question.ts";
import { PassageScorer } from "./scoring.ts";
import { correctSpelling, weigh } from "./term-weights.ts";
import type { AnswerCorpus, Citation } from "./types.ts";

const MAX_PAGES = 40;
/** Once this much text has been read, the pages that rank lower are left. */
const MAX_CHARACTERS_READ = 4_000_000;
const MAX_PASSAGES_OF_PAGE = 5;
/** Each further passage of one page counts for this much of the last, so that other pages get a place. */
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
export async function findPassages(
  allPages: AnswerCorpus,
  text: string,
  givenFilter: string,
  signal: AbortSignal | undefined,
): Promise<Citation[]> {
  const question = parseQuestion(text);
  const corpus = allPages.within(`${question.filter} ${givenFilter}`.trim());
  if (question.terms.length === 0) return [];
  const terms = await weigh(corpus, await correctSpelling(corpus, question.terms));
  const { hits } = await corpus.search(queryOf(terms), { limit: MAX_PAGES, match: "auto", correct: false });
  const candidates = await candidatesIn(corpus, hits, terms, question, signal);
  const ranked = candidates.sort((a, b) => b.score - a.score);
  const best = ranked.find(({ coverage }) => coverage >= LEAST_COVERAGE);
  if (best === undefined) return [];
  const seen = new Map<string, number>();
  return [best, ...ranked]
    .filter(({ score, citation }) => score >= LEAST_SHARE_OF_BEST * best.score && addTo(seen, citation.quote) === 1)
    .map(({ citation }) => citation);
}

async function candidatesIn(
  corpus: AnswerCorpus,
  hits: readonly Hit[],
  terms: readonly WeightedTerm[],
  { wants }: Question,
  signal: AbortSignal | undefined,
): Promise<Candidate[]> {
  await loadStemmers(hits.map(({ language }) => stemLanguage(language)));
  const matchers = new Map<string, QuestionTermFinder>();
  const candidates: Candidate[] = [];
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
      (language) => new QuestionTermFinder(terms, language),
    );
    const scored = new PassageScorer(terms, wants, matcher, { title: hit.title, blocks }).score();
    const best = scored.sort((a, b) => b.score - a.score).slice(0, MAX_PASSAGES_OF_PAGE);
    for (const [i, { passage, score, coverage }] of best.entries())
      candidates.push({
        citation: cite(hit, blocks, passage),
        score: score * (hit.score || 1) * SAME_PAGE_FACTOR ** i,
        coverage,
      });
  }
  return candidates;
}

const MAX_LABEL_LENGTH = 120;

function cite(hit: Hit, blocks: readonly Block[], passage: AnswerPassage): Citation {
  const { url, section } = placeOf(hit, blocks, blocks[passage.start]);
  return { url, title: hit.title, type: hit.type, section, quote: passage.text, code: codeIn(blocks, passage) };
}

function placeOf(
  { url, title, type }: Hit,
  blocks: readonly Block[],
  { page, section = -1 }: Block,
): Pick<Citation, "url" | "section"> {
  if (type === "pdf" && page !== undefined) {
    const place = pdfPageOf(url, page);
    return { url: place.url, section: place.title };
  }
  const heading: Block | undefined = blocks[section];
  if (heading === undefined || heading.text === title) return { url, section: null };
  const isNamed = heading.kind === "heading" || heading.kind === "definition";
  return {
    url: linkToAnchor(url, heading.anchor),
    section: isNamed ? labelOf(heading.text) : null,
  };
}

function labelOf(text: string): string {
  return text.length > MAX_LABEL_LENGTH ? `${shorten(text, MAX_LABEL_LENGTH)}…` : text;
}

function codeIn(blocks: readonly Block[], { start, end, offset, text: quote }: AnswerPassage): Citation["code"] {
  const ranges: Citation["code"] = [];
  let at = -offset;
  for (const { kind, text } of blocks.slice(start, end)) {
    const [from, to] = [Math.max(0, at), Math.min(quote.length, at + text.length)];
    if (kind === "code" && from < to) ranges.push([from, to]);
    at += text.length + "\n\n".length;
  }
  return ranges;
}
