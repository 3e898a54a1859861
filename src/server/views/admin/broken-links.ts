import { counted } from "../../../base/format.ts";
import { type LinksToMend, type LinkToMend, MOST_REPEATS } from "../../../reports/broken-links.ts";
import { type Html, html, queryString } from "../html.ts";
import { pageLink, readable } from "../links.ts";
import { type AdminContext, adminLayout, card, pager, table } from "./layout.ts";

export const LINKS_PER_PAGE = 100;

export function brokenLinksView(viewContext: AdminContext, { total, pages, links }: LinksToMend, page: number): Html {
  const { root } = viewContext;
  if (total === 0)
    return adminLayout(viewContext, "Links", card("Broken links", html`<p class="quiet">No link is broken.</p>`));
  const starts = links.filter(({ from }, i) => from !== links[i - 1]?.from);
  const sections = starts.map((first) =>
    pageToMend(
      viewContext,
      links.filter(({ from }) => from === first.from),
    ),
  );
  const content = html`<p class="quiet">${counted(total, "link")} on ${counted(pages, "page")}, as of the last crawl. A link that is mended leaves the list at the next refresh.</p>
${sections}${pager(page, Math.ceil(total / LINKS_PER_PAGE), (to) => `${root}admin/links${queryString({ page: to })}`)}`;
  const download = html`<a href="${root}api/admin/broken-links?csv=true" download>Download as CSV</a>`;
  return adminLayout(viewContext, "Links", card("Broken links", content, download));
}

function pageToMend(viewContext: AdminContext, links: readonly LinkToMend[]): Html {
  const [{ from, title }] = links;
  const rows = links.map(({ text, to, status, linkingPages }) => [
    text === "" ? html`<span class="quiet">No text</span>` : html`<bdi>${text}</bdi>`,
    html`<a dir="ltr" href="${viewContext.root}admin/pages${queryString({ url: to })}">${readable(to)}</a>${linkingPages > 1 && html` <span class="quiet">on ${counted(linkingPages, "page")}${linkingPages > MOST_REPEATS && ", and listed only here"}</span>`}`,
    status,
  ]);
  return html`<section class="to-mend"><h3><a dir="auto" href="${pageLink(viewContext, from)}">${title || readable(from)}</a></h3>
${title && html`<p class="quiet" dir="ltr">${readable(from)}</p>`}${table(["The link’s text", "Leads to", "Status"], rows, "", 2)}</section>`;
}
