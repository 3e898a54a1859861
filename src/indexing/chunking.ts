import { createHash } from "node:crypto";
import { unpackVarints } from "../base/bytes.ts";
import { chunksOf, textOfChunk } from "../document/chunks.ts";
import { StoredDocument } from "../document/stored-document.ts";
import { knowsLanguage } from "../models/types.ts";
import type { VectorSpace } from "../search/meaning.ts";
import type { Store } from "../storage/store.ts";
import type { ChunkablePage, PageChunks } from "../storage/vectors.ts";
import { isDigestPage } from "./index-document.ts";

/** As many as a number holds exactly. */
const HASH_DIGITS = 13;

export interface ChunkText {
  text: string;
  hash: number;
  block: number;
}

/** A page in a language that the model does not know has no chunks, and is left to words. */
export function chunkPage(
  page: ChunkablePage,
  space: VectorSpace,
): Omit<PageChunks, "chunks"> & { chunks: ChunkText[] } {
  const stored = new StoredDocument(page.document, unpackVarints(page.template));
  if (!knowsLanguage(space, stored.head.language)) return { ...page, chunks: [], leads: 0 };
  const indexes = Array.from(stored.entries(), ([index]) => index);
  const all = chunksOf(stored.head, stored.blocks(), space.chunkLength);
  const chunks = all.map((chunk) => {
    const text = textOfChunk(chunk);
    const hash = Number.parseInt(createHash("sha256").update(text).digest("hex").slice(0, HASH_DIGITS), 16);
    return { text, hash, block: indexes[chunk.passages[0]?.start] ?? 0 };
  });
  // Release notes are long and seldom wanted, so they wait for the last pass.
  const leads = isDigestPage(page.url, stored.head.title)
    ? Math.min(1, all.length)
    : all.filter(({ isLead }) => isLead).length;
  return { ...page, chunks, leads };
}

/** Brings the chunks of these pages, or of all, up to date, and deletes the vectors of text that has gone. It needs no model. */
export async function updateChunks({ vectors }: Store, urls?: readonly string[], signal?: AbortSignal): Promise<void> {
  const space = (await vectors.state())?.space;
  if (!space) return;
  for await (const pages of vectors.unchunked(urls)) {
    signal?.throwIfAborted();
    const chunked = pages.map((page) => {
      const { chunks, ...rest } = chunkPage(page, space);
      return { ...rest, chunks: chunks.map(({ hash, block }) => ({ hash, block })) };
    });
    await vectors.saveChunks(space, chunked);
  }
  await vectors.sweep(space, urls);
}
