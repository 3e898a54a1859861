import type { ModelOptions } from "../config/option-types.ts";
import type { Block } from "../document/document.ts";
import type { CrossEncoder } from "../models/types.ts";
import type { SearchOptions, SearchResult } from "../search/types.ts";

/** The pages that answers are drawn from. */
export interface AnswerCorpus {
  search(query: string, options: SearchOptions): Promise<SearchResult>;
  /** Null if the page has been blocked or removed since the search. */
  read(url: string): Promise<{ blocks: Block[] } | null>;
  /** The part of it that matches a query. */
  within(filter: string): AnswerCorpus;
  /** Null unless the pages are embedded. `rerankModel` replaces the cross-encoder that the database remembers. */
  meaning(rerankModel?: string): Promise<CorpusMeaning | null>;
}

export interface CorpusMeaning {
  chunkLength: number;
  /** Null if there is none, or it is unavailable. */
  withCrossEncoder<Result>(work: (model: CrossEncoder) => Promise<Result>): Promise<Result | null>;
}

export interface Citation {
  /** It leads to the section, where the page has a link to it. */
  url: string;
  /** The page's. */
  title: string;
  /** The page's, as in a hit. */
  type: string;
  /** The heading or term that the quote stands under. */
  section: string | null;
  /** Plain text, just as the page has it. */
  quote: string;
  /** The UTF-16 ranges of `quote` that are samples of code. */
  code: [start: number, end: number][];
}

export interface Answer {
  /** Plain text. In a model's answer, `[1]` stands for the first citation. */
  answer: string;
  /** Empty if nothing answers. */
  citations: Citation[];
  /** The model that wrote the answer. Null if it is a quote. */
  model: string | null;
  /** Why the model's answer is not given, or should be doubted. */
  notice: string | null;
  /** All that was retrieved, the best first. */
  passages: Citation[];
}

export interface AskOptions extends ModelOptions {
  /** A query that the pages must match. */
  filter?: string;
  /** False to go by words alone, in a database that is embedded. */
  meaning?: boolean;
  /** The cross-encoder that chooses the quote, or `none`. By default it is the one that the database remembers. */
  rerankModel?: string;
  /** False to quote, even if a model is named. */
  llm?: boolean;
  /** Default `ITSY_LLM_KEY`. */
  llmKey?: string;
  /** Is given the best passage before the model is called, to show while it works. */
  onQuote?: (quote: Citation) => void;
  /**
   * Is given the model's text up to each citation, once its numbers and names are checked. If the model then fails, or
   * the rest fails the checks, the answer is a quote.
   */
  onText?: (text: string) => void;
  signal?: AbortSignal;
}
