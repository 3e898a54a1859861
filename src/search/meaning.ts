// What a search by meaning asks of an index, and gets from it.

import { shorten } from "../document/plain-text.ts";
import { parseQuery, type QueryNode } from "./query/syntax.ts";

/** A small model reads no more of a query, and a server may refuse more. */
const MAX_LENGTH = 1000;

/** What one model's vectors are like. A database has those of one space at a time. */
export interface VectorSpace {
  id: string;
  dimensions: number;
  /** In characters. */
  chunkLength: number;
  /** The primary tags of the languages whose pages are embedded, or null for all. */
  languages: string[] | null;
  /** The cosine of a query and a text that have nothing to do with each other. It is 0 for some models, and 0.7 for others. */
  baseline: number;
}

export interface QueryVector {
  /** Of length 1. */
  vector: Float32Array;
  space: VectorSpace;
}

export interface NearChunk {
  /** Its index among the page's chunks. */
  ordinal: number;
  /** The block at which it starts. */
  block: number;
  /** The cosine, rescaled so that the space's baseline is 0. */
  similarity: number;
}

export interface NearPage {
  url: string;
  /** The nearest first. */
  chunks: NearChunk[];
  /** How many it has in all. */
  chunkCount: number;
}

/** The words of a query that have a meaning, without its filters and exclusions. It is "" if a model could make nothing of them. */
export function meaningOf(query: string, { languages }: VectorSpace): string {
  const wordsIn = (node: QueryNode): string[] =>
    "nodes" in node ? node.nodes.flatMap(wordsIn) : node.kind === "text" || node.kind === "phrase" ? [node.text] : [];
  const text = parseQuery(query).flatMap(wordsIn).join(" ");
  // In a lone `.open` or `--force` the sign is the point, and a model reads past it.
  if (/^[^\p{L}\p{N}]\S*$/u.test(text)) return "";
  const isEnglishOnly = languages?.join() === "en";
  return (isEnglishOnly ? /\p{Script=Latin}{2}/u : /\p{L}/u).test(text) ? shorten(text, MAX_LENGTH) : "";
}
