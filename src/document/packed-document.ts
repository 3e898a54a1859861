import { createHash } from "node:crypto";
import { encodeBlockSummaries } from "./block-summary.ts";
import type { Block, Document } from "./document.ts";
import { detectLanguage } from "./language.ts";
import { encodeDocument } from "./stored-document.ts";

/** An encoded document with its hashes, ready to be stored. */
export interface PackedDocument {
  bytes: Uint8Array;
  blockSummaries: Uint8Array;
  /** A hash of the whole encoded document. */
  hash: string;
  /** A hash of the title and text, to find duplicates. */
  textHash: string;
  language: string;
}

export function contentHash(...parts: (string | Uint8Array)[]): string {
  const hash = createHash("sha1");
  for (const part of parts) hash.update(part);
  return hash.digest("base64url").slice(0, 16);
}

/** `fallbackLanguage` is used if the document declares no language and none is detected. */
export async function packDocument(document: Document, fallbackLanguage: string): Promise<PackedDocument> {
  const language = document.language || (await detectLanguage(document, fallbackLanguage));
  const bytes = encodeDocument({ ...document, language });
  const summaries = encodeBlockSummaries(document);
  // Only web pages are made from templates.
  const blockSummaries = document.type === "html" ? summaries : new Uint8Array();
  return { bytes, blockSummaries, hash: contentHash(bytes), textHash: textHashOf(document, summaries), language };
}

const MAX_NOTICE_BLOCKS = 30;

// An error page served for every URL often varies by a time, an id or the path. So in short documents, words with
// digits or slashes are left out of the hash.
function textHashOf({ title, blocks }: Document, blockSummaries: Uint8Array): string {
  if (blocks.length > MAX_NOTICE_BLOCKS) return contentHash(title, blockSummaries);
  const wordsOf = ({ text }: Block): string[] =>
    /[\d/]|\s\s|[^\S ]/.test(text) ? text.split(/\s+/).filter((word) => !/[\d/]/.test(word)) : [text];
  return contentHash(title, blocks.flatMap(wordsOf).join(" "));
}
