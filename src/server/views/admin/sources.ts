import { counted, fileSize, grouped, sumOfCounts } from "../../../base/format.ts";
import { describeEmbedding } from "../../../ingest/progress.ts";
import type { SourceStatus, Status } from "../../../reports/status.ts";
import type { CrawlState } from "../../jobs/crawl-queue.ts";
import { type Html, type HtmlContent, html, queryString } from "../html.ts";
import { readable } from "../links.ts";
import { sentence } from "../wording.ts";
import { readerList } from "./access.ts";
import { type AdminContext, actionButton, adminLayout, card, figures, table } from "./layout.ts";

const MOMENT = new Intl.DateTimeFormat("en", {
  dateStyle: "medium",
  timeStyle: "short",
  hourCycle: "h23",
  timeZone: "UTC",
});
const SCOPES = { path: "Its folder", host: "Its whole host", domain: "Its domain", web: "The web" };

export function sourcesView(viewContext: AdminContext, status: Status, crawl: CrawlState): Html {
  const { pages, sources, bytes, failed, skipped, rules = [] } = status;
  const idleRules = rules.filter((rule) => rule.kind === "restrict" && rule.pages === 0).length;
  const causes = (counts: Record<string, number>, heading: string, whenEmpty: string): Html => {
    const rows = Object.entries(counts).map(([cause, count]) => [cause, grouped(count)]);
    return table([heading, "URLs"], rows, whenEmpty, 1);
  };
  const list =
    sources.length === 0
      ? html`<p class="quiet">There is none yet. Add one below.</p>`
      : html`<ul class="rows">${sources.map((source) => sourceRow(viewContext, source, readersOf(source, status)))}</ul>`;
  const refreshAll =
    sources.length > 1 &&
    html`<form method="post" action="${viewContext.root}admin/refresh"><button>Refresh all</button></form>`;
  return adminLayout(viewContext, "Sources", [
    figures({
      Pages: grouped(pages),
      Sources: grouped(sources.length),
      Failed: grouped(sumOfCounts(failed)),
      Size: fileSize(bytes),
    }),
    idleRules > 0 &&
      html`<p class="problem"><span>${counted(idleRules, "pattern")} of <code>[[restrict]]</code> ${idleRules === 1 ? "matches" : "match"} no page. <a href="${viewContext.root}admin/access">See the rules</a></span></p>`,
    html`<div id="crawl" data-root="${viewContext.root}">${crawlPanel(crawl)}</div>`,
    card("Sources", list, refreshAll),
    card("Add a source", addForm(viewContext)),
    html`<div class="columns">${card("Failures by cause", causes(failed, "Cause", "Nothing has failed."), html`<a href="${viewContext.root}admin/pages#failed">Which URLs?</a>`)}
${card("Skipped", causes(skipped, "Reason", "Nothing was skipped."))}</div>`,
  ]);
}

/** The page's script asks for this alone, to keep it up to date. */
export function crawlPanel({ running, waiting, last }: CrawlState): Html {
  if (running === null && waiting === 0)
    return html`${last?.error && html`<p class="problem">The last crawl failed: ${last.error}.</p>`}${
      last?.summary?.embedding?.error &&
      html`<p class="problem">Embedding has stopped: ${last.summary.embedding.error}.</p>`
    }`;
  const { phase = "crawling", fetched = 0, queued = 0, failed = 0, embedding } = running?.progress ?? {};
  if (embedding)
    return html`<section class="card" data-running><header><h2><span class="pulse"></span>Indexing by meaning</h2></header>
<progress aria-label="Passages embedded" max="${embedding.total}" value="${embedding.done}"></progress>
<p class="quiet">${describeEmbedding(embedding)}</p></section>`;
  const names = running?.sources.length === 1 ? readable(running.sources[0]) : "the sources";
  return html`<section class="card" data-running><header><h2><span class="pulse"></span>${phase === "crawling" ? "Crawling" : "Indexing"} <bdi>${names}</bdi></h2></header>
<progress aria-label="URLs fetched" max="${Math.max(1, fetched + queued)}" value="${fetched}"></progress>
<p class="quiet">${grouped(fetched)} fetched · ${grouped(queued)} queued · ${grouped(failed)} failed${waiting > 0 && ` · ${counted(waiting, "more crawl")} waiting`}</p></section>`;
}

/** The rules have what itsy.toml says now, but know a source only by its name, which two may share. */
function readersOf(source: SourceStatus, { sources, rules = [] }: Status): string[][] {
  if (sources.some((other) => other !== source && other.name === source.name))
    return source.given.readers?.length ? [source.given.readers] : [];
  return rules.filter(({ kind, name }) => kind === "source" && name === source.name).map(({ readers }) => readers);
}

function sourceRow(viewContext: AdminContext, source: SourceStatus, readers: string[][]): Html {
  const { name, seed, kind, scope, state, crawledAt, error, pages, queued } = source;
  const when: HtmlContent =
    state === "unfinished"
      ? `${grouped(queued)} queued`
      : crawledAt && html`crawled <time datetime="${crawledAt}">${MOMENT.format(new Date(crawledAt))} UTC</time>`;
  return html`<li><div><h3><bdi>${name}</bdi> <span class="badge ${state}">${state}</span></h3>
<p class="quiet">${counted(pages, "page")}${kind === "web" && html` · <bdi>${scope}</bdi>`}${when && html` · ${when}`}</p>
${readers.map((list) => html`<p class="quiet">For ${readerList(list)}</p>`)}
${state === "unlisted" && html`<p class="quiet">It is no longer in itsy.toml, so its pages are hidden. List it there again, or remove it.</p>`}
${error && html`<p class="problem">${sentence(error)}</p>`}</div>
<div class="actions">${kind !== "program" && state !== "unlisted" && actionButton(viewContext, "refresh", "Refresh", "source", seed, name)}
<a class="button" href="${viewContext.root}admin/remove${queryString({ source: seed })}">Remove<span class="unseen"> ${name}</span></a></div></li>`;
}

function addForm({ root }: AdminContext): Html {
  return html`<form class="inline-form" method="post" action="${root}admin/add">
<label class="grow">Address<input name="seed" inputmode="url" placeholder="https://docs.example.com/" required></label>
<label>Scope<select name="scope">${Object.entries(SCOPES).map(([scope, label]) => html`<option value="${scope === "path" ? "" : scope}">${label}</option>`)}</select></label>
<label>Leave out<input name="exclude" placeholder="/blog/**"></label>
<label>Readers<input name="readers" placeholder="group:hr" autocapitalize="off" spellcheck="false"></label>
<label class="short">Most pages<input name="maxPages" type="number" min="1"></label>
<button class="primary">Add and crawl</button></form>`;
}

export function removalView(viewContext: AdminContext, source: string): Html {
  const question = html`<p>Remove <strong><bdi>${source}</bdi></strong> and the pages that only it holds? To get them back, it must be crawled again.</p>
<div class="actions">${actionButton(viewContext, "remove", "Remove", "source", source)}<a href="${viewContext.root}admin">Keep it</a></div>`;
  return adminLayout(viewContext, "Sources", card("Remove a source", question));
}
