// The line of a source file at which a snippet has the query's words.

import { partitionPoint, sumOf } from "../../base/collections.ts";
import type { PageText } from "../catalog.ts";
import type { Highlighter } from "./highlighter.ts";

/** A block is longer only in a minified file, whose lines tell nothing. */
const MAX_BLOCK_LENGTH = 65_536;

/** A snippet has its white space collapsed, so texts are compared without any. */
function withoutSpace(text: string): string {
  return text.replace(/\s+/g, "");
}

/**
 * Of the lines that the snippet shows, the first with the weightiest words of the query. `block` is where the snippet
 * starts. Undefined for a page that is no source code, and for a snippet with none of the words.
 */
export function lineOf(
  page: PageText,
  { snippet, block }: { snippet: string; block: number },
  highlighter: Highlighter,
  weights: readonly number[],
): number | undefined {
  const { firstLines } = page.head;
  if (!firstLines) return undefined;
  const shown = snippet.replace(/^… | …$/g, "");
  const lines: { number: number; start: number }[] = [];
  let text = "";
  for (const index of [block, block + 1]) {
    for (const [i, line] of (page.block(index)?.text.slice(0, MAX_BLOCK_LENGTH).split("\n") ?? []).entries()) {
      lines.push({ number: firstLines[index] + i, start: text.length });
      text += withoutSpace(line);
    }
  }
  const start = text.indexOf(withoutSpace(shown));
  if (start < 0) return undefined;
  const wordsByLine = new Map<number, Set<number>>();
  for (const mark of highlighter.marksIn(shown)) {
    const at = start + withoutSpace(shown.slice(0, mark.start)).length;
    const { number } = lines[partitionPoint(lines.length, (i) => lines[i].start <= at) - 1];
    wordsByLine.set(number, (wordsByLine.get(number) ?? new Set<number>()).add(mark.word));
  }
  const weightOf = (words: Set<number>): number => sumOf(words, (word) => weights[word]);
  return [...wordsByLine].sort(([, a], [, b]) => weightOf(b) - weightOf(a))[0]?.[0];
}
