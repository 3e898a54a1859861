// All of a visitor's URLs and pages, one after another.
import type { Grant } from "../access/access-control.ts";
import { compareText } from "../base/collections.ts";
import { linksOf } from "../reports/links.ts";
import { type Page, readPage } from "../storage/pages.ts";
import type { Store } from "../storage/store.ts";
import { idTestOf } from "./page-filter.ts";

/** The searchable URLs in order. With `all` it is every URL that was met, which for a visitor is on one of their pages. */
export async function* listUrls(store: Store, grant: Grant | null, all: boolean): AsyncGenerator<string> {
  const isBlocked = await store.blocks.urlTest();
  if (!grant) {
    for await (const urls of store.reports.urls(!all)) yield* urls.filter((url) => !isBlocked(url));
    return;
  }
  const isShown = idTestOf(grant);
  const urls = new Set<string>();
  for await (const pages of store.analysis.pages()) for (const { id, url } of pages) if (isShown(id)) urls.add(url);
  if (all) for await (const { to } of linksOf(store, isShown)) urls.add(to);
  yield* [...urls].sort(compareText);
}

export async function* listPages(store: Store, grant: Grant | null, withReaders: boolean): AsyncGenerator<Page> {
  const isShown = idTestOf(grant);
  for await (const pages of store.pages.all()) {
    for (const stored of pages.filter(({ id }) => isShown(id))) {
      const { page } = readPage(stored);
      yield withReaders && stored.readers ? { ...page, readers: JSON.parse(stored.readers) } : page;
    }
  }
}
