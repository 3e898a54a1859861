// Which part of a page answers the query, and the snippet that is cut from it.

import { entryOf, sumOf } from "../../base/collections.ts";
import { checkpointBefore } from "../../index/outline.ts";
import { ID_LABEL, TITLE_LABEL } from "../../index/outline-format.ts";
import { END } from "../../index/postings/format.ts";
import type { PageText } from "../catalog.ts";
import { occurrencesIn } from "../position-runs.ts";
import { type QueryPlan, wordsOf } from "../query/clauses.ts";
import type { MeaningMatch } from "../ranking/neighbours.ts";
import type { RankedPage } from "../ranking/rerank.ts";
import { TUNING } from "../tuning.ts";
import type { Highlighter, TokenMatch } from "./highlighter.ts";
import { headingOf, isTitleHeading, leadingTitleLength, MAX_SECTION_TITLE, repeatsTitle } from "./titles.ts";

const SNIPPET_LENGTH = 220;
/** How much text may come before the first match, to start at the start of its sentence. */
const MAX_LEAD_IN = 80;
const SHORT_LEAD_IN = 40;
const WINDOW_WORDS = 24;
/** More than a word takes on average, also in code. The text from a checkpoint to a match is reckoned by it. */
const WORD_LENGTH = 15;
/** An introduction is a paragraph of at least this length, among so many blocks. */
const MIN_INTRODUCTION_LENGTH = 50;
const MAX_INTRODUCTION_BLOCK = 120;
/** Of the first so many paragraphs, one with the query's words is preferred. */
const INTRODUCTION_CHOICES = 3;
/** A message's first block lists its sender, whom the hit shows anyway, and its recipients. */
const MESSAGE_BODY_BLOCK = 1;
const TYPES_WITH_PARTS = new Set(["eml", "msg", "vcf", "ics"]);
/** Positions do not tell where a PDF's pages end, so this much text is read to choose among them. */
const PAGED_EXCERPT_LENGTH = 12_000;

interface SnippetChoice {
  snippet: string;
  /** The block that the answer is in, or null if it is the page as a whole. */
  block: number | null;
  /** The block that the snippet is taken from. */
  snippetBlock: number;
}

/** Some blocks' text on one line. */
interface Excerpt {
  text: string;
  blocks: { index: number; start: number; page?: number }[];
  startsInBlock: boolean;
}

export function findPassage(
  page: PageText,
  plan: QueryPlan,
  highlighter: Highlighter,
  { evidence, details, analysis }: RankedPage,
  near?: MeaningMatch,
): SnippetChoice {
  // A page with all the words in its title is about them. Only a dotted name, as `time.time` is, means its entry.
  const isAboutIt =
    analysis.isWholeTitle && !(plan.extras.length > 0 && analysis.fitOf(ID_LABEL) > analysis.fitOf(TITLE_LABEL));
  const introduction = isAboutIt ? introductionOf(page, highlighter) : undefined;
  if (introduction !== undefined && !precedesWords(page, introduction, highlighter))
    return {
      snippet: cut(readFrom(page, introduction), 0),
      block: null,
      snippetBlock: introduction,
    };
  const label = analysis.bestSectionLabel;
  const opensByMeaning = near?.outweighsWords || !evidence.hasItem.includes(true);
  const start =
    analysis.fitOf(label) >= TUNING.convincingFit ? analysis.blockOf(label) : opensByMeaning ? near?.block : undefined;
  if (!isAboutIt && start !== undefined) {
    const excerpt = readFrom(page, start);
    return { snippet: cut(excerpt, pastHeading(page, excerpt, start, 0)), block: start, snippetBlock: start };
  }

  const { outline } = evidence;
  const weights = wordsOf(plan).map(({ weight }) => weight);
  const section = isAboutIt ? undefined : analysis.sections().find(({ hasWords }) => hasWords);
  const occurrences = occurrencesIn(details.positions, section?.start ?? outline.firstShown, section?.end ?? END);
  if (occurrences.at.length === 0) return { snippet: opening(page), block: null, snippetBlock: 0 };

  const isAdjacent = (i: number): boolean => occurrences.at[i] - occurrences.at[i - 1] <= 1;
  const at = occurrences.at[isAboutIt ? 0 : densestStart({ ...occurrences, isAdjacent }, weights, WINDOW_WORDS)];
  const from = checkpointBefore(page.checkpoints ?? outline.checkpoints, at);
  const isPaged = page.block(from.block)?.page !== undefined;
  const length = (at - from.position) * WORD_LENGTH + (isPaged ? PAGED_EXCERPT_LENGTH : 2 * SNIPPET_LENGTH);
  const excerpt = readExcerpt(page, from.block, from.offset, length);
  const marks = highlighter.marksIn(excerpt.text);
  if (marks.length === 0) return { snippet: opening(page), block: null, snippetBlock: 0 };
  const best = bestMark(isPaged ? marksByPage(excerpt, marks) : [marks], weights, isAboutIt);
  const block = excerpt.blocks.findLast(({ start }) => start <= best.start);
  const answer = isAboutIt ? null : (block?.index ?? null);
  const shown = toEndOfPart(page, excerpt, block?.index ?? from.block);
  return {
    snippet: cut(shown, pastHeading(page, shown, answer, leadInStart(shown, block?.start ?? 0, best.start))),
    block: answer,
    snippetBlock: block?.index ?? from.block,
  };
}

