import { checkpointBefore } from "../../index/outline.ts";
import { END } from "../../index/postings/format.ts";
import { occurrencesIn } from "../position-runs.ts";
import type { Clause } from "../query/clauses.ts";
import { planQuery } from "../query/plan.ts";
import type { SearchRequest } from "../request.ts";
import type { Searcher } from "../searcher.ts";
import { Highlighter } from "./highlighter.ts";

/** The best page for a word may have it only in the links to it. */
const PAGES_TRIED = 3;
const SOFT_HYPHEN = "\u00ad";

/**
 * An indexed form in lower case as the text of a page has it: "read-only" for "readonly", and "größe" for "grosse".
 * Null if no text has it, as when it comes from a URL.
 */
export function writtenForm(searcher: Searcher, request: SearchRequest, form: string): string | null {
  const words = [{ text: form, form, weight: 1, forms: [form], isPrefix: false, follows: true }];
  const clause: Clause = { kind: "word", weight: 1, exact: [form], stems: [] };
  const items = [{ clause, text: form, weight: 1, words, exactForm: form }];
  const plan = { ...planQuery(searcher.vocabulary, { ...request, query: "" }), items };
  const { matches } = searcher.retrieve(plan, { size: PAGES_TRIED, needsAll: true, countUpTo: 0 });
  // A remote index has no matches until its next round. This guess lets the caller ask for all its words in one.
  if (matches.length === 0) return form;
  const details = searcher.detailsOf(plan, matches);
  for (const [i, { outline }] of searcher.evidenceOf(plan, matches).entries()) {
    const [position] = occurrencesIn(details[i].positions, outline.firstShown, END).at;
    if (position === undefined) continue;
    const page = searcher.textOf(searcher.factsOf(matches[i]).id);
    if (!page) return form;
    const highlighter = new Highlighter(words);
    const { block } = checkpointBefore(page.checkpoints ?? outline.checkpoints, position);
    for (const [, { text }] of page.entries(block)) {
      const [mark] = highlighter.marksIn(text);
      if (mark) return text.slice(mark.start, mark.end).replaceAll(SOFT_HYPHEN, "").toLowerCase();
    }
  }
  return null;
}
