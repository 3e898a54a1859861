// Chooses among the chunks that words and meaning have found, with a model that reads each beside the question.

import { entryOf } from "../base/collections.ts";
import { type Chunk, type ChunkPassage, chunksOf, textOfChunk } from "../document/chunks.ts";
import type { Block } from "../document/document.ts";
import { type CrossEncoder, knowsLanguage } from "../models/types.ts";
import type { Hit } from "../search/types.ts";
import { citeChunks } from "./chunk-quotes.ts";
import type { Quoted } from "./citation.ts";
import type { Scored } from "./scoring.ts";
import type { Citation } from "./types.ts";

/** How many of the best passages by words, and of the nearest chunks, the model reads. */
const CANDIDATES = { byWords: 12, byMeaning: 20 };
/** What each sign adds to the model's logit. The model sees one chunk, and cannot tell which page is on the subject. */
const SUPPORT = { pageScore: 10, similarity: 6, wordScore: 1.5, lead: 1 };
/** Some chunk must reach this logit. A question that names something which no page has is more likely off the topic. */
const LEAST_LOGIT = { usual: -3, unknownName: 2 };
/** So near a chunk answers without a cross-encoder's word for it, which is hard to get for a text in other words. */
const LEAST_SIMILARITY = 0.44;
const MAX_QUESTION_LENGTH = 600;

export interface ReadPage {
  hit: Hit;
  blocks: readonly Block[];
  /** Its best by their words. Their scores can be compared with other pages'. */
  passages: Scored[];
}

interface Candidate {
  page: ReadPage;
  chunk: Chunk;
  similarity: number;
  /** As a share of the best. */
  wordScore: number;
}

/** The best first, and none unless that answers. Null if the best page is in a language that the model does not know. */
export async function rerankChunks(
  model: CrossEncoder,
  question: { text: string; hasUnknownName: boolean },
  pages: readonly ReadPage[],
  chunkLength: number,
): Promise<Citation[] | null> {
  const isKnown = ({ hit }: ReadPage): boolean => knowsLanguage(model.traits, hit.language);
  if (pages.length > 0 && !isKnown(pages[0])) return null;
  const candidates = candidatesIn(pages.filter(isKnown), chunkLength);
  const texts = candidates.map(({ chunk }) => textOfChunk(chunk));
  const logits = await model.score(question.text.slice(-MAX_QUESTION_LENGTH), texts);
  const answers = ({ similarity }: Candidate, i: number): boolean =>
    question.hasUnknownName
      ? logits[i] >= LEAST_LOGIT.unknownName
      : logits[i] >= LEAST_LOGIT.usual || similarity >= LEAST_SIMILARITY;
  if (!candidates.some(answers)) return [];
  return quotesOf(
    candidates,
    ({ page, chunk, similarity, wordScore }, i) =>
      logits[i] +
      (SUPPORT.pageScore * page.hit.score) / (pages[0].hit.score || 1) +
      SUPPORT.similarity * similarity +
      SUPPORT.wordScore * wordScore +
      SUPPORT.lead * Number(chunk.isLead),
  );
}

export function nearestChunks(pages: readonly ReadPage[], chunkLength: number): Citation[] {
  const near = candidatesIn(pages, chunkLength).filter(({ similarity }) => similarity >= LEAST_SIMILARITY);
  return quotesOf(near, ({ similarity }) => similarity);
}

/** The nearest chunks, and those that hold the best passages by words. Of chunks with one text there is one. */
function candidatesIn(pages: readonly ReadPage[], chunkLength: number): Candidate[] {
  const chunked = new Map<ReadPage, Chunk[]>();
  const chunksIn = (page: ReadPage): Chunk[] =>
    entryOf(chunked, page, ({ hit, blocks }) => chunksOf(hit, blocks, chunkLength));
  const candidates = new Map<string, Candidate>();
  const add = (page: ReadPage, ordinal: number, wordScore = 0, row?: ChunkPassage): void => {
    const whole = chunksIn(page)[ordinal];
    if (!whole?.passages.length) return;
    const chunk = row ? { ...whole, passages: [row] } : whole;
    const similarity = page.hit.chunks?.find((near) => near.ordinal === ordinal)?.similarity ?? 0;
    const text = chunk.passages.map((passage) => passage.text).join();
    const candidate = entryOf(candidates, text, () => ({ page, chunk, similarity, wordScore }));
    candidate.wordScore = Math.max(candidate.wordScore, wordScore);
  };
  const near = pages.flatMap((page) => (page.hit.chunks ?? []).map((chunk) => ({ page, ...chunk })));
  near.sort((a, b) => b.similarity - a.similarity);
  for (const { page, ordinal } of near.slice(0, CANDIDATES.byMeaning)) add(page, ordinal);
  const worded = pages.flatMap((page) => page.passages.map((scored) => ({ page, ...scored })));
  worded.sort((a, b) => b.score - a.score);
  for (const { page, passage, score } of worded.slice(0, CANDIDATES.byWords)) {
    // A long block is cut in other places for chunks, so the piece goes by its middle.
    const middle = passage.offset + passage.text.length / 2;
    const holds = ({ start, end, offset }: Quoted): boolean =>
      start <= passage.start && passage.start < end && offset <= middle;
    const ordinal = chunksIn(page).findLastIndex(({ passages }) => passages.some(holds));
    const own = chunksIn(page)[ordinal]?.passages.find(holds);
    // The other rows of a table are about other things, and would hide this one from the model.
    add(page, ordinal, score / worded[0].score, own && own.labelledText !== own.text ? own : undefined);
  }
  return [...candidates.values()];
}

function quotesOf(candidates: readonly Candidate[], scoreOf: (candidate: Candidate, i: number) => number): Citation[] {
  const scored = candidates.map((candidate, i) => ({ ...candidate, score: scoreOf(candidate, i) }));
  return citeChunks(scored.sort((a, b) => b.score - a.score));
}
