import { isQuestion } from "../../answer/question.ts";
import { counted, milliseconds } from "../../base/format.ts";
import type { SearchResult } from "../../search/types.ts";
import { type AnswerOutcome, answerBox, answerOffer } from "./answer-box.ts";
import { hitList } from "./hits.ts";
import { type Html, type HtmlContent, html } from "./html.ts";
import { LENS, layout, sentence, titleOf, type ViewContext } from "./layout.ts";
import { isFiltered, linkTo, NO_FILTERS, pageSizeOf, type SearchState } from "./search-state.ts";
import { toolbar } from "./toolbar.ts";

export interface SearchView {
  state: SearchState;
  pages: number;
  isCrawling: boolean;
  /** Null if nothing was asked, or it was refused. */
  result: SearchResult | null;
  searchId?: string;
  refusal?: string;
  /** Only while the query is being typed. */
  suggestions?: string[];
  /** Of a question, once it has been sent. */
  outcome?: AnswerOutcome;
}

const TIPS = [
  ['"exact phrase"', "These words, in this order"],
  ["-word", "Without this word"],
  ["one OR other", "Either word"],
  ["start*", "Any word that starts so"],
  ["intitle:word", "In the title"],
  ["after:2025", "From that year on"],
];

export function searchPage(viewContext: ViewContext, view: SearchView): Html {
  const { root, settings } = viewContext;
  const { q } = view.state;
  const main = html`<form id="search" class="search" role="search" action="${root}">
<input type="search" name="q" value="${q}" dir="auto" aria-label="Search" placeholder="Search" autocomplete="off" autocapitalize="off" spellcheck="false" aria-keyshortcuts="/"${q === "" && html` autofocus`}>
<button aria-label="Search">${LENS}</button>
</form>
<p id="announcer" class="unseen" role="status"></p>
${results(viewContext, view)}`;
  return layout(viewContext, {
    title: q.trim(),
    isHome: true,
    head: html`<script type="module" src="${root}assets/page.js"></script>`,
    navigation: settings.adminToken !== null && html`<a class="quiet" href="${root}admin">Admin</a>`,
    main,
  });
}

/** All of the page that changes with the query. The page's script asks for this alone. */
export function results(viewContext: ViewContext, view: SearchView): Html {
  const { state, pages, isCrawling, suggestions } = view;
  const { q, page: _page, correct: _correct, ...kept } = state;
  const suggestionLinks = suggestions?.map(
    (text) => html`<a class="chip" dir="auto" href="${linkTo(viewContext, state, { q: text })}">${text}</a>`,
  );
  return html`<div id="results" data-title="${titleOf(viewContext, q.trim())}"${isCrawling && html` data-crawling`}>
${Object.entries(kept).map(([name, value]) => value && html`<input type="hidden" form="search" name="${name}" value="${value}">`)}
${suggestions && html`<div class="suggestions"${suggestions.length > 0 && html` role="group" aria-label="Suggestions"`}>${suggestionLinks}</div>`}
${isCrawling && pages > 0 && html`<p class="banner"><span class="pulse"></span>A crawl is under way, with ${counted(pages, "page")} so far.</p>`}
${body(viewContext, view)}
</div>`;
}

export function hasAnswerBox({ state: { q, tab, page = 1 }, result }: SearchView): boolean {
  return !tab && page === 1 && Boolean(result?.hits.length) && isQuestion(q);
}

function body(viewContext: ViewContext, view: SearchView): HtmlContent {
  const { state, result, refusal, pages } = view;
  if (refusal !== undefined) return stateOf("That search was refused", html`<p>${sentence(refusal)}</p>`);
  if (pages === 0 && !result?.total) return emptyIndex(viewContext, view);
  if (result === null) return welcome(pages);
  const size = pageSizeOf(state);
  const hits = result.hits.slice(0, size);
  if (hits.length === 0)
    return [
      toolbar(viewContext, state, result),
      spelling(viewContext, state, result),
      exclusions(result),
      noticeOf(result),
      noHits(viewContext, view, result),
    ];
  const count = `${result.totalIsExact ? counted(result.total, state.tab ? "image" : "result") : `${counted(result.total, "result")} or more`}`;
  return [
    toolbar(viewContext, state, result),
    html`<p class="summary"><span data-announce>${count}</span> in ${milliseconds(result.tookMs)}</p>`,
    spelling(viewContext, state, result),
    exclusions(result),
    noticeOf(result),
    hasAnswerBox(view) &&
      (view.outcome ? answerBox(viewContext, state, view.outcome) : answerOffer(viewContext, state)),
    hitList(viewContext, hits, view.searchId, state.tab === "images"),
    pager(viewContext, state, result.hits.length > size),
  ];
}

