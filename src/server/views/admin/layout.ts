import { type Html, type HtmlContent, html } from "../html.ts";
import { layout, type ViewContext } from "../layout.ts";
import { sentence, wordingFor } from "../wording.ts";
import { configBanners } from "./config-status.ts";

/** What is said after a form has been acted on. A link can choose among these, and cannot bring text of its own. */
export const DONE = {
  added: "The source is added, and its crawl is queued.",
  refreshing: "The refresh is queued.",
  removed: "The source is removed.",
  known: "That source was there already, and keeps the options that you left empty. Its refresh is queued.",
  saved: "The options are saved.",
  edited: "The options are saved, and a refresh is queued to apply them.",
  stopped: "The crawl is stopped. What it has fetched is kept, and a refresh carries on from there.",
  accepted: "The refresh is accepted, and the source is crawled again to apply it.",
  bringing: "That is done. If the page must be fetched first, its crawl is queued.",
  blocked: "The block holds from now on.",
  unmatched: "That matches no searchable page, so none was hidden. It will hide any page or image that it does match.",
  curated: "It is saved, and holds from the next search.",
  uncurated: "It is removed.",
  unblocked: "The block is lifted.",
};

export type Done = keyof typeof DONE;

export interface AdminContext extends ViewContext {
  done?: Done;
  problem?: string;
  /** The fields of a form that was refused, by name, so that it can be shown as it was sent. */
  typed?: Record<string, string | undefined>;
}

const TABS = {
  Sources: "admin",
  Pages: "admin/pages",
  Links: "admin/links",
  Access: "admin/access",
  Searches: "admin/searches",
  Tuning: "admin/tuning",
};

export function adminLayout(viewContext: AdminContext, tab: keyof typeof TABS, main: HtmlContent): Html {
  const { root, done, problem } = viewContext;
  const tabs = Object.entries(TABS).map(
    ([name, path]) => html`<a href="${root}${path}"${name === tab && html` aria-current="page"`}>${name}</a>`,
  );
  // The owner's view is in English alone.
  const inEnglish = { ...viewContext, wording: wordingFor(viewContext.settings, []) };
  return layout(inEnglish, {
    title: tab,
    isWide: true,
    head: html`<link rel="stylesheet" href="${root}assets/admin.css"><script type="module" src="${root}assets/admin.js"></script>`,
    main: html`<h1 class="unseen">${tab}</h1><div class="toolbar"><nav class="tabs" aria-label="The owner’s view">${tabs}</nav></div>
${configBanners(viewContext.configStatus())}
${done && html`<p class="banner" role="status">${DONE[done]}</p>`}
${problem && html`<p class="problem" role="alert">${sentence(problem)}</p>`}
${main}`,
  });
}

/** For a request of an owner's that has no page of its own to fail on. */
export function adminErrorView(viewContext: ViewContext, problem: string): Html {
  const back = html`<p><a href="${viewContext.root}admin">Back to the sources</a></p>`;
  return adminLayout({ ...viewContext, problem }, "Sources", back);
}

export function card(heading: string, content: HtmlContent, aside?: HtmlContent): Html {
  return html`<section class="card"><header><h2>${heading}</h2>${aside}</header>${content}</section>`;
}

export function figures(values: Record<string, string>): Html {
  return html`<dl class="figures">${Object.entries(values).map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`;
}

/** The columns from `firstNumber` on hold numbers. */
export function table(
  headings: readonly string[],
  rows: readonly HtmlContent[][],
  whenEmpty: string,
  firstNumber = headings.length,
): Html {
  if (rows.length === 0) return html`<p class="quiet">${whenEmpty}</p>`;
  const classOf = (column: number): HtmlContent => column >= firstNumber && html` class="number"`;
  return html`<table><thead><tr>${headings.map((heading, i) => html`<th scope="col"${classOf(i)}>${heading}</th>`)}</tr></thead>
<tbody>${rows.map((cells) => html`<tr>${cells.map((cell, i) => html`<td${classOf(i)}>${cell}</td>`)}</tr>`)}</tbody></table>`;
}

export function pager(page: number, pages: number, linkTo: (page: number) => string): HtmlContent {
  if (page === 1 && pages <= 1) return null;
  const previous =
    page > 1 && html`<a class="button" rel="prev" href="${linkTo(Math.min(page - 1, pages))}">Previous</a>`;
  const next = page < pages && html`<a class="button" rel="next" href="${linkTo(page + 1)}">Next</a>`;
  return html`<nav class="actions" aria-label="Parts of the list">${previous}<span class="quiet">Part ${page} of ${pages}</span>${next}</nav>`;
}

/** A part of a page that its script renews as a crawl begins and ends. It must have no field to type in. */
export function live(id: string, content: HtmlContent): Html {
  return html`<div id="${id}" data-live>${content}</div>`;
}

/** A button that sends one value. `subject` tells a screen reader which of many like buttons it is. */
export function actionButton(
  { root }: ViewContext,
  action: string,
  label: string,
  field: string,
  value: string,
  subject = value,
): Html {
  return html`<form method="post" action="${root}admin/${action}"><button name="${field}" value="${value}">${label}<span class="unseen"> ${subject}</span></button></form>`;
}
