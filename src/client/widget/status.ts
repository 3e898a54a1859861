import type { DialogTranslator } from "./language.ts";
import { pagesOf, type SearchState } from "./search-runner.ts";

/** The line under the hits, which a screen reader also speaks. */
export function statusOf(state: SearchState, translator: DialogTranslator): string {
  const { query, results, failure } = state;
  if (failure) return failure.kind === "invalid" ? failure.message : translator.text(`search-${failure.kind}`);
  if (!results) return query.text.trim() && translator.text("searching");
  const { correction, corrected, excluded } = results;
  const parts = [countOf(state, translator)];
  if (corrected && correction) parts.push(translator.text("corrected-to", { query: correction }));
  if (excluded.length > 0) parts.push(translator.text("leaving-out", { words: excluded.join(", ") }));
  return parts.join(" · ");
}

/** It counts hits, as the reader does. A total counts pages, of which several versions or translations make one hit. */
function countOf({ query, hits, results, hasMore }: SearchState, translator: DialogTranslator): string {
  const shown = hits.length;
  if (shown === 0) return translator.text("no-results", { query: query.text.trim() });
  if (!hasMore) return translator.text("result-count", { count: shown });
  if (!results?.totalIsExact) return translator.text("shown-of-many", { shown });
  return translator.text("shown-of-about", { shown, count: Math.ceil((results.total * shown) / pagesOf(hits)) });
}
