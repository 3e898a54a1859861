import type { Why } from "../../../engine/why.ts";
import type { SiteHealth } from "../../jobs/tasks.ts";
import { type Content, type Html, html, queryString } from "../html.ts";
import { sentence } from "../layout.ts";
import { copyLink, pageLink, readable } from "../links.ts";
import { type AdminFrame, actionButton, adminLayout, card, table } from "./frame.ts";

export const LIST_LENGTH = 50;
const BEST_LINKED_SHOWN = 15;

export function pagesView(
  frame: AdminFrame,
  { failures, brokenLinks, bestLinked }: SiteHealth,
  blocked: readonly string[],
  why: Why | null,
): Html {
  const explained = (url: string): Html =>
    html`<a dir="ltr" href="${frame.root}admin/pages${queryString({ url })}">${readable(url)}</a>`;
  const opened = (url: string, label = readable(url)): Html =>
    html`<a dir="auto" href="${pageLink(frame, url)}">${label}</a>`;
  const cutShort = (list: readonly unknown[], command: string): Content =>
    list.length === LIST_LENGTH &&
    html`<p class="quiet">These are the first ${LIST_LENGTH}. <code>${command}</code> has more.</p>`;
  return adminLayout(frame, "Pages", [
    card("Why is a page there, or missing?", [whyForm(frame, why), why && whyAnswer(frame, why, explained)]),
    card("Blocked", [
      blockForm(frame),
      blocked.length > 0 &&
        html`<ul class="rows">${blocked.map((pattern) => html`<li><code>${pattern}</code>${actionButton(frame, "unblock", "Unblock", "pattern", pattern)}</li>`)}</ul>`,
    ]),
    html`<div id="failed">${card("Failed", [
      table(
        ["URL", "Cause"],
        failures.map(({ url, reason, detail }) => [explained(url), `${reason}: ${detail}`]),
        "Nothing has failed.",
      ),
      cutShort(failures, "itsy status"),
    ])}</div>`,
    card("Broken links", [
      table(
        ["On the page", "Leads to", "Status"],
        brokenLinks.map(({ from, to, status }) => [opened(from), explained(to), status]),
        "No link is broken.",
        2,
      ),
      cutShort(brokenLinks, "itsy export broken"),
    ]),
    card(
      "Best-linked pages",
      table(
        ["Page", "PageRank"],
        bestLinked
          .slice(0, BEST_LINKED_SHOWN)
          .map(({ url, title, rank }) => [opened(url, title || readable(url)), `${(rank * 100).toFixed(2)}%`]),
        "There are no pages yet.",
        1,
      ),
    ),
  ]);
}

function whyForm({ root }: AdminFrame, why: Why | null): Html {
  return html`<form class="inline-form" action="${root}admin/pages"><label class="grow">URL<input name="url" inputmode="url" value="${why?.url}" required></label><button class="primary">Explain</button></form>`;
}

function whyAnswer(
  frame: AdminFrame,
  { url, state, reason, detail, linkedFrom }: Why,
  explained: (url: string) => Html,
): Html {
  return html`<div class="answer"><p><span class="badge ${state}">${state}${reason && `: ${reason}`}</span> ${sentence(detail)}</p>
${state === "indexed" && html`<div class="actions">${actionButton(frame, "block", "Block", "pattern", url)}<a href="${copyLink(frame, url)}">Stored copy</a></div>`}
${linkedFrom.length > 0 && html`<h3>Linked from</h3><ul>${linkedFrom.map((from) => html`<li>${explained(from)}</li>`)}</ul>`}</div>`;
}

function blockForm({ root }: AdminFrame): Html {
  return html`<form class="inline-form" method="post" action="${root}admin/block"><label class="grow">URL or pattern<input name="pattern" placeholder="/private/**" required></label><button class="primary">Block</button></form>`;
}
