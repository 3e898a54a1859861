import { sumOf } from "../../base/collections.ts";
import type { Facets, SearchResult } from "../../search/types.ts";
import { withoutPort } from "../../url/parts.ts";
import { type Html, type HtmlContent, html } from "./html.ts";
import type { ViewContext } from "./layout.ts";
import { AGES_IN_DAYS, isFiltered, linkTo, type SearchState } from "./search-state.ts";
import type { Wording } from "./wording.ts";

const MAX_CHOICES = 30;
const FACETS = ["source", "site", "type", "language"] as const;

interface Choice {
  value: string;
  label: string;
  count?: number;
}

/** One parameter of the state. `none` is the label for leaving it unset. */
interface Menu {
  name: keyof SearchState;
  title: string;
  none: string;
  choices: Choice[];
}

/** The tabs and the filters. With no `result` there is nothing to offer, but what holds for the next search is shown. */
export function toolbar(viewContext: ViewContext, state: SearchState, result: SearchResult | null): HtmlContent {
  if (result === null && !isFiltered(state) && !state.tab && state.sort !== "date") return null;
  const { wording } = viewContext;
  const link = (changes: Partial<SearchState>, isCurrent: boolean, label: HtmlContent): Html =>
    html`<a href="${linkTo(viewContext, state, changes)}"${isCurrent && html` aria-current="true"`}>${label}</a>`;

  const chip = (name: keyof SearchState, label: string): Html =>
    html`<a class="chip chosen" href="${linkTo(viewContext, state, { [name]: undefined })}" aria-label="${wording.text("remove-filter", { filter: label })}"><bdi>${label}</bdi> <span aria-hidden="true">×</span></a>`;

  const menus = menusOf(wording, state, result).map(({ name, title, none, choices }) => {
    const chosen = choices.find(({ value }) => value === state[name]);
    if (result === null) return chosen && chip(name, chosen.label);
    const items = choices.map(({ value, label, count }) => {
      const text = html`<bdi>${label}</bdi>${count !== undefined && html` <span class="count">${wording.number(count)}</span>`}`;
      return html`<li>${link({ [name]: value }, value === chosen?.value, text)}</li>`;
    });
    return html`<details class="menu${chosen && " chosen"}" name="menus"><summary>${chosen ? html`<span class="unseen">${title}: </span><bdi>${chosen.label}</bdi>` : title}</summary>
<ul><li>${link({ [name]: undefined }, !chosen, none)}</li>${items}</ul></details>`;
  });

  return html`<div class="toolbar">
<nav class="tabs" aria-label="${wording.text("kind-of-result")}">${link({ tab: undefined }, !state.tab, wording.say("pages"))}${link({ tab: "images" }, state.tab === "images", wording.say("images"))}</nav>
<nav class="filters" aria-label="${wording.text("filters")}">${state.filter && chip("filter", state.filter)}${menus}</nav></div>`;
}

/** Those that have a choice to offer, or one to take back. */
function menusOf(wording: Wording, state: SearchState, result: SearchResult | null): Menu[] {
  const menus: Menu[] = FACETS.flatMap((name) => {
    const choices = choicesOf(wording, name, result?.facets?.[name] ?? {}, state[name]);
    return choices.length > 1 || state[name]
      ? { name, title: wording.text(name), none: wording.text("all"), choices }
      : [];
  });
  if (state.past || result?.dated) {
    const ages = Object.keys(AGES_IN_DAYS) as (keyof typeof AGES_IN_DAYS)[];
    const choices = ages.map((value) => ({ value, label: wording.text(`past-${value}`) }));
    menus.push({ name: "past", title: wording.text("date"), none: wording.text("any-time"), choices });
  }
  if (state.sort === "date" || result?.dated) {
    const none = wording.text("best-first");
    const choices = [{ value: "date", label: wording.text("newest-first") }];
    menus.push({ name: "sort", title: state.sort === "date" ? wording.text("order") : none, none, choices });
  }
  return menus;
}

function choicesOf(wording: Wording, name: keyof Facets, counts: Record<string, number>, chosen?: string): Choice[] {
  const entries = Object.entries(counts).sort((a, b) => b[1] - a[1]);
  const values = entries.slice(0, MAX_CHOICES).map(([value]) => value);
  if (chosen && !values.includes(chosen)) values.push(chosen);
  return values.map((value) => ({
    value,
    label: labelOf(wording, name, value),
    count: sumOf(entries, ([other, count]) => (takesIn(name, value, other) ? count : 0)),
  }));
}

/** A count is what its link will find, and `lang:de` finds de-AT too, as `site:` finds subdomains and ports. */
function takesIn(name: keyof Facets, value: string, other: string): boolean {
  if (name === "language") return `${other}-`.startsWith(`${value}-`);
  return value === other || (name === "site" && `.${withoutPort(other)}`.endsWith(`.${value}`));
}

function labelOf(wording: Wording, name: keyof Facets, value: string): string {
  if (name === "language") return wording.languageName(value);
  return name !== "type" ? value : value === "record" ? wording.text("record") : value.toUpperCase();
}
