import { counted, grouped } from "../../../base/format.ts";
import { describeEmbedding, describeOcr } from "../../../ingest/progress.ts";
import type { CrawlState } from "../../jobs/crawl-queue.ts";
import { type Html, type HtmlContent, html } from "../html.ts";
import type { ViewContext } from "../layout.ts";
import { readable } from "../links.ts";

/**
 * The running crawl, which the page's script keeps up to date. As a crawl begins and ends, the script also renews each
 * element with an id and `data-live`, from the page at `path`.
 */
export function crawlFollower(viewContext: ViewContext, crawl: CrawlState, path: string): Html {
  const { root } = viewContext;
  return html`<div id="crawl" data-poll="${root}admin/crawl" data-page="${root}${path}">${crawlPanel(viewContext, crawl)}</div>
<template id="signed-out"><p class="problem" role="alert"><span>Your session has ended. <a href="${root}${path}" target="_blank">Sign in again</a> in a new tab, and this page carries on with what you have typed.</span></p></template>`;
}

/** The script asks for this alone. Its stage changes whenever the rest of the page may have. */
export function crawlPanel({ root }: ViewContext, crawl: CrawlState): Html {
  const { running, waiting, last } = crawl;
  const stage = `${running?.progress ? "fetching" : "idle"} ${last?.endedAt ?? ""}`;
  return html`<div data-stage="${stage}">${running === null && waiting === 0 ? lastProblems(last) : progressCard(root, crawl)}</div>`;
}

function lastProblems(last: CrawlState["last"]): HtmlContent {
  const embeddingError = last?.summary?.embedding?.error;
  const ocrError = last?.summary?.scans?.error;
  return [
    ocrError && html`<p class="problem">Reading scans has stopped: ${ocrError}.</p>`,
    last?.error && html`<p class="problem">The last crawl failed: ${last.error}.</p>`,
    embeddingError && html`<p class="problem">Embedding has stopped: ${embeddingError}.</p>`,
  ];
}

function progressCard(root: string, { running, waiting }: CrawlState): Html {
  const { phase = "crawling", fetched = 0, queued = 0, failed = 0, ocr, embedding } = running?.progress ?? {};
  // A seed's query may hold a token.
  const names = running?.sources.length === 1 ? readable(running.sources[0].split("?", 1)[0]) : "the sources";
  const work = embedding
    ? { ...embedding, heading: "Indexing by meaning", label: "Passages embedded", text: describeEmbedding(embedding) }
    : ocr && { ...ocr, heading: "Reading scans", label: "Pages read", text: describeOcr(ocr) };
  const heading = work ? work.heading : html`${phase === "crawling" ? "Crawling" : "Indexing"} <bdi>${names}</bdi>`;
  const progress = work
    ? html`<progress aria-label="${work.label}" max="${work.total}" value="${work.done}"></progress>
<p class="quiet">${work.text}</p>`
    : html`<progress aria-label="URLs fetched" max="${Math.max(1, fetched + queued)}" value="${fetched}"></progress>
<p class="quiet">${grouped(fetched)} fetched · ${grouped(queued)} queued · ${grouped(failed)} failed${waiting > 0 && ` · ${counted(waiting, "more crawl")} waiting`}</p>`;
  return html`<section class="card" data-running><header><h2><span class="pulse"></span>${heading}</h2><form method="post" action="${root}admin/stop"><button>Stop<span class="unseen"> the crawl</span></button></form></header>
${progress}</section>`;
}