function marksByPage({ blocks }: Excerpt, marks: readonly TokenMatch[]): TokenMatch[][] {
  const pages = new Map<number | undefined, TokenMatch[]>();
  let i = 0;
  for (const mark of marks) {
    while (blocks[i + 1]?.start <= mark.start) i++;
    entryOf(pages, blocks[i].page, () => []).push(mark);
  }
  return [...pages.values()];
}

/** Of the pages with the weightiest set of distinct words, the first mark, or the one that starts the best stretch. */
function bestMark(pages: readonly TokenMatch[][], weights: readonly number[], takesFirst: boolean): TokenMatch {
  const worths = pages.map((marks) => sumOf(new Set(marks.map(({ word }) => word)), (word) => weights[word]));
  const most = Math.max(...worths);
  const fullest = pages.filter((_, i) => worths[i] * (1 + 1e-9) >= most);
  const marks = fullest.flat();
  if (takesFirst) return marks[0];
  const inText = {
    // The pages are moved apart, so that no stretch spans two.
    at: fullest.flatMap((own, i) => own.map(({ start }) => start + i * SNIPPET_LENGTH)),
    words: marks.map(({ word }) => word),
    isAdjacent: (i: number): boolean => marks[i].start - marks[i - 1].end <= 2,
  };
  return marks[densestStart(inText, weights, SNIPPET_LENGTH - MAX_LEAD_IN)];
}

/** Whether a block of a PDF is on an earlier page than the first of the query's words. */
function precedesWords(text: PageText, block: number, highlighter: Highlighter): boolean {
  const own = text.block(block)?.page;
  if (own === undefined) return false;
  for (const [index, { text: words, page = own }] of text.entries()) {
    if (highlighter.highlightsIn(words).length > 0) return page > own;
    if (index > MAX_INTRODUCTION_BLOCK) break;
  }
  return false;
}

/** Moves `start` past the heading that the hit shows as its section. A PDF's hit shows the page's number instead. */
function pastHeading(page: PageText, { blocks }: Excerpt, answer: number | null, start: number): number {
  const first = blocks.findLastIndex((block) => block.start <= start);
  if (first < 0 || blocks[first].page !== undefined || page.block(blocks[first].index)?.kind === "text") return start;
  const heading = headingOf(page, answer)?.text;
  if (heading === undefined || heading.length > MAX_SECTION_TITLE) return start;
  const next = blocks.findIndex(({ index }, i) => i >= first && page.block(index)?.text !== heading);
  return next > first ? blocks[next].start : start;
}

/** The block of the first paragraph that tells what the page is about. Lists of contents and notices may come before it. */
function introductionOf(page: PageText, highlighter: Highlighter): number | undefined {
  if (page.head.sender !== undefined) return MESSAGE_BODY_BLOCK;
  const paragraphs: number[] = [];
  for (const [index, { kind, text, linked }] of page.entries()) {
    if (index > MAX_INTRODUCTION_BLOCK || paragraphs.length === INTRODUCTION_CHOICES) break;
    if (kind !== "text" || linked || text.length < MIN_INTRODUCTION_LENGTH) continue;
    if (highlighter.highlightsIn(text.slice(0, SNIPPET_LENGTH)).length > 0) return index;
    paragraphs.push(index);
  }
  return paragraphs[0];
}

function opening(page: PageText): string {
  const { description, title, sender } = page.head;
  const first = sender === undefined ? 0 : MESSAGE_BODY_BLOCK;
  const text = repeatsTitle(description, title) ? "" : description.slice(leadingTitleLength(description, title));
  return cut(text ? { text, blocks: [], startsInBlock: false } : readFrom(page, first), 0);
}

function readFrom(page: PageText, block: number): Excerpt {
  return toEndOfPart(page, readExcerpt(page, block, 0, SNIPPET_LENGTH * 2), block);
}

