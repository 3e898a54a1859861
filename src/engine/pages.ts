import { readFile } from "node:fs/promises";
import { addTo, compareText } from "../base/collections.ts";
import { ItsyError } from "../base/errors.ts";
import { decompressBody } from "../extract/body.ts";
import { type Block, textOf } from "../extract/document.ts";
import { StoredDocument } from "../extract/stored-document.ts";
import type { StoredPage } from "../store/pages.ts";
import type { Store } from "../store/store.ts";
import { formsOf } from "../text/tokens.ts";
import { type Link, linksOf } from "./links.ts";
import { localFileOf } from "./local-files.ts";
import { findByUrl } from "./lookup.ts";

export interface Page {
  url: string;
  title: string;
  /** The main content. */
  text: string;
  type: string;
  language: string;
  date: string | null;
  meta: Record<string, string>;
  /** PageRank, which sums to 1 over all pages. */
  rank: number;
  fetchedAt: string;
}

export function readPage({ url, document, template, listedDate, rank, fetchedAt }: StoredPage): {
  page: Page;
  blocks: Block[];
} {
  const stored = new StoredDocument(document, template);
  const { title, type, language, meta } = stored.head;
  const time = stored.head.date ?? listedDate;
  const date = time === null ? null : new Date(time).toISOString();
  const blocks = stored.blocks();
  return {
    page: {
      url,
      title,
      text: textOf(blocks),
      type,
      language,
      date,
      meta,
      rank,
      fetchedAt: new Date(fetchedAt).toISOString(),
    },
    blocks,
  };
}

export function toPage(stored: StoredPage): Page {
  return readPage(stored).page;
}

export async function findPage(store: Store, typed: string): Promise<StoredPage> {
  const page = await findByUrl(store, typed, (url) => store.pages.get(url));
  if (!page) throw new ItsyError("not-found", `${typed} is not in the index; "itsy why" with that URL says why not`);
  return page;
}

export async function bodyOf(store: Store, { url }: StoredPage): Promise<Uint8Array> {
  const response = await store.pages.response(url);
  if (response) return decompressBody(response.body);
  const file = await localFileOf(store, url);
  if (file) return readFile(file.path);
  throw new ItsyError(
    "not-found",
    `${url} is a record or a file that has gone, and has no body besides its text; show it without --raw`,
  );
}

export async function linksAround(store: Store, { id, url }: StoredPage): Promise<{ in: Link[]; out: Link[] }> {
  const around = { in: [] as Link[], out: [] as Link[] };
  for await (const { from, to, text } of linksOf(store, (fromId, toId) => fromId === id || toId === id)) {
    around[from === url ? "out" : "in"].push({ from, to, text });
  }
  return around;
}

/** Each folded word of the title and text, the commonest first. */
export function wordCountsOf({ title, text }: Page): { word: string; count: number }[] {
  const counts = new Map<string, number>();
  for (const form of formsOf(`${title}\n${text}`)) addTo(counts, form);
  return Array.from(counts, ([word, count]) => ({ word, count })).sort(
    (a, b) => b.count - a.count || compareText(a.word, b.word),
  );
}
