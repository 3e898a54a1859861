// Chooses among the chunks that words and meaning have found, with a model that reads each beside the question.

import { entryOf } from "../base/collections.ts";
import { type Chunk, chunksOf, textOfChunk } from "../document/chunks.ts";
import { type Block, textOf } from "../document/document.ts";
import { MAX_PASSAGE_LENGTH } from "../document/passages.ts";
import { type CrossEncoder, knowsLanguage } from "../models/types.ts";
import type { Hit } from "../search/types.ts";
import { cite, type Quoted } from "./citation.ts";
import type { Scored } from "./scoring.ts";
import type { Citation } from "./types.ts";

export const RERANK = {
  byWords: 10,
  byMeaning: 12,
  leastLogit: -2,
  page: 0,
  similarity: 0,
  words: 0,
  lead: 0,
  extend: 0,
  log: undefined as undefined | ((x: unknown) => void),
};
/** Without a cross-encoder, only so near a chunk is taken for an answer. */
const LEAST_SIMILARITY = 0.5;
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
  wordScore: number;
}

/** The best first, and none unless that answers. Null if the best page is in a language that the model does not know. */
export async function rerankChunks(
  model: CrossEncoder,
  question: string,
  pages: readonly ReadPage[],
  chunkLength: number,
): Promise<Citation[] | null> {
  const isKnown = ({ hit }: ReadPage): boolean => knowsLanguage(model.traits, hit.language);
  if (pages.length > 0 && !isKnown(pages[0])) return null;
  const candidates = candidatesIn(pages.filter(isKnown), chunkLength);
  const logits = await model.score(
    question.slice(-MAX_QUESTION_LENGTH),
    candidates.map(({ chunk }) => textOfChunk(chunk)),
  );
  RERANK.log?.(
    candidates.map((c, i) => ({
      ...citationOf(c),
      logit: logits[i],
      similarity: c.similarity,
      wordScore: c.wordScore,
      page: c.page.hit.score / pages[0].hit.score,
      rank: pages.indexOf(c.page),
      isLead: c.chunk.isLead,
      heading: c.chunk.heading,
      after: textOf(c.page.blocks.slice(c.chunk.passages.at(-1)?.end, (c.chunk.passages.at(-1)?.end ?? 0) + 12)).slice(
        0,
        1200,
      ),
    })),
  );
  if (!logits.some((logit) => logit >= RERANK.leastLogit)) return [];
  return candidates
    .map((candidate, i) => ({ candidate, score: logits[i] }))
    .sort((a, b) => b.score - a.score)
    .map(({ candidate }) => citationOf(candidate));
}

export function nearestChunks(pages: readonly ReadPage[], chunkLength: number): Citation[] {
  const near = candidatesIn(pages, chunkLength).filter(({ similarity }) => similarity >= LEAST_SIMILARITY);
  return near.sort((a, b) => b.similarity - a.similarity).map(citationOf);
}

/** The nearest chunks, and those that hold the best passages by words. Of chunks with one text there is one. */
function candidatesIn(pages: readonly ReadPage[], chunkLength: number): Candidate[] {
  const chunked = new Map<ReadPage, Chunk[]>();
  const chunksIn = (page: ReadPage): Chunk[] =>
    entryOf(chunked, page, ({ hit, blocks }) => chunksOf(hit, blocks, chunkLength));
  const candidates = new Map<string, Candidate>();
  const add = (page: ReadPage, chunk: Chunk | undefined, wordScore = 0): void => {
    if (!chunk?.passages.length) return;
    const ordinal = chunksIn(page).indexOf(chunk);
    const similarity = page.hit.chunks?.find((near) => near.ordinal === ordinal)?.similarity ?? 0;
    const text = chunk.passages.map((passage) => passage.text).join();
    const candidate = entryOf(candidates, text, () => ({ page, chunk, similarity, wordScore }));
    candidate.wordScore = Math.max(candidate.wordScore, wordScore);
  };
  const near = pages.flatMap((page) => (page.hit.chunks ?? []).map((chunk) => ({ page, ...chunk })));
  for (const { page, ordinal } of near.sort((a, b) => b.similarity - a.similarity).slice(0, RERANK.byMeaning))
    add(page, chunksIn(page)[ordinal]);
  const worded = pages
    .flatMap((page) => page.passages.map((scored) => ({ page, ...scored })))
    .sort((a, b) => b.score - a.score);
  for (const { page, passage, score } of worded.slice(0, RERANK.byWords)) {
    // A long block is cut in other places for chunks, so the piece goes by its middle.
    const middle = passage.offset + passage.text.length / 2;
    const holds = ({ start, end, offset }: Quoted): boolean =>
      start <= passage.start && passage.start < end && offset <= middle;
    add(
      page,
      chunksIn(page).findLast(({ passages }) => passages.some(holds)),
      score / worded[0].score,
    );
  }
  return [...candidates.values()];
}

function citationOf({ page: { hit, blocks }, chunk: { passages } }: Candidate): Citation {
  const [first, last] = [passages[0], passages[passages.length - 1]];
  const before = last.start > first.start ? `${textOf(blocks.slice(first.start, last.start))}\n\n`.length : 0;
  const text = textOf(blocks.slice(first.start, last.end)).slice(first.offset, before + last.offset + last.text.length);
  return cite(hit, blocks, { ...first, end: last.end, text: text.slice(0, MAX_PASSAGE_LENGTH) });
}