function stateOf(heading: HtmlContent, text: HtmlContent): Html {
  return html`<section class="state"><h2 data-announce>${heading}</h2>${text}</section>`;
}

function welcome(pages: number): Html {
  const tips = TIPS.map(([example, meaning]) => html`<div><dt><code>${example}</code></dt><dd>${meaning}</dd></div>`);
  return stateOf(
    `Search ${counted(pages, "page")}`,
    html`<p>Type a few words, a name or a question. To be more exact:</p><dl class="tips">${tips}</dl>`,
  );
}

function emptyIndex(viewContext: ViewContext, { state, isCrawling }: SearchView): Html {
  if (isCrawling)
    return stateOf(
      html`<span class="pulse"></span>Reading the first pages`,
      html`<p>A crawl is under way, and pages can be found as they come in. <a href="${linkTo(viewContext, state, {})}">Look again</a></p>`,
    );
  const admin =
    viewContext.settings.adminToken !== null && html`, or in <a href="${viewContext.root}admin">the owner’s view</a>`;
  return stateOf(
    "Nothing is indexed yet",
    html`<p>If this is your server, add a site with <code>itsy crawl https://example.com/</code>${admin}.</p><p>If a crawl ended empty, <code>itsy status</code> says why.</p>`,
  );
}

function noHits(viewContext: ViewContext, { state, isCrawling }: SearchView, { total }: SearchResult): Html {
  const link = (changes: Partial<SearchState>, label: string): Html =>
    html`<li><a href="${linkTo(viewContext, state, changes)}">${label}</a></li>`;
  if (total > 0 && state.page) return stateOf("No more results", html`<ul>${link({}, "Back to the first page")}</ul>`);
  return stateOf(
    html`No ${state.tab ? "images" : "results"}${state.q && html` for “<bdi>${state.q}</bdi>”`}`,
    html`<ul>${isCrawling && link({}, "Look again, as more pages are on their way")}${isFiltered(state) && link(NO_FILTERS, "Search without the filters")}${state.tab && link({ tab: undefined }, "Search the pages")}
<li>Try other words, or fewer.</li><li>Type the start of a word with a star, as in <code>config*</code>.</li></ul>`,
  );
}

function spelling(viewContext: ViewContext, state: SearchState, { correction, corrected }: SearchResult): HtmlContent {
  if (correction === null) return null;
  const better = html`<a dir="auto" href="${linkTo(viewContext, state, { q: correction, correct: undefined })}">${correction}</a>`;
  if (!corrected) return html`<p class="spelling" data-announce>Did you mean ${better}?</p>`;
  return html`<p class="spelling"><span data-announce>Showing results for ${better}.</span> <small>Search instead for <a dir="auto" href="${linkTo(viewContext, state, { correct: "false" })}">${state.q}</a></small></p>`;
}

function exclusions({ excluded }: SearchResult): HtmlContent {
  const words = excluded.map((word, i) => html`${i > 0 && ", "}“<bdi>${word}</bdi>”`);
  return words.length > 0 && html`<p class="spelling excluded" data-announce>Leaving out pages with ${words}.</p>`;
}

function noticeOf({ notice }: SearchResult): HtmlContent {
  return notice && html`<p class="spelling excluded">Note: ${notice}.</p>`;
}

function pager(viewContext: ViewContext, state: SearchState, hasNext: boolean): HtmlContent {
  const { page = 1 } = state;
  const link = (to: number, rel: string, label: string): Html =>
    html`<a class="chip" rel="${rel}" href="${linkTo(viewContext, state, { page: to })}">${label}</a>`;
  return (
    (page > 1 || hasNext) &&
    html`<nav class="pager" aria-label="Pages of results">${page > 1 && link(page - 1, "prev", "Previous")}<span>Page ${page}</span>${hasNext && link(page + 1, "next", "Next")}</nav>`
  );
}
