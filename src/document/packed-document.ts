import { createHash } from "node:crypto";
import { encodeBlockSummaries } from "./block-summary.ts";
import type { Block, Document } from "./document.ts";
import { detectLanguage } from "./language.ts";
import { encodeDocument } from "./stored-document.ts";

/** A document made ready for the store. */
export interface PackedDocument {
  bytes: Uint8Array;
  blockSummaries: Uint8Array;
  /** Equal for two documents only if all of them is. */
  hash: string;
  /** Equal for two documents that read the same. */
  textHash: string;
  language: string;
}

export function contentHash(...parts: (string | Uint8Array)[]): string {
  const hash = createHash("sha1");
  for (const part of parts) hash.update(part);
  return hash.digest("base64url").slice(0, 16);
}

/** `fallbackLanguage` is for a document that states none, and whose text does not tell. */
export async function packDocument(document: Document, fallbackLanguage: string): Promise<PackedDocument> {
  const language = document.language || (await detectLanguage(document, fallbackLanguage));
  const bytes = encodeDocument({ ...document, language });
  const summaries = encodeBlockSummaries(document);
  // Only web pages are made from templates.
  const blockSummaries = document.type === "html" ? summaries : new Uint8Array();
  return { bytes, blockSummaries, hash: contentHash(bytes), textHash: textHashOf(document, summaries), language };
}

const MAX_NOTICE_BLOCKS = 30;

// A notice that stands in for every page of a site often differs from one to the next by a time, an id or the path.
function textHashOf({ title, blocks }: Document, blockSummaries: Uint8Array): string {
  if (blocks.length > MAX_NOTICE_BLOCKS) return contentHash(title, blockSummaries);
  const wordsOf = ({ text }: Block): string[] =>
    /[\d/]|\s\s|[^\S ]/.test(text) ? text.split(/\s+/).filter((word) => !/[\d/]/.test(word)) : [text];
  return contentHash(title, blocks.flatMap(wordsOf).join(" "));
}
