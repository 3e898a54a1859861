import { contentHash } from "./content-hash.ts";
import type { Block, Document, NameOnlyCause, Scan } from "./document.ts";
import { detectLanguage } from "./language.ts";
import { type PackedBlocks, packBlocks } from "./packed-blocks.ts";
import { encodeDocument, StoredBlocks } from "./stored-document.ts";

/** An encoded document with its hashes, ready to be stored. */
export interface PackedDocument {
  bytes: Uint8Array;
  blockSummaries: Uint8Array;
  /** A hash of the whole encoded document. */
  hash: string;
  /** A hash of the title and text, to find duplicates. */
  textHash: string;
  language: string;
  nameOnly?: NameOnlyCause;
  scan?: Scan;
  isContainer?: true;
}

/** A document whose blocks are packed. Those of most web pages never become objects. */
export interface ParsedDocument extends Omit<Document, "blocks"> {
  blocks: PackedBlocks;
}

export function withPackedBlocks(document: Document): ParsedDocument {
  return { ...document, blocks: packBlocks(document.blocks, document) };
}

export function unpackBlocks({ chunks }: PackedBlocks): Block[] {
  return new StoredBlocks(chunks).all();
}

/** `fallbackLanguage` is used if the document declares no language and none is detected. */
export async function packDocument(document: ParsedDocument, fallbackLanguage: string): Promise<PackedDocument> {
  const { blocks, images, ...head } = document;
  head.language ||= await detectLanguage(blocks.languageSample, fallbackLanguage);
  const bytes = encodeDocument(head, images, blocks.chunks);
  // Only web pages are made from templates.
  const blockSummaries = head.type === "html" ? blocks.summaries : new Uint8Array();
  const { language, nameOnly, scan, isContainer } = head;
  return {
    bytes,
    blockSummaries,
    hash: contentHash(bytes),
    textHash: blocks.textHash,
    language,
    nameOnly,
    scan,
    isContainer,
  };
}
