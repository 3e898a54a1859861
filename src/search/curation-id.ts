import { formsOf } from "../analysis/tokens.ts";
import { contentHash } from "../document/content-hash.ts";
import type { Curation } from "./curations.ts";
import { pinWordsOf } from "./ranking/rank.ts";

/** Two curations have the same id if they are about the same words or glob, so that only one of them can hold. */
export function curationIdOf(curation: Curation): string {
  return contentHash(JSON.stringify([curation.kind, subjectOf(curation)]));
}

/** `curations` with `added` at the end, in place of any with its id. */
export function withAdded(curations: readonly Curation[], added: Curation): Curation[] {
  const id = curationIdOf(added);
  return [...curations.filter((one) => curationIdOf(one) !== id), added];
}

function subjectOf(curation: Curation): string[] {
  if (curation.kind === "synonym") return curation.words.map((word) => formsOf(word).join(" ")).sort();
  return curation.kind === "pin" ? pinWordsOf(curation.query) : [curation.glob];
}
