// What a model's card asks of its users, for the families whose files or servers do not say it.

import type { TextRole } from "./types.ts";

export interface Conventions {
  prefixes: Record<TextRole, string>;
  pooling: "cls" | "mean" | "max" | "last";
  maxTokens: number;
  languages: string[] | null;
}

const SEARCH_INSTRUCTION = "Represent this sentence for searching relevant passages: ";

/** All that match a name apply, the later over the earlier. */
const FAMILIES: [name: RegExp, conventions: Partial<Conventions>][] = [
  [/\ball-minilm/i, { maxTokens: 256, languages: ["en"] }],
  [/\bparaphrase-multilingual/i, { maxTokens: 128 }],
  [/\be5-(?:small|base|large)/i, { prefixes: { query: "query: ", passage: "passage: " } }],
  [/(?<!multilingual-)\be5-(?:small|base|large)/i, { languages: ["en"] }],
  [/\bnomic-embed-text/i, { prefixes: { query: "search_query: ", passage: "search_document: " }, languages: ["en"] }],
  [/\bnomic-embed-text-v2/i, { languages: null }],
  [/\bbge-|\bmxbai-embed|\barctic-embed/i, { pooling: "cls" }],
  [
    /\bbge-\w+-en\b|\bmxbai-embed-large|\barctic-embed(?!.*v?2)/i,
    { prefixes: { query: SEARCH_INSTRUCTION, passage: "" }, languages: ["en"] },
  ],
];

export function conventionsOf(name: string): Conventions {
  const usual: Conventions = { prefixes: { query: "", passage: "" }, pooling: "mean", maxTokens: 512, languages: null };
  return Object.assign(usual, ...FAMILIES.flatMap(([pattern, own]) => (pattern.test(name) ? own : [])));
}
