import { z } from "zod";
import { MAX_HITS } from "../../search/request.ts";
import type { SearchOptions } from "../../search/types.ts";
import { count, text } from "../routes/schemas.ts";
import { queryString } from "./html.ts";
import type { ViewContext } from "./layout.ts";

const HITS_PER_PAGE = { pages: 10, images: 20 };
export const AGES_IN_DAYS = { week: 7, month: 31, year: 366 };

/** All that the search page shows follows from these parameters, so each state has a URL. */
export const searchState = z.object({
  q: text.default(""),
  tab: z.literal("images").optional(),
  sort: z.enum(["relevance", "date"]).optional(),
  source: text.optional(),
  site: text.optional(),
  type: text.optional(),
  language: text.optional(),
  past: z.enum(["week", "month", "year"]).optional(),
  filter: text.optional(),
  "prefer-language": text.optional(),
  correct: z.literal("false").optional(),
  page: count(1, MAX_HITS / HITS_PER_PAGE.pages).optional(),
});

export type SearchState = z.infer<typeof searchState>;

export const NO_FILTERS = {
  source: undefined,
  site: undefined,
  type: undefined,
  language: undefined,
  past: undefined,
  filter: undefined,
};

export function isFiltered(state: SearchState): boolean {
  return Object.keys(NO_FILTERS).some((name) => state[name as keyof typeof NO_FILTERS]);
}

export function pageSizeOf({ tab }: SearchState): number {
  return HITS_PER_PAGE[tab ?? "pages"];
}

/** Any change but a new page leads back to the first. */
export function linkTo({ root }: ViewContext, state: SearchState, changes: Partial<SearchState>): string {
  return root + queryString({ ...state, ...changes, page: changes.page === 1 ? undefined : changes.page });
}

/** What the menus have chosen, as a query. The state's own `filter` came with a link, and is no choice of theirs. */
function choicesOf({ source, site, type, language, past }: SearchState): string {
  const since = past && new Date(Date.now() - AGES_IN_DAYS[past] * 86_400_000).toISOString().slice(0, 10);
  return Object.entries({ source, site, filetype: type, lang: language, after: since })
    .flatMap(([name, value]) => (value ? `${name}:"${value}"` : []))
    .join(" ");
}

/** All that narrows the search. */
export function filterOf(state: SearchState): string {
  return `${choicesOf(state)} ${state.filter ?? ""}`.trim();
}

/** For a search within the state's `filter`. It asks for one hit more than is shown, to learn of a next page. */
export function optionsOf(state: SearchState): SearchOptions {
  const size = pageSizeOf(state);
  const offset = ((state.page ?? 1) - 1) * size;
  return {
    offset,
    limit: offset + size < MAX_HITS ? size + 1 : size,
    filter: choicesOf(state),
    sort: state.sort,
    preferLanguage: state["prefer-language"],
    images: state.tab === "images",
    correct: state.correct === undefined,
    facets: true,
    prefix: true,
  };
}
