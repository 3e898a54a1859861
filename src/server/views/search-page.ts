import { isQuestion } from "../../answer/question.ts";
import { MAX_HITS } from "../../search/request.ts";
import type { SearchResult } from "../../search/types.ts";
import { type AnswerOutcome, answerBox, answerOffer } from "./answer-box.ts";
import { emptyIndex, noHits, refused, welcome } from "./empty-states.ts";
import { hitList } from "./hits.ts";
import { type Html, type HtmlContent, html } from "./html.ts";
import { LENS, layout, titleOf, type ViewContext } from "./layout.ts";
import { linkTo, pageSizeOf, type SearchState } from "./search-state.ts";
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

export function searchPage(viewContext: ViewContext, view: SearchView): Html {
  const { root, wording } = viewContext;
  const label = wording.text("search");
  const { q } = view.state;
  const main = html`<form id="search" class="search" role="search" action="${root}" data-unreachable="${wording.text("search-unreachable")} ${wording.text("press-enter-to-retry")}">
<input type="search" name="q" value="${q}" dir="auto" aria-label="${label}" placeholder="${label}" autocomplete="off" autocapitalize="off" spellcheck="false" aria-keyshortcuts="/"${q === "" && html` autofocus`}>
<button aria-label="${label}">${LENS}</button>
</form>
<p id="announcer" class="unseen" role="status"></p>
${results(viewContext, view)}`;
  return layout(viewContext, {
    title: q.trim(),
    isHome: true,
    head: html`<script type="module" src="${root}assets/page.js"></script>`,
    navigation: viewContext.offersAdmin && html`<a class="quiet" href="${root}admin">${wording.say("admin")}</a>`,
    main,
  });
}

/** All of the page that changes with the query. The page's script asks for this alone. */
export function results(viewContext: ViewContext, view: SearchView): Html {
  const { wording } = viewContext;
  const { state, pages, isCrawling, suggestions } = view;
  const { q, page: _page, correct: _correct, ...kept } = state;
  const suggestionLinks = suggestions?.map(
    (text) => html`<a class="chip" dir="auto" href="${linkTo(viewContext, state, { q: text })}">${text}</a>`,
  );
  return html`<div id="results" data-title="${titleOf(viewContext, q.trim())}"${view.searchId !== undefined && html` data-search="${view.searchId}"`}${isCrawling && html` data-crawling`}>
${Object.entries(kept).map(([name, value]) => value && html`<input type="hidden" form="search" name="${name}" value="${value}">`)}
${suggestions && html`<div class="suggestions"${suggestions.length > 0 && html` role="group" aria-label="${wording.text("suggestions")}"`}>${suggestionLinks}</div>`}
${isCrawling && pages > 0 && html`<p class="banner"><span class="pulse"></span>${wording.say("crawling", { count: pages })}</p>`}
${body(viewContext, view)}
</div>`;
}

export function hasAnswerBox({ state: { q, tab, page = 1 }, result }: SearchView): boolean {
  return !tab && page === 1 && Boolean(result?.hits.length) && isQuestion(q);
}

function body(viewContext: ViewContext, view: SearchView): HtmlContent {
  const { wording } = viewContext;
  const { state, result, refusal, pages, isCrawling } = view;
  const bare = (content: Html): HtmlContent => [toolbar(viewContext, state, null), content];
  if (refusal !== undefined) return bare(refused(viewContext, refusal));
  if (pages === 0 && !result?.total) return bare(emptyIndex(viewContext, state, isCrawling));
  if (result === null) return bare(welcome(viewContext, pages));
  const size = pageSizeOf(state);
  const hits = result.hits.slice(0, size);
  const notes = [
    spelling(viewContext, state, result),
    exclusions(viewContext, result),
    result.notice && html`<p class="spelling excluded">${wording.say("words-alone")}</p>`,
  ];
  if (hits.length === 0)
    return [toolbar(viewContext, state, result), notes, noHits(viewContext, state, result.total, isCrawling)];
  return [
    toolbar(viewContext, state, result),
    summary(viewContext, state, result),
    notes,
    hasAnswerBox(view) &&
      (view.outcome ? answerBox(viewContext, state, view.outcome) : answerOffer(viewContext, state)),
    hitList(viewContext, hits, state.tab === "images"),
    pager(viewContext, state, result.hits.length > size),
  ];
}

function summary(
  { wording }: ViewContext,
  state: SearchState,
  { hits, total, totalIsExact, tookMs }: SearchResult,
): Html {
  const size = pageSizeOf(state);
  const seen = ((state.page ?? 1) - 1) * size + hits.length;
  // The total counts copies too. On the last page the number of hits that they fold into is known.
  const isAllSeen = totalIsExact && hits.length <= size && seen < MAX_HITS;
  const count = wording.say(state.tab ? "image-count" : "result-count", { count: isAllSeen ? seen : total });
  const results = html`<span data-announce>${totalIsExact ? count : wording.say("or-more", { results: count })}</span>`;
  return html`<p class="summary">${wording.say("found-in", { results, time: wording.number(Number(tookMs.toFixed(tookMs < 10 ? 1 : 0))) })}</p>`;
}

function spelling(viewContext: ViewContext, state: SearchState, { correction, corrected }: SearchResult): HtmlContent {
  if (correction === null) return null;
  const { wording } = viewContext;
  const query = html`<a dir="auto" href="${linkTo(viewContext, state, { q: correction, correct: undefined })}">${correction}</a>`;
  if (!corrected) return html`<p class="spelling" data-announce>${wording.say("did-you-mean", { query })}</p>`;
  const typed = html`<a dir="auto" href="${linkTo(viewContext, state, { correct: "false" })}">${state.q}</a>`;
  return html`<p class="spelling"><span data-announce>${wording.say("showing-results-for", { query })}</span> <small>${wording.say("search-instead-for", { query: typed })}</small></p>`;
}

function exclusions({ wording }: ViewContext, { excluded }: SearchResult): HtmlContent {
  const words = excluded.map((word, i) => html`${i > 0 && ", "}<bdi>${word}</bdi>`);
  return (
    words.length > 0 && html`<p class="spelling excluded" data-announce>${wording.say("leaving-out", { words })}</p>`
  );
}

function pager(viewContext: ViewContext, state: SearchState, hasNext: boolean): HtmlContent {
  const { wording } = viewContext;
  const { page = 1 } = state;
  const link = (to: number, rel: string, label: HtmlContent): Html =>
    html`<a class="chip" rel="${rel}" href="${linkTo(viewContext, state, { page: to })}">${label}</a>`;
  return (
    (page > 1 || hasNext) &&
    html`<nav class="pager" aria-label="${wording.text("pages-of-results")}">${page > 1 && link(page - 1, "prev", wording.say("previous"))}<span>${wording.say("page-number", { number: page })}</span>${hasNext && link(page + 1, "next", wording.say("next"))}</nav>`
  );
}
