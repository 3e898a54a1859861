// A query's hits, the forms that change them, and the synonyms, pins and boosts in force.
import { counted } from "../../../base/format.ts";
import type { Curation } from "../../../search/curations.ts";
import type { Hit, SearchResult } from "../../../search/types.ts";
import type { Comparison, ListedCuration } from "../../curations.ts";
import { type Html, type HtmlContent, html, queryString } from "../html.ts";
import type { ViewContext } from "../layout.ts";
import { pageLink, readable } from "../links.ts";
import { type AdminContext, adminLayout, card } from "./layout.ts";

/** What the page's forms send. A pin is for the query `q`. */
export type TuningFields = {
  q: string;
  kind?: Curation["kind"];
  words?: string;
  url?: string;
  glob?: string;
  factor?: string;
};

export interface Trial {
  result?: SearchResult;
  comparison?: Comparison;
  /** The pages that may be meant, if words were typed in place of a pin's URL. */
  candidates?: SearchResult;
  problem?: string;
}

const USUAL_FACTOR = "2";

/** For the lists of queries. */
export function tuningLink({ root }: ViewContext, query: string): Html {
  return html`<a href="${root}admin/tuning${queryString({ q: query })}" title="Try it, and fix it"><bdi>${query}</bdi></a>`;
}

export function tuningView(
  viewContext: AdminContext,
  asked: TuningFields,
  { result, comparison, candidates }: Trial,
  curations: readonly ListedCuration[],
): Html {
  const { root } = viewContext;
  const { q } = asked;
  const pinLink = ({ url, title }: Hit): Html =>
    html`<a class="button" href="${root}admin/tuning${queryString({ q, kind: "pin", url })}">Pin<span class="unseen"> ${title}</span></a>`;
  return adminLayout(viewContext, "Tuning", [
    card("Try a query", [
      html`<form class="inline-form" action="${root}admin/tuning"><label class="grow">Query<input name="q" dir="auto" required value="${q}"></label><button${!result && html` class="primary"`}>Try</button></form>`,
      !result &&
        html`<p class="quiet">See what it finds, and what a synonym, a pin or a boost would change. It is not recorded. <a href="${root}admin/searches">Searches</a> lists the queries that found nothing or led to no click.</p>`,
    ]),
    comparison && comparisonCard(viewContext, asked, comparison),
    candidates && card("Choose the page to pin", hitList(viewContext, candidates, pinLink)),
    result &&
      html`<div class="columns">${!comparison && !candidates && card("Hits", hitList(viewContext, result, pinLink))}${card("Fix it", changeForms(viewContext, asked))}</div>`,
    card("Synonyms, pins and boosts", curationList(viewContext, curations, q)),
  ]);
}

function hidden(values: Record<string, string | undefined>): HtmlContent {
  return Object.entries(values).map(
    ([name, value]) => value !== undefined && html`<input type="hidden" name="${name}" value="${value}">`,
  );
}

function changeForms({ root }: ViewContext, { q, words = `${q}, `, url, glob, factor }: TuningFields): HtmlContent {
  const form = (kind: Curation["kind"], heading: string, hint: string, inputs: Html): Html =>
    html`<h3>${heading}</h3><p class="quiet">${hint}</p>
<form class="inline-form" action="${root}admin/tuning">${hidden({ q, kind })}${inputs}<button>Preview<span class="unseen"> the ${kind}</span></button></form>`;
  return [
    form(
      "synonym",
      "Synonym",
      "If the pages use other words than people search for.",
      html`<label class="grow">Words or phrases, with commas between<input name="words" dir="auto" required value="${words}"></label>`,
    ),
    form(
      "pin",
      "Pin",
      "If one page should come first for this query.",
      html`<label class="grow">The page’s URL, or words that find it<input name="url" dir="auto" required autocapitalize="off" value="${url}"></label>`,
    ),
    form(
      "boost",
      "Boost",
      "If some pages should rank higher for every query, or with a factor below 1, lower.",
      html`<label class="grow">Glob<input name="glob" required autocapitalize="off" spellcheck="false" placeholder="/guide/**" value="${glob}"></label>
<label class="short">Factor<input name="factor" type="number" step="any" min="0" max="1000" required value="${factor ?? USUAL_FACTOR}"></label>`,
    ),
  ];
}

