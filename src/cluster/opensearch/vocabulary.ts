import { addTo, compareText } from "../../base/collections.ts";
import type { Vocabulary } from "../../search/searcher.ts";
import type { Statistics } from "../../search/statistics.ts";
import { shelfOf } from "./concordance.ts";
import type { Lookup } from "./lookups.ts";
import { impactQuery, termQuery } from "./queries.ts";
import { type Answer, columns, concordanceIn, requestOf, shelfField } from "./searches.ts";

/** OpenSearch cannot list terms, so completions are counted in so many of the pages that have one. */
const COMPLETION_SAMPLE = 200;
const MAX_EDITS = 2;
const MAX_NEAR_WORDS = 50;

export interface VocabularySources {
  statistics(): Statistics;
  /** For what a query's weights depend on, and for what is asked once they are known. */
  counts: Lookup<string, Answer>;
  tests: Lookup<string, Answer>;
  /** From the pages that have been found so far, which are the only ones that its forms are looked for in. */
  formsOf(stem: string): string[];
}

/** Until an answer has come, each method guesses what leads to the fewest further questions. */
export class RemoteVocabulary implements Vocabulary {
  readonly #sources: VocabularySources;
  readonly #completions = new WeakMap<Answer, [string, number][]>();

  constructor(sources: VocabularySources) {
    this.#sources = sources;
  }

  get statistics(): Statistics {
    return this.#sources.statistics();
  }

  docFrequency(term: string): number {
    const request = requestOf({ size: 0, track_total_hits: true, query: termQuery(term) });
    return this.#sources.counts.get(request)?.hits.total.value ?? 1;
  }

  formsOf(stem: string): string[] {
    return this.#sources.formsOf(stem);
  }

  completionsOf(prefix: string): [word: string, docFrequency: number][] {
    if (prefix === "") return [];
    const answer = this.#sources.counts.get(
      requestOf({
        size: COMPLETION_SAMPLE,
        track_total_hits: true,
        query: { prefix: { text: prefix } },
        sort: [{ prior: "desc" }, "url"],
        ...columns(shelfField(shelfOf(prefix))),
      }),
    );
    if (!answer) return [];
    const completions = this.#completions.get(answer) ?? completionsIn(answer, prefix);
    this.#completions.set(answer, completions);
    return completions;
  }

  nearWords(typed: string, edits: number, prefix: string): Map<string, number> {
    const term = {
      field: "text",
      analyzer: "keyword",
      suggest_mode: "always",
      max_edits: Math.min(edits, MAX_EDITS),
      prefix_length: prefix.length,
      min_word_length: 2,
      size: MAX_NEAR_WORDS,
    };
    const answer = this.#sources.tests.get(requestOf({ size: 0, suggest: { near: { text: typed, term } } }));
    return new Map(answer?.suggest.near[0]?.options.map(({ text, freq }) => [text, freq]));
  }

  isOnAnyPage(form: string): boolean {
    return this.docFrequency(form) > 0 || this.hasMatch(impactQuery(form, 1));
  }

  hasMatch(query: object): boolean {
    const answer = this.#sources.tests.get(requestOf({ size: 0, terminate_after: 1, query }));
    return answer === undefined || answer.hits.total.value > 0;
  }
}

function completionsIn({ hits: { total, hits } }: Answer, prefix: string): [string, number][] {
  const frequencies = new Map<string, number>();
  for (const hit of hits)
    for (const form of concordanceIn(hit).startingWith(prefix)) addTo(frequencies, form, total.value / hits.length);
  return [...frequencies].sort((a, b) => b[1] - a[1] || compareText(a[0], b[0]));
}
