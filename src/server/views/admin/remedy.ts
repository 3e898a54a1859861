import { flagOf } from "../../../config/defaults.ts";
import type { OptionChanges } from "../../../ingest/source-edits.ts";
import type { Remedy } from "../../../reports/remedy.ts";
import type { Diagnosis } from "../../source-actions.ts";
import { type Html, type HtmlContent, html, queryString } from "../html.ts";
import { sentence } from "../wording.ts";
import { readerList } from "./access.ts";
import { type AdminContext, actionButton } from "./layout.ts";
import { ORIGINS } from "./source-options.ts";

/** The rules that keep a page out, and the button that brings it in. */
export function remedyPart(viewContext: AdminContext, url: string, { source, causes, remedy }: Diagnosis): Html {
  const { root } = viewContext;
  const linkTo = (page: string): string => `${root}admin/${page}${queryString({ source: source?.seed })}`;
  const rules = causes.map(({ option, detail, setBy }) => {
    const origin = (setBy === "file" || setBy === "arguments") && `, set in ${ORIGINS[setBy]}`;
    const holder =
      option &&
      html` That is <code>${flagOf(option)}</code> of <a href="${linkTo("source")}">${source?.name}</a>${origin}.`;
    return html`<li>${sentence(detail)}${holder}</li>`;
  });
  const button =
    remedy?.action === "review"
      ? html`<a class="button" href="${linkTo("held-back")}">Review the refresh</a>`
      : actionButton(viewContext, "bring-in", "Bring it in", "url", url);
  return html`${rules.length > 0 && html`<ul>${rules}</ul>`}
${remedy && html`<div class="actions">${button}<p class="quiet">${effectOf(remedy, source?.name ?? "")}</p></div>`}`;
}

function effectOf(remedy: Remedy, source: string): HtmlContent {
  switch (remedy.action) {
    case "unblock":
      return `This lifts the block of ${remedy.patterns.join(" and ")}, for every page that it hides.`;
    case "edit":
      return html`This ${changeList(remedy.options)}, and refreshes ${source}. Other pages may come in with it.`;
    case "refresh":
      return `This refreshes ${source}, which asks for the page again.`;
    case "review":
      return "The refresh that found it is held back.";
    case "add":
      return html`This adds the page alone, as a source of its own${remedy.options.readers && html` for ${readerList(remedy.options.readers)}`}.`;
  }
}

function changeList(options: OptionChanges): HtmlContent {
  return Object.entries(options).map(([name, value], i) => [
    i > 0 && ", ",
    value === null
      ? html`clears <code>${flagOf(name)}</code>`
      : html`sets <code>${flagOf(name)}</code> to <code>${[value].flat().join(" ")}</code>`,
  ]);
}
