import { grouped } from "../../../base/format.ts";
import { type HeldBackRefresh, hasChangesToAccept } from "../../../reports/held-back.ts";
import type { HeldBackPage } from "../../../storage/held-back.ts";
import { type Html, html, queryString } from "../html.ts";
import { pageLink, readable } from "../links.ts";
import { sentence } from "../wording.ts";
import { type AdminContext, actionButton, adminLayout, card, figures, pager, table } from "./layout.ts";

const PAGE_LENGTH = 100;
/** The worst comes first. */
const CHANGES: Record<HeldBackPage["change"], string> = {
  removed: "Would go",
  alike: "Would lose its text",
  kept: "Refused, and kept",
  changed: "Would change",
};

/** The command line's way out is this page's button. */
export function withoutForce(error: string): string {
  return error.replace(/; if [^;]*--force$/, "");
}

export function heldBackView(viewContext: AdminContext, held: HeldBackRefresh, page: number): Html {
  const { root } = viewContext;
  const { name, seed, error, version, added, pages } = held;
  const groups = Object.entries(CHANGES)
    .map(([change, label]) => ({ label, pages: pages.filter((one) => one.change === change) }))
    .filter((group) => group.pages.length > 0);
  const rows = groups
    .flatMap((group) => group.pages)
    .slice((page - 1) * PAGE_LENGTH, page * PAGE_LENGTH)
    .map(({ url, change, detail }) => [
      html`<a dir="ltr" href="${pageLink(viewContext, url)}">${readable(url)}</a>`,
      `${CHANGES[change]}: ${detail}`,
    ]);
  const mayAccept = hasChangesToAccept(held);
  const advice = mayAccept
    ? "If the site has really changed so, accept it. The source is crawled again, and these changes go through. If it has got much worse meanwhile, it is held back again."
    : "Pages that are refused keep their text, so there is nothing to accept. Mend the login, or wait for the site, and refresh it.";
  const accept = html`<form method="post" action="${root}admin/accept"><input type="hidden" name="source" value="${seed}"><input type="hidden" name="version" value="${version}"><button class="primary">Accept the refresh</button></form>`;
  return adminLayout(viewContext, "Sources", [
    card(`A refresh of ${name} is held back`, [
      error && html`<p>${sentence(withoutForce(error))}</p>`,
      html`<p class="quiet">${advice}</p>
<div class="actions">${mayAccept && accept}${actionButton(viewContext, "refresh", "Try again", "source", seed, name)}<a href="${root}admin">Leave it</a></div>`,
    ]),
    figures({
      ...Object.fromEntries(groups.map((group) => [group.label, grouped(group.pages.length)])),
      "Would be added": grouped(added),
    }),
    card("Page by page", [
      table(["Page", "What and why"], rows, "There are no more pages."),
      pager(
        page,
        Math.ceil(pages.length / PAGE_LENGTH),
        (to) => `${root}admin/held-back${queryString({ source: seed, page: to })}`,
      ),
    ]),
  ]);
}