function comparisonCard(viewContext: ViewContext, asked: TuningFields, { curation, before, after }: Comparison): Html {
  const { root } = viewContext;
  const places = before.hits.map(({ url }) => url);
  const isSame = places.length === after.hits.length && after.hits.every(({ url }, i) => url === places[i]);
  const movement = ({ url }: Hit, place: number): HtmlContent => {
    const rise = places.indexOf(url) - place;
    if (!places.includes(url)) return html`<span class="badge">new</span>`;
    return (
      rise !== 0 &&
      html`<span class="badge${rise < 0 && " skipped"}">${rise > 0 ? "up" : "down"} ${Math.abs(rise)}</span>`
    );
  };
  return card("Preview", [
    html`<p>${describe(curation)}</p><p class="quiet" role="status">${isSame && "It does not change this query’s first hits. "}It is not saved yet.</p>`,
    html`<form class="actions" method="post" action="${root}admin/tuning/add">${hidden(asked)}<button class="primary">Save the ${curation.kind}</button><a class="button" href="${root}admin/tuning${queryString({ q: asked.q })}">Cancel</a></form>`,
    html`<div class="columns"><div id="before"><h3>Before</h3>${hitList(viewContext, before)}</div><div id="after"><h3>After</h3>${hitList(viewContext, after, movement)}</div></div>`,
  ]);
}

function hitList(
  viewContext: ViewContext,
  { total, totalIsExact, correction, corrected, hits }: SearchResult,
  asideOf?: (hit: Hit, place: number) => HtmlContent,
): HtmlContent {
  if (hits.length === 0) return html`<p class="quiet">No page matches.</p>`;
  const row = (hit: Hit, place: number): Html =>
    html`<li><div><p>${place + 1}. <a href="${pageLink(viewContext, hit.url, hit.type)}"><bdi>${hit.title}</bdi></a></p><p class="path"><bdi dir="ltr">${readable(hit.url)}</bdi></p></div>${asideOf?.(hit, place)}</li>`;
  return html`<p class="quiet">${counted(total, "page matches", "pages match")}${!totalIsExact && ", or more"}.${corrected && html` These are for “<bdi>${correction}</bdi>”.`}</p>
<ol class="rows unwrapped">${hits.map(row)}</ol>`;
}

function describe(curation: Curation): HtmlContent {
  const strong = (words: string): Html => html`<strong><bdi>${words}</bdi></strong>`;
  if (curation.kind === "synonym")
    return html`Synonym: ${curation.words.map((word, i) => [i > 0 && " = ", strong(word)])}`;
  if (curation.kind === "pin")
    return html`Pin: ${strong(curation.query)} finds <bdi dir="ltr">${readable(curation.url)}</bdi> first`;
  return html`Boost: ${strong(curation.glob)} × ${curation.factor}`;
}

function curationList({ root }: ViewContext, curations: readonly ListedCuration[], q: string): HtmlContent {
  if (curations.length === 0) return html`<p class="quiet">There are none yet, here or in itsy.toml.</p>`;
  const row = (curation: ListedCuration): Html => {
    const aside =
      curation.origin === "config"
        ? html`<span class="badge skipped">itsy.toml</span>`
        : html`<form method="post" action="${root}admin/tuning/remove">${hidden({ q })}<button name="id" value="${curation.id}">Remove<span class="unseen"> ${describe(curation)}</span></button></form>`;
    return html`<li><div><p>${describe(curation)}</p>${curation.overridden && html`<p class="quiet">One that was saved here holds in its place.</p>`}</div>${aside}</li>`;
  };
  return html`<ul id="curations" class="rows unwrapped">${curations.map(row)}</ul>
<p class="quiet">What is saved here is stored with the database. It wins over itsy.toml where both pin the same words or boost the same glob.</p>`;
}
