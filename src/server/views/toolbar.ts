import { lruCache } from "../../base/cache.ts";
import { grouped } from "../../base/format.ts";
import type { SearchResult } from "../../search/types.ts";
import { type Html, type HtmlContent, html } from "./html.ts";
import type { ViewContext } from "./layout.ts";
import { AGES_IN_DAYS, linkTo, type SearchState } from "./search-state.ts";

const MAX_CHOICES = 30;
const LANGUAGE_NAMES = lruCache<string, Intl.DisplayNames>(100);

interface Choice {
  value: string;
  label: string;
  count?: number;
}

export function languageName(tag: string, inLanguage = "en"): string {
  if (!/^[a-z]{2,3}(?:-[a-z]{4})?(?:-[a-z]{2})?$/.test(tag)) return tag;
  const names = LANGUAGE_NAMES.get(inLanguage) ?? new Intl.DisplayNames([inLanguage, "en"], { type: "language" });
  LANGUAGE_NAMES.set(inLanguage, names);
  return names.of(tag) ?? tag;
}

const FACETS = [
  ["source", "Source", (name: string) => name],
  ["site", "Site", (host: string) => host],
  ["type", "Type", (type: string) => (type === "record" ? "Record" : type.toUpperCase())],
  ["language", "Language", languageName],
] as const;

/** The tabs, and a menu for each filter that has a choice to offer. */
export function toolbar(viewContext: ViewContext, state: SearchState, { facets, hits }: SearchResult): Html {
  const link = (changes: Partial<SearchState>, isCurrent: boolean, label: HtmlContent): Html =>
    html`<a href="${linkTo(viewContext, state, changes)}"${isCurrent && html` aria-current="true"`}>${label}</a>`;

  const menu = (name: keyof SearchState, title: string, none: string, choices: readonly Choice[]): Html => {
    const chosen = choices.find(({ value }) => value === state[name]);
    const items = choices.map(({ value, label, count }) => {
      const text = html`<bdi>${label}</bdi>${count !== undefined && html` <span class="count">${grouped(count)}</span>`}`;
      return html`<li>${link({ [name]: value }, value === chosen?.value, text)}</li>`;
    });
    return html`<details class="menu${chosen && " chosen"}" name="menus"><summary>${chosen ? html`<span class="unseen">${title}: </span><bdi>${chosen.label}</bdi>` : title}</summary>
<ul><li>${link({ [name]: undefined }, !chosen, none)}</li>${items}</ul></details>`;
  };

  const facetMenus = FACETS.map(([name, title, labelOf]) => {
    const commonest = Object.entries(facets?.[name] ?? {}).sort((a, b) => b[1] - a[1]);
    const counts = new Map<string, number | undefined>(commonest.slice(0, MAX_CHOICES));
    const chosen = state[name];
    if (chosen && !counts.has(chosen)) counts.set(chosen, undefined);
    const choices = Array.from(counts, ([value, count]) => ({ value, label: labelOf(value), count }));
    return (choices.length > 1 || chosen) && menu(name, title, "All", choices);
  });
  const ages = Object.keys(AGES_IN_DAYS).map((value) => ({ value, label: `Past ${value}` }));

  return html`<div class="toolbar">
<nav class="tabs" aria-label="Kind of result">${link({ tab: undefined }, !state.tab, "Pages")}${link({ tab: "images" }, state.tab === "images", "Images")}</nav>
<nav class="filters" aria-label="Filters">
${state.filter && html`<a class="chip chosen" href="${linkTo(viewContext, state, { filter: undefined })}"><span class="unseen">Remove the filter </span><bdi>${state.filter}</bdi> <span aria-hidden="true">×</span></a>`}
${facetMenus}
${(state.past || hits.some(({ date }) => date !== null)) && menu("past", "Date", "Any time", ages)}
${menu("sort", state.sort === "date" ? "Order" : "Best first", "Best first", [{ value: "date", label: "Newest first" }])}
</nav></div>`;
}
