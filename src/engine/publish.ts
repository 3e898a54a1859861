// Makes changes that are not a crawl's searchable. None of this needs the crawl lock.
import { ItsyError } from "../base/errors.ts";
import { Indexer } from "../indexing/indexer.ts";
import type { Backend } from "./backend.ts";

const BATCH_PAGES = 2000;

/** Once it resolves, the changes to these pages are indexed and durable. */
export async function publish({ store, index }: Backend, urls: readonly string[]): Promise<void> {
  const indexer = new Indexer(store.pages, index);
  if (await index.resetIfUnusable(false)) await indexer.analyse(true);
  for (let i = 0; i < urls.length; i += BATCH_PAGES) await indexer.indexUrls(urls.slice(i, i + BATCH_PAGES));
  await index.tidy(false);
  await store.sync();
}

/** For pages that were hidden or brought back, whose link texts count for other pages. */
export async function publishWithLinks(backend: Backend, urls: readonly string[]): Promise<void> {
  const { store, index } = backend;
  await publish(backend, urls);
  if (urls.length === 0) return;
  // A running crawl analyses the links itself when it ends.
  const unlock = await store.lock().catch((error) => {
    if (!(error instanceof ItsyError && error.code === "busy")) throw error;
  });
  if (unlock) await new Indexer(store.pages, index).analyse(true).finally(unlock);
}
