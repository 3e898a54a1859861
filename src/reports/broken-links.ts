// Broken links in the order that an editor mends them: page by page.

import { addTo } from "../base/collections.ts";
import { csvLine } from "../base/format.ts";
import { readPage } from "../storage/pages.ts";
import type { Store } from "../storage/store.ts";
import { type BrokenLink, brokenLinkTextsOf, type Link } from "./links.ts";

export interface LinkToMend {
  from: string;
  /** The title of that page. */
  title: string;
  text: string;
  to: string;
  status: string;
  /** How many pages have this link with this text. */
  linkingPages: number;
}

/** A link that is on more pages than this is taken to be in a template, where it is mended once. */
export const MOST_REPEATS = 20;

export interface LinksToMend {
  total: number;
  /** How many pages have one. */
  pages: number;
  links: LinkToMend[];
}

/** A part of the list, in which a template's link is only under its first page. With no `range`, every link there is. */
export async function linksToMend(store: Store, range: { offset: number; limit: number } | null): Promise<LinksToMend> {
  const keyOf = ({ to, text }: Link): string => `${to} ${text}`;
  const all: (Link & BrokenLink)[] = [];
  const counts = new Map<string, number>();
  for await (const link of brokenLinkTextsOf(store)) {
    all.push(link);
    addTo(counts, keyOf(link));
  }
  all.sort((a, b) => (a.from < b.from ? -1 : Number(a.from > b.from)));
  const seen = new Map<string, number>();
  const isListed = (link: Link): boolean =>
    (counts.get(keyOf(link)) as number) <= MOST_REPEATS || addTo(seen, keyOf(link)) === 1;
  const listed = range ? all.filter(isListed) : all;
  const links: LinkToMend[] = [];
  for (const link of range ? listed.slice(range.offset, range.offset + range.limit) : listed) {
    const last = links.at(-1);
    const title = last?.from === link.from ? last.title : await titleOf(store, link.from);
    links.push({ ...link, title, linkingPages: counts.get(keyOf(link)) as number });
  }
  return { total: listed.length, pages: new Set(listed.map(({ from }) => from)).size, links };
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
