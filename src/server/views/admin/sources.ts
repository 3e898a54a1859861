import { counted, fileSize, grouped, sumOfCounts } from "../../../base/format.ts";
import type { SourceStatus, Status } from "../../../reports/status.ts";
import type { Source } from "../../../storage/sources.ts";
import type { CrawlState } from "../../jobs/crawl-queue.ts";
import { type Html, type HtmlContent, html, queryString } from "../html.ts";
import { sentence } from "../wording.ts";
import { readerList } from "./access.ts";
import { crawlFollower } from "./crawl-panel.ts";
import { withoutForce } from "./held-back.ts";
import { historyCharts, moment, scheduleLines } from "./history.ts";
import { type AdminContext, actionButton, adminLayout, card, figures, live, table } from "./layout.ts";
import { scopeChoices } from "./source-options.ts";

/** `heldBack` has the seeds of the sources with a refresh to review. */
export function sourcesView(
  viewContext: AdminContext,
  status: Status,
  crawl: CrawlState,
  heldBack: readonly string[],
): Html {
  const { pages, sources, bytes, failed, skipped, rules = [] } = status;
  const idleRules = rules.filter((rule) => rule.kind === "restrict" && rule.pages === 0).length;
  const causes = (counts: Record<string, number>, heading: string, whenEmpty: string): Html => {
    const rows = Object.entries(counts).map(([cause, count]) => [cause, grouped(count)]);
    return table([heading, "URLs"], rows, whenEmpty, 1);
  };
  const list =
    sources.length === 0
      ? html`<p class="quiet">There is none yet. Add one below.</p>`
      : html`<ul class="rows">${sources.map((source) => sourceRow(viewContext, source, readersOf(source, status), heldBack.includes(source.seed)))}</ul>`;
  const refreshAll =
    sources.length > 1 &&
    html`<form method="post" action="${viewContext.root}admin/refresh"><button>Refresh all</button></form>`;
  return adminLayout(viewContext, "Sources", [
    live(
      "figures",
      figures({
        Pages: grouped(pages),
        Sources: grouped(sources.length),
        Failed: grouped(sumOfCounts(failed)),
        Size: fileSize(bytes),
      }),
    ),
    idleRules > 0 &&
      html`<p class="problem"><span>${counted(idleRules, "pattern")} of <code>[[restrict]]</code> ${idleRules === 1 ? "matches" : "match"} no page. <a href="${viewContext.root}admin/access">See the rules</a></span></p>`,
    crawlFollower(viewContext, crawl, "admin"),
    live("sources", card("Sources", list, refreshAll)),
    card("Add a source", addForm(viewContext)),
    historyCharts(status.history),
    html`<div class="columns" id="causes" data-live>${card("Failures by cause", causes(failed, "Cause", "Nothing has failed."), html`<a href="${viewContext.root}admin/pages#failed">Which URLs?</a>`)}
${card("Skipped", causes(skipped, "Reason", "Nothing was skipped."))}</div>`,
  ]);
}

/** The rules have what itsy.toml says now, but know a source only by its name, which two may share. */
function readersOf(source: SourceStatus, { sources, rules = [] }: Status): string[][] {
  if (sources.some((other) => other !== source && other.name === source.name))
    return source.given.readers?.length ? [source.given.readers] : [];
  return rules.filter(({ kind, name }) => kind === "source" && name === source.name).map(({ readers }) => readers);
}

function sourceRow(viewContext: AdminContext, source: SourceStatus, readers: string[][], isHeldBack: boolean): Html {
  const linkTo = (page: string, label: string): Html =>
    html`<a class="button" href="${viewContext.root}admin/${page}${queryString({ source: source.seed })}">${label}<span class="unseen"> ${source.name}</span></a>`;
  const { name, seed, kind, scope, state, crawledAt, error, pages, queued, given } = source;
  const when: HtmlContent =
    state === "unfinished" ? `${grouped(queued)} queued` : crawledAt && html`crawled ${moment(crawledAt)}`;
  return html`<li><div><h3><bdi>${name}</bdi> <span class="badge ${state}">${isHeldBack && state === "failed" ? "held back" : state}</span></h3>
<p class="quiet">${counted(pages, "page")}${kind === "web" && html` · <bdi>${given.maxDepth === 0 ? seed : scope}</bdi>`}${when && html` · ${when}`}</p>
${scheduleLines(source)}
${readers.map((list) => html`<p class="quiet">For ${readerList(list)}</p>`)}
${state === "unlisted" && html`<p class="quiet">It is no longer in itsy.toml, so its pages are hidden. List it there again, or remove it.</p>`}
${error && html`<p class="problem">${sentence(isHeldBack ? withoutForce(error) : error)}</p>`}</div>
<div class="actions">${isHeldBack && state === "failed" && linkTo("held-back", "Review")}${kind !== "program" && state !== "unlisted" && actionButton(viewContext, "refresh", "Refresh", "source", seed, name)}
${linkTo("source", "Options")}${linkTo("remove", "Remove")}</div></li>`;
}

function addForm({ root, typed = {} }: AdminContext): Html {
  const { seed = "", scope, exclude, readers, maxPages } = typed;
  const address = seed.replace(/^(\s*(?:[a-z]+:\/\/)?)[^/]*@/i, "$1");
  return html`<form class="inline-form" method="post" action="${root}admin/add">
<label class="grow">Address<input name="seed" value="${address}" inputmode="url" placeholder="https://docs.example.com/" required></label>
<label>Scope<select name="scope">${scopeChoices(scope)}</select></label>
<label>Leave out<input name="exclude" value="${exclude}" placeholder="/blog/**"></label>
<label>Readers<input name="readers" value="${readers}" placeholder="group:hr" autocapitalize="off" spellcheck="false"></label>
<label class="short">Most pages<input name="maxPages" value="${maxPages}" type="number" min="1"></label>
<button class="primary">Add and crawl</button></form>
${address !== seed && html`<p class="quiet">A password is never shown. Put it in the address again.</p>`}`;
}

export function removalView(viewContext: AdminContext, { name, seed }: Source): Html {
  const question = html`<p>Remove <strong><bdi>${name}</bdi></strong> and the pages that only it holds? To get them back, it must be crawled again. If it is being crawled, that stops.</p>
<div class="actions">${actionButton(viewContext, "remove", "Remove", "source", seed, name)}<a href="${viewContext.root}admin">Keep it</a></div>`;
  return adminLayout(viewContext, "Sources", card("Remove a source", question));
}