/** Ends the excerpt with the attachment, card or event that `block` is in, since the next has nothing to do with it. */
function toEndOfPart(page: PageText, excerpt: Excerpt, block: number): Excerpt {
  if (!TYPES_WITH_PARTS.has(page.head.type)) return excerpt;
  const { blocks, text } = excerpt;
  const section = page.block(block)?.section;
  const next = blocks.findIndex(({ index }) => index > block && page.block(index)?.section !== section);
  return next > 0
    ? { ...excerpt, text: text.slice(0, blocks[next].start - 1), blocks: blocks.slice(0, next) }
    : excerpt;
}

function readExcerpt(page: PageText, firstBlock: number, offset: number, length: number): Excerpt {
  const excerpt: Excerpt = { text: "", blocks: [], startsInBlock: offset > 0 };
  const { title } = page.head;
  for (const [index, { kind, text, level, page: number }] of page.entries(firstBlock)) {
    const isFirst = excerpt.text === "";
    // The hit shows its title already.
    if ((isFirst || kind === "heading") && isTitleHeading({ text, level }, title)) continue;
    const start =
      (index === firstBlock && offset) || (isFirst && kind === "text" ? leadingTitleLength(text, title) : 0);
    if (!isFirst) excerpt.text += " ";
    excerpt.blocks.push({ index, start: excerpt.text.length, page: number });
    excerpt.text += text
      .slice(start, start + 2 * length)
      .replace(/\s{2,}|[^\S ]/g, " ")
      .trim();
    if (excerpt.text.length >= length || text.length > start + 2 * length) break;
  }
  return excerpt;
}

/** Where to start so that the match at `offset` has some context: at its block or sentence if that is near. */
function leadInStart({ text }: Excerpt, blockStart: number, offset: number): number {
  if (offset - blockStart <= MAX_LEAD_IN) return blockStart;
  const before = text.slice(offset - MAX_LEAD_IN, offset);
  const sentence = [...before.matchAll(/[.!?] |[。！？]/g)].at(-1);
  if (sentence) return offset - MAX_LEAD_IN + sentence.index + sentence[0].length;
  const space = text.indexOf(" ", offset - SHORT_LEAD_IN);
  return space >= 0 && space < offset ? space + 1 : offset - SHORT_LEAD_IN;
}

function cut({ text, blocks, startsInBlock }: Excerpt, start: number): string {
  const startsCleanly =
    start === 0
      ? !startsInBlock
      : blocks.some((block) => block.start === start) || /[.!?] $|[。！？]$/.test(text.slice(start - 2, start));
  let end = Math.min(text.length, start + SNIPPET_LENGTH);
  const space = text.lastIndexOf(" ", end);
  if (end < text.length && space > end - SHORT_LEAD_IN) end = space;
  const body = text.slice(start, end).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
  return `${startsCleanly ? "" : "… "}${body}${end < text.length ? " …" : ""}`;
}

/** Occurrences of the query's words in order, at positions or at offsets in text. */
interface Occurrences {
  at: ArrayLike<number>;
  /** Indexes into the query's words. */
  words: ArrayLike<number>;
  /** Whether the one at an index follows on directly. */
  isAdjacent(index: number): boolean;
}

/** What a word adds when it stands right after another word of the query, as a share of its weight. */
const ADJACENT_BONUS = 0.5;

/** The index of the occurrence that starts the best stretch of at most `width`: the first with the weightiest set of distinct words. */
function densestStart({ at, words, isAdjacent }: Occurrences, weights: readonly number[], width: number): number {
  const counts = weights.map(() => 0);
  const adjacentCounts = weights.map(() => 0);
  const follows = (i: number): boolean => words[i] !== words[i - 1] && isAdjacent(i);
  let worth = 0;
  let best = 0;
  let bestWorth = 0;
  for (let first = 0, end = 0; first < at.length; first++) {
    for (; end < at.length && at[end] - at[first] <= width; end++) {
      if (counts[words[end]]++ === 0) worth += weights[words[end]];
      if (end > first && follows(end) && adjacentCounts[words[end]]++ === 0)
        worth += ADJACENT_BONUS * weights[words[end]];
    }
    if (worth > bestWorth * (1 + 1e-9)) {
      best = first;
      bestWorth = worth;
    }
    const next = first + 1;
    if (--counts[words[first]] === 0) worth -= weights[words[first]];
    if (next < end && follows(next) && --adjacentCounts[words[next]] === 0)
      worth -= ADJACENT_BONUS * weights[words[next]];
  }
  return best;
}
