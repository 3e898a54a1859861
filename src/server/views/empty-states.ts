// What the search page shows in place of hits.

import type { MessageKey } from "../../messages/table.ts";
import { type Html, type HtmlContent, html } from "./html.ts";
import type { ViewContext } from "./layout.ts";
import { isFiltered, linkTo, NO_FILTERS, type SearchState } from "./search-state.ts";

function stateOf(heading: HtmlContent, text: HtmlContent): Html {
  return html`<section class="state"><h2 data-announce>${heading}</h2>${text}</section>`;
}

function code(text: string): Html {
  return html`<code dir="auto">${text}</code>`;
}

export function welcome({ wording }: ViewContext, pages: number): Html {
  const word = wording.text("example-word");
  const examples: [string, MessageKey][] = [
    [`"${wording.text("example-phrase")}"`, "tip-phrase"],
    [`-${word}`, "tip-without"],
    [`${word} OR ${wording.text("example-other")}`, "tip-either"],
    [`${wording.text("example-start")}*`, "tip-start"],
    [`intitle:${word}`, "tip-title"],
    ["after:2025", "tip-after"],
  ];
  const tips = examples.map(([example, key]) => html`<div><dt>${code(example)}</dt><dd>${wording.say(key)}</dd></div>`);
  return stateOf(
    wording.say("search-pages", { count: pages }),
    html`<p>${wording.say("tips")}</p><dl class="tips">${tips}</dl>`,
  );
}

export function refused({ wording }: ViewContext, message: string): Html {
  return stateOf(wording.say("query-refused"), html`<p>${wording.explainInFull("query-refused-help", message)}</p>`);
}

export function emptyIndex(viewContext: ViewContext, state: SearchState, isCrawling: boolean): Html {
  const { wording, offersAdmin, root } = viewContext;
  if (isCrawling)
    return stateOf(
      html`<span class="pulse"></span>${wording.say("first-pages")}`,
      html`<p>${wording.say("first-pages-help")} <a href="${linkTo(viewContext, state, {})}">${wording.say("look-again")}</a></p>`,
    );
  const admin = offersAdmin && html` <a href="${root}admin">${wording.say("add-site-as-owner")}</a>`;
  return stateOf(
    wording.say("nothing-indexed"),
    html`<p>${wording.say("add-site", { command: code("itsy crawl https://example.com/") })}${admin}</p>
<p>${wording.say("empty-crawl", { command: code("itsy status") })}</p>`,
  );
}

export function noHits(viewContext: ViewContext, state: SearchState, total: number, isCrawling: boolean): Html {
  const { wording } = viewContext;
  const link = (changes: Partial<SearchState>, key: MessageKey): Html =>
    html`<li><a href="${linkTo(viewContext, state, changes)}">${wording.say(key)}</a></li>`;
  if (total > 0 && state.page)
    return stateOf(wording.say("no-more-results"), html`<ul>${link({}, "to-first-page")}</ul>`);
  return stateOf(
    wording.say(state.tab ? "no-images" : "no-results", { query: html`<bdi>${state.q}</bdi>` }),
    html`<ul>${isCrawling && link({}, "more-on-their-way")}${isFiltered(state) && link(NO_FILTERS, "without-filters")}${state.tab && link({ tab: undefined }, "search-the-pages")}
<li>${wording.say("try-other-words")}</li><li>${wording.say("try-a-star", { example: code("config*") })}</li></ul>`,
  );
}
