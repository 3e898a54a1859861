// Broken links in the order that an editor mends them: page by page.

import { addTo } from "../base/collections.ts";
import { csvLine } from "../base/format.ts";
import { readPage } from "../storage/pages.ts";
import type { Store } from "../storage/store.ts";
import { brokenLinkTextsOf } from "./links.ts";

export interface LinkToMend {
  from: string;
  /** The title of that page. */
  title: string;
  text: string;
  to: string;
  status: string;
  /** How many pages link to `to`. If it is many, the link is likely to be in a template. */
  linkingPages: number;
}

export interface LinksToMend {
  total: number;
  /** How many pages have one. */
  pages: number;
  links: LinkToMend[];
}

/** Without a limit, it has every link from `offset` on. */
export async function linksToMend(store: Store, offset: number, limit?: number): Promise<LinksToMend> {
  const all: Omit<LinkToMend, "title" | "linkingPages">[] = [];
  const linkingPages = new Map<string, number>();
  for await (const link of brokenLinkTextsOf(store)) {
    const last = all.at(-1);
    if (last?.from !== link.from || last.to !== link.to) addTo(linkingPages, link.to);
    all.push(link);
  }
  all.sort((a, b) => (a.from < b.from ? -1 : Number(a.from > b.from)));
  const links: LinkToMend[] = [];
  for (const { from, text, to, status } of all.slice(offset, limit && offset + limit)) {
    const last = links.at(-1);
    const title = last?.from === from ? last.title : await titleOf(store, from);
    links.push({ from, title, text, to, status, linkingPages: linkingPages.get(to) as number });
  }
  return { total: all.length, pages: new Set(all.map(({ from }) => from)).size, links };
}

async function titleOf(store: Store, url: string): Promise<string> {
  const page = await store.pages.get(url);
  return page ? readPage(page).page.title : "";
}

export function linksAsCsv(links: readonly LinkToMend[]): string {
  const columns = ["from", "title", "text", "to", "status"] as const;
  const rows = [columns, ...links.map((link) => columns.map((column) => link[column]))];
  return rows.map((cells) => `${csvLine(cells)}\r\n`).join("");
}
