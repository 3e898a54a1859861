import type { SiteHealth } from "../../../reports/status.ts";
import type { Why } from "../../../reports/why.ts";
import { type Html, type HtmlContent, html, queryString } from "../html.ts";
import { copyLink, pageLink, readable } from "../links.ts";
import { sentence } from "../wording.ts";
import { pageRules, visitorField } from "./access.ts";
import { type AdminContext, actionButton, adminLayout, card, table } from "./layout.ts";

export const LIST_LENGTH = 50;
const BEST_LINKED_SHOWN = 15;

/** What the owner has typed to have explained. */
export interface Lookup {
  url: string;
  as: string;
}

export interface Explanation extends Why {
  /** One whom `--owners` names reads pages as any visitor does, so a stored copy may be hidden from them. */
  mayOpen: boolean;
}

export function pagesView(
  viewContext: AdminContext,
  { failures, brokenLinks, bestLinked }: SiteHealth,
  blocked: readonly string[],
  lookup: Lookup,
  why: Explanation | null,
): Html {
  const explained = (url: string): Html =>
    html`<a dir="ltr" href="${viewContext.root}admin/pages${queryString({ url, as: lookup.as })}">${readable(url)}</a>`;
  const opened = (url: string, label = readable(url)): Html =>
    html`<a dir="auto" href="${pageLink(viewContext, url)}">${label}</a>`;
  const cutShort = (list: readonly unknown[], command: string): HtmlContent =>
    list.length === LIST_LENGTH &&
    html`<p class="quiet">These are the first ${LIST_LENGTH}. <code>${command}</code> has more.</p>`;
  const failed = failures.map(({ url, reason, detail }) => [explained(url), `${reason}: ${detail}`]);
  const broken = brokenLinks.map(({ from, to, status }) => [opened(from), explained(to), status]);
  const ranked = bestLinked
    .slice(0, BEST_LINKED_SHOWN)
    .map(({ url, title, rank }) => [opened(url, title || readable(url)), `${(rank * 100).toFixed(2)}%`]);
  return adminLayout(viewContext, "Pages", [
    card("Why is a page there, or missing, and who may read it?", [
      whyForm(viewContext, { ...lookup, url: why?.url ?? lookup.url }),
      why && whyAnswer(viewContext, why, lookup.as !== "", explained),
    ]),
    card("Blocked", [
      blockForm(viewContext),
      blocked.length > 0 &&
        html`<ul class="rows">${blocked.map((pattern) => html`<li><code>${pattern}</code>${actionButton(viewContext, "unblock", "Unblock", "pattern", pattern)}</li>`)}</ul>`,
    ]),
    html`<div id="failed">${card("Failed", [
      table(["URL", "Cause"], failed, "Nothing has failed."),
      cutShort(failures, "itsy status"),
    ])}</div>`,
    card("Broken links", [
      table(["On the page", "Leads to", "Status"], broken, "No link is broken.", 2),
      cutShort(brokenLinks, "itsy export broken"),
    ]),
    card("Best-linked pages", table(["Page", "PageRank"], ranked, "There are no pages yet.", 1)),
  ]);
}

function whyForm({ root }: AdminContext, { url, as }: Lookup): Html {
  return html`<form class="inline-form" action="${root}admin/pages"><label class="grow">URL<input name="url" inputmode="url" value="${url}" required></label>${visitorField(as)}<button class="primary">Explain</button></form>`;
}

function whyAnswer(
  viewContext: AdminContext,
  why: Explanation,
  isVisitorNamed: boolean,
  explained: (url: string) => Html,
): Html {
  const { url, state, reason, detail, linkedFrom, rules = [] } = why;
  return html`<div class="answer"><p><span class="badge ${state}">${state}${reason && `: ${reason}`}</span> ${sentence(detail)}</p>
${state === "indexed" && html`<div class="actions">${actionButton(viewContext, "block", "Block", "pattern", url)}${why.mayOpen && html`<a href="${copyLink(viewContext, url)}">Stored copy</a>`}</div>`}
${state === "indexed" && pageRules(rules, isVisitorNamed)}
${linkedFrom.length > 0 && html`<h3>Linked from</h3><ul>${linkedFrom.map((from) => html`<li>${explained(from)}</li>`)}</ul>`}</div>`;
}

function blockForm({ root }: AdminContext): Html {
  return html`<form class="inline-form" method="post" action="${root}admin/block"><label class="grow">URL or pattern<input name="pattern" placeholder="/private/**" required></label><button class="primary">Block</button></form>`;
}
