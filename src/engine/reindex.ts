import { Boundary } from "../crawl/boundary.ts";
import { type SourceOptions, withDefaults } from "../crawl/options.ts";
import { recipeHashOf, recipeOf } from "../crawl/profile.ts";
import { decompressBody } from "../extract/body.ts";
import { digestOf } from "../extract/packed-document.ts";
import { Indexer } from "../indexing/indexer.ts";
import type { Version } from "../store/crawl.ts";
import type { Backend } from "./backend.ts";
import type { Config } from "./config.ts";
import { checkSelectors, configuredSources, selectSources } from "./selection.ts";

const BATCH_PAGES = 32;

type Reading = { id: number | undefined; options: SourceOptions; narrowness: number };

/** Reads every stored body again, with today's extraction and selectors, and builds the index anew. The caller holds the crawl lock. */
export async function reindex(
  backend: Backend,
  config: Config | undefined,
  signal?: AbortSignal,
): Promise<{ pages: number }> {
  const { store, index } = backend;
  const selected = selectSources(await store.sources.list(), { configured: config ? configuredSources(config) : [] });
  await checkSelectors(selected.map(({ options }) => options));
  const narrowestFirst = selected
    .map(({ source, options }) => ({ id: source.id, options, narrowness: new Boundary(source, options).narrowness }))
    .sort((a, b) => b.narrowness - a.narrowness);

  await index.resetIfUnusable(true);
  for await (const urls of store.reports.urls(true)) {
    for (let i = 0; i < urls.length; i += BATCH_PAGES) {
      signal?.throwIfAborted();
      const pages = await Promise.all(
        urls.slice(i, i + BATCH_PAGES).map((url) => reread(backend, url, narrowestFirst)),
      );
      await store.pages.reread(pages.filter((page) => page !== null));
    }
  }
  await store.pages.markAllChanged();
  await new Indexer(store.pages, index).analyse(true, signal);
  return { pages: await store.pages.count() };
}

/** The caller holds the crawl lock. */
export async function catchUp({ store, index }: Backend, signal: AbortSignal): Promise<{ pages: number }> {
  await index.resetIfUnusable(false);
  const pages = await store.pages.countChanges();
  await new Indexer(store.pages, index).analyse(true, signal);
  return { pages };
}

/** Null for a record, and for a body that no longer reads as a page. Those keep the text that they have. */
async function reread(
  { store, workers }: Backend,
  url: string,
  narrowestFirst: readonly Reading[],
): Promise<{ url: string; version: Version } | null> {
  const response = await store.pages.response(url);
  if (!response) return null;
  const { status, headers, sources } = response;
  const options = withDefaults(narrowestFirst.find(({ id }) => sources.includes(id ?? 0))?.options ?? {});
  let body: Buffer;
  let rendered: string | undefined;
  try {
    body = decompressBody(response.body);
    rendered = response.rendered ? decompressBody(response.rendered).toString() : undefined;
  } catch {
    // `check` reports a damaged body.
    return null;
  }
  const bodyHash = digestOf(body);
  if (bodyHash !== response.bodyHash) return null;
  const digest = await workers.run(
    "digest",
    { url, headers, body, rendered, recipe: recipeOf(options), expectListing: false },
    body.length,
  );
  if (digest.kind !== "page") return null;
  const recipeHash = recipeHashOf({ ...options, render: rendered !== undefined });
  return { url, version: { ...digest, status, headers, bodyHash, recipeHash } };
}
