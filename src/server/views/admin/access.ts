// Who may read what: the rules, those of one page, and a search through a visitor's eyes.

import type { PageRule, RuleStatus } from "../../../access/rule.ts";
import { counted, grouped } from "../../../base/format.ts";
import type { Hit, SearchResult } from "../../../search/types.ts";
import { marked } from "../hits.ts";
import { type Html, type HtmlContent, html, queryString } from "../html.ts";
import { readable } from "../links.ts";
import { sentence } from "../wording.ts";
import { type AdminContext, adminLayout, card } from "./layout.ts";

/** What the owner has typed, and what that visitor gets. */
export interface Preview {
  as: string;
  q: string;
  /** How many the visitor may read. It is not set until the form has been sent without a mistake. */
  pages?: number;
  result?: SearchResult;
}

const RULE_KINDS: Record<PageRule["kind"], string> = {
  source: "The source",
  restrict: "The pattern",
  record: "The record",
  file: "The permissions of",
};

export function accessView(
  viewContext: AdminContext,
  rules: readonly RuleStatus[],
  pages: number,
  preview: Preview,
): Html {
  const { root, settings } = viewContext;
  const form = html`<form class="inline-form" action="${root}admin/access">${visitorField(preview.as)}
<label class="grow">Query<input name="q" dir="auto" value="${preview.q}"></label><button class="primary">Search</button></form>`;
  const files = settings.filePermissions
    ? "A folder’s file is only for those who may read it on disk."
    : "Files’ permissions on disk are not heeded.";
  return adminLayout(viewContext, "Access", [
    card("Search as a visitor", [form, previewOf(viewContext, preview, pages)]),
    card("Rules", [
      rules.length === 0
        ? html`<p class="quiet">No source has readers, and itsy.toml has no <code>[[restrict]]</code>.</p>`
        : html`<ul class="rows">${rules.toSorted((a, b) => Math.sign(a.pages) - Math.sign(b.pages)).map(ruleStatusRow)}</ul>`,
      html`<p class="quiet">Each rule that holds for a page must admit the visitor. A record may have readers of its own. ${files}</p>`,
    ]),
  ]);
}

export function visitorField(typed: string): Html {
  return html`<label class="grow">Visitor<input name="as" value="${typed}" placeholder="user:ann@example.com group:hr" autocapitalize="off" spellcheck="false"></label>`;
}

export function readerList(readers: readonly string[]): HtmlContent {
  return readers.length === 0
    ? "nobody"
    : readers.map((reader, i) => html`${i > 0 && " or "}<code dir="ltr">${reader}</code>`);
}

/** Who may read a page. With `isVisitorNamed`, each rule says whether it admits that visitor. */
export function pageRules(rules: readonly PageRule[], isVisitorNamed: boolean): Html {
  const verdict = rules.every(({ admits }) => admits) ? "This visitor may read it." : "This visitor may not read it.";
  const rows = rules.map((rule) =>
    ruleRow(
      rule,
      rule.note && html`<p class="quiet">${sentence(rule.note)}</p>`,
      rule.admits !== undefined &&
        (rule.admits ? html`<span class="badge">admits</span>` : html`<span class="badge failed">refuses</span>`),
    ),
  );
  return html`<h3>Who may read it</h3>
<p>${isVisitorNamed && html`<strong>${verdict}</strong> `}${rules.length === 0 && "No rule holds for it, so it is open to all who get in."}${rules.length > 1 && "Each of these rules must admit a visitor."}</p>
${rules.length > 0 && html`<ul class="rows">${rows}</ul>`}`;
}

function ruleRow({ kind, name, readers }: PageRule | RuleStatus, note: HtmlContent, aside: HtmlContent): Html {
  return html`<li><div><p>${RULE_KINDS[kind]} <strong><bdi>${name}</bdi></strong></p><p class="quiet">For ${readerList(readers)}</p>${note}</div>${aside}</li>`;
}

function ruleStatusRow(rule: RuleStatus): Html {
  if (rule.pages > 0) return ruleRow(rule, null, html`<span class="quiet">${counted(rule.pages, "page")}</span>`);
  const warning =
    rule.kind === "restrict" &&
    html`<p class="problem">If the pattern is mistyped, the pages that it was meant for are open.</p>`;
  return ruleRow(rule, warning, html`<span class="badge failed">matches no page</span>`);
}

function previewOf(viewContext: AdminContext, { as, pages, result }: Preview, allPages: number): HtmlContent {
  if (pages === undefined)
    return html`<p class="quiet">Give the visitor’s name and all their groups, or none to see what is open to all. The search is not recorded.</p>`;
  const share = html`<p role="status">${as.trim() === "" ? "A visitor with no name" : "This visitor"} may read <strong>${grouped(pages)}</strong> of ${counted(allPages, "page")}.</p>`;
  if (!result) return share;
  const { total, totalIsExact, correction, corrected, hits } = result;
  const spelling =
    correction !== null && html` ${corrected ? "These are for" : "They are offered"} “<bdi>${correction}</bdi>”.`;
  return [
    share,
    html`<p class="quiet">${counted(total, "page matches", "pages match")}${!totalIsExact && ", or more"}.${spelling}</p>`,
    hits.length > 0 && html`<ol class="rows">${hits.map((hit) => hitRow(viewContext, hit, as))}</ol>`,
  ];
}

function hitRow({ root }: AdminContext, hit: Hit, as: string): Html {
  const { url, title, copies } = hit;
  return html`<li><div><h3 dir="auto">${title}</h3><p class="path"><bdi dir="ltr">${readable(url)}</bdi></p><p class="snippet" dir="auto">${marked(hit)}</p>
${copies.length > 0 && html`<p class="quiet">And ${counted(copies.length, "copy", "copies")}.</p>`}</div>
<a class="button" href="${root}admin/pages${queryString({ url, as })}">Explain<span class="unseen"> ${title}</span></a></li>`;
}
