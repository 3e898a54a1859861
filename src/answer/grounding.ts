import { isGerman, KnownNames } from "./names.ts";
import { KnownNumbers } from "./numbers.ts";
import type { Citation } from "./types.ts";

/** Links and citations, which `CitationChecker` has checked, and "passage 2". */
const REFERENCE = /(?:https?:\/\/|www\.)[^\s<>"`[\]。，、]*|\[\d+\]|\b(?:passage|source|quote)s? \d{1,2}\b/gi;
/** `1.` or `Step 2:` before a line, and `(3)` anywhere. */
const LIST_NUMBER = /^[ #*>-]*(?:\d{1,2}(?:[.)](?=[ *])|、)|step \d{1,2}\b)|(?<!\S)\(\d\)(?= )/gim;
/** A list that runs on in one line: "Do this: 1. Boil. 2. Pour." */
const INLINE_LIST_NUMBER = /(?<=[.:;] +)\d[.)](?= \p{L})/gu;

/**
 * Why a model's text cannot be shown, or null. It must cite a passage, and its numbers and names must be in the
 * passages that it cites or in the question. The reason leaves out the number or name, which is likely to be wrong.
 */
export function groundingFault(text: string, cited: readonly Citation[], question: string): string | null {
  if (cited.length === 0) return "the model's answer cited no passage";
  if (!/[\p{L}\p{N}]/u.test(text.replace(/\[\d+\]/g, ""))) return "the model's answer had nothing but citations";
  const claims = text.replace(REFERENCE, " ").replace(LIST_NUMBER, "").replace(INLINE_LIST_NUMBER, "");
  const source = [question, ...cited.flatMap(({ title, section, url, quote }) => [title, section, url, quote])].join(
    "\n",
  );
  if (!new KnownNumbers(source).hasAllIn(claims)) return "the model's answer gave a number that its passages lack";
  if (!new KnownNames(source).hasAllIn(claims, isGerman(`${question} ${claims}`)))
    return "the model's answer gave a name that its passages lack";
  return null;
}
