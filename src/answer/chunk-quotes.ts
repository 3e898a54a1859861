import type { Chunk, ChunkPassage } from "../document/chunks.ts";
import { type Block, textOf } from "../document/document.ts";
import { MAX_PASSAGE_LENGTH } from "../document/passages.ts";
import type { Hit } from "../search/types.ts";
import { cite, type Quoted } from "./citation.ts";
import type { Citation } from "./types.ts";

interface QuotedPage {
  hit: Hit;
  blocks: readonly Block[];
}

interface Stretch {
  page: QuotedPage;
  first: ChunkPassage;
  last: ChunkPassage;
}

/** `ranked` are the best first. An answer may run over several chunks, so those of one section share a quote if they fit. */
export function citeChunks(ranked: readonly { page: QuotedPage; chunk: Chunk }[]): Citation[] {
  const stretches: Stretch[] = [];
  for (const { page, chunk } of ranked) {
    const own = { page, first: chunk.passages[0], last: chunk.passages[chunk.passages.length - 1] };
    const fitsWith = (other: Stretch): boolean =>
      other.page === page &&
      other.first.context === own.first.context &&
      quoteOf(joined(other, own)).text.length <= MAX_PASSAGE_LENGTH;
    const at = stretches.findIndex(fitsWith);
    if (at < 0) stretches.push(own);
    else stretches[at] = joined(stretches[at], own);
  }
  return stretches.map((stretch) => cite(stretch.page.hit, stretch.page.blocks, quoteOf(stretch)));
}

function joined(a: Stretch, b: Stretch): Stretch {
  const isBefore = (one: Quoted, other: Quoted): boolean => (one.start - other.start || one.offset - other.offset) < 0;
  return {
    page: a.page,
    first: isBefore(a.first, b.first) ? a.first : b.first,
    last: isBefore(a.last, b.last) ? b.last : a.last,
  };
}

function quoteOf({ page: { blocks }, first, last }: Stretch): Quoted {
  const before = last.start > first.start ? `${textOf(blocks.slice(first.start, last.start))}\n\n`.length : 0;
  const text = textOf(blocks.slice(first.start, last.end)).slice(first.offset, before + last.offset + last.text.length);
  return { start: first.start, end: last.end, offset: first.offset, text };
}
