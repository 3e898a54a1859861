/** A model cannot be had or run. Words still work, so this never ends a crawl or a search. */
export class ModelUnavailable extends Error {}

/** A server will not take these texts, though it may take others. */
export class EmbeddingInputRefused extends ModelUnavailable {}

/** For work that may have to download. */
export interface Loading {
  notify(message: string): void;
  signal: AbortSignal;
}

export type TextRole = "query" | "passage";

export interface ModelTraits {
  /** What finds this very model again. One on the hub has its commit in it. */
  name: string;
  /** Differs between two models whose vectors cannot be compared. */
  identity: string;
  /** The most tokens that it reads of a text. */
  maxTokens: number;
  /** The primary tags of the languages that it knows, or null for all. */
  languages: string[] | null;
}

/** Turns texts into vectors of length 1. */
export interface Encoder {
  readonly traits: ModelTraits;
  /** How many calls it works on at once. */
  readonly concurrency: number;
  embed(texts: readonly string[], role: TextRole, signal?: AbortSignal): Promise<Float32Array[]>;
  close(): void;
}

/** Reads a question with each passage, and gives a logit for how well that answers it. */
export interface CrossEncoder {
  readonly traits: ModelTraits;
  score(question: string, passages: readonly string[]): Promise<number[]>;
  close(): void;
}

export function knowsLanguage({ languages }: Pick<ModelTraits, "languages">, tag: string): boolean {
  return languages === null || tag === "" || languages.includes(tag.split("-", 1)[0]);
}

export function normalised(vector: Float32Array): Float32Array {
  const length = Math.sqrt(vector.reduce((sum, value) => sum + value * value, 0)) || 1;
  return vector.map((value) => value / length);
}
