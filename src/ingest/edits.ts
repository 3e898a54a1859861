// The writes that are not a crawl: putting and deleting records, removing a source, and reindexing.

import { ItsyError, messageOf } from "../base/errors.ts";
import { DEFAULTS, withDefaults } from "../config/defaults.ts";
import { checkOptions, EMBED_OPTIONS } from "../config/options.ts";
import { decompressResponse } from "../document/body.ts";
import { contentHash } from "../document/content-hash.ts";
import { fileNameOf } from "../formats/media-type.ts";
import { updateChunks } from "../indexing/chunking.ts";
import { converterOf } from "../sources/converters.ts";
import { findByUrl, findSource } from "../sources/lookup.ts";
import { type PageRecord, readRecord } from "../sources/records/record.ts";
import { toVisits } from "../sources/records/record-import.ts";
import { rememberedBy, storedOptions } from "../sources/remembered-options.ts";
import { extractOptionsOf, optionsHashOf } from "../sources/resolved-source.ts";
import { CrawlScope } from "../sources/scope.ts";
import type { Source } from "../storage/sources.ts";
import type { Store } from "../storage/store.ts";
import { CREDENTIALS_MARK, type Version } from "../storage/visits.ts";
import type { Backend, BackendOpener } from "./backend.ts";
import { configureEmbedding, embedPages } from "./embedding.ts";
import { readScans } from "./ocr/read-scans.ts";
import type { Reindexed, ReindexOptions } from "./progress.ts";
import { noteRemoval } from "./reconcile.ts";
import { rememberRules } from "./remembered-rules.ts";
import { checkSelectors, configuredSources, type SelectedSource, selectSources, UNCRAWLED } from "./selection.ts";

const PROGRAM_SOURCE = { kind: "program", seed: "program:", name: "records", options: {}, ...UNCRAWLED } as const;
const BATCH = { records: 2000, bodies: 32 };

/** Every record is checked before the database is opened, so a bad one changes nothing. */
export async function putRecords(
  database: BackendOpener,
  records: readonly PageRecord[],
  signal: AbortSignal,
): Promise<void> {
  const documents = [records].flat().map((record, i) => {
    try {
      return readRecord(record);
    } catch (error) {
      throw new ItsyError("input", `record ${i} was refused, and none was stored: ${messageOf(error)}`);
    }
  });
  const backend = await database.openOrCreate();
  const { store, parsers, indexer } = backend;
  // A program that only puts records runs no crawl, which is what otherwise applies the configuration.
  await configureEmbedding(backend, {}, database.config);
  const known = (await store.sources.list()).find(({ kind }) => kind === "program");
  if (!known && database.config) await rememberRules(backend, database.config);
  const { id } =
    known ?? (await store.sources.save({ ...PROGRAM_SOURCE, startedAt: Date.now(), finishedAt: Date.now() }));
  for (let i = 0; i < documents.length; i += BATCH.records) {
    const visits = await toVisits(parsers, id, documents.slice(i, i + BATCH.records), DEFAULTS.language);
    await store.crawl.commit(visits, [], { final: true });
  }
  const urls = documents.map(({ url }) => url);
  await indexer.publish(urls);
  // The records are stored. If they are not embedded now, the next crawl or reindex sees to it.
  await embedPages(backend, { signal, urls }).catch((error) => signal.aborted || Promise.reject(error));
}

export async function deleteRecords(database: BackendOpener, typed: readonly string[]): Promise<void> {
  const { store, indexer } = await database.openExisting();
  const pages = await Promise.all([typed].flat().map((one) => findByUrl(store, one, (url) => store.reports.url(url))));
  const named = pages.flatMap((page) => page?.url ?? []);
  const urls = [...named, ...(await store.members.within(named))];
  await store.pages.delete(urls);
  await store.scans.dropUnusedRecognitions();
  await indexer.publish(urls);
  await updateChunks(store, urls);
}

export async function removeSource(database: BackendOpener, typed: string): Promise<{ name: string; removed: number }> {
  const [config, backend] = [await database.currentConfig(), await database.openExisting()];
  const { store, index, indexer } = backend;
  return store.locked(async () => {
    const source = findSource(await store.sources.list(), typed);
    const { id, name, seed } = source;
    if (config) await noteRemoval(backend, config, seed);
    await index.startRebuildIfNeeded(false);
    const confidential = await confidentialPagesOf(store, source);
    await store.pages.delete(confidential);
    const removed = confidential.length + (await store.sources.remove(id));
    await indexer.analyse();
    await updateChunks(store);
    return { name, removed };
  });
}

/** The pages whose text may be what only a restricted source was given. They must not outlive its rule. */
async function confidentialPagesOf(store: Store, source: Source): Promise<string[]> {
  const options = storedOptions(source);
  if (!options.readers || source.kind === "folder") return [];
  const held = await store.pages.heldBy(source.id);
  if (source.kind !== "web") return store.pages.urlsAmong(held);
  const [loggedIn, own] = [await store.pages.fetchedWithCredentials(), new Set(await store.pages.urlsAmong(held))];
  const scope = new CrawlScope(source, options);
  const mayBeItsOwn = (url: string): boolean => own.has(url) || scope.covers(url);
  return rememberedBy(source).hadCredentials ? (await store.pages.urlsAmong(loggedIn)).filter(mayBeItsOwn) : [];
}

/** Parses every stored body again, with today's extraction and selectors, and builds the index anew. */
export async function reindex(
  database: BackendOpener,
  options: ReindexOptions & { signal: AbortSignal },
): Promise<Reindexed> {
  const { signal } = options;
  const [config, backend] = [await database.currentConfig(), await database.openExisting()];
  const { store, index, indexer } = backend;
  return store.locked(async () => {
    const selected = selectSources(await store.sources.list(), { configured: configuredSources(config) });
    await checkSelectors(selected.map(({ options }) => options));
    const narrowestFirst = selected
      .map((one) => ({ ...one, narrowness: new CrawlScope(one.source, one.options).narrowness }))
      .sort((a, b) => b.narrowness - a.narrowness);
    await configureEmbedding(backend, checkOptions(options, EMBED_OPTIONS), config);
    await index.startRebuildIfNeeded(true);
    for await (const urls of store.reports.urls(true)) {
      for (let i = 0; i < urls.length; i += BATCH.bodies) {
        signal.throwIfAborted();
        const parsing = urls.slice(i, i + BATCH.bodies).map((url) => parseAgain(backend, url, narrowestFirst, signal));
        await store.pages.replaceParsed((await Promise.all(parsing)).filter((page) => page !== null));
      }
    }
    await store.changes.logAllPages();
    const sources = selected.flatMap(({ source }) => source.id ?? []);
    await readScans(backend, sources, { signal, onlyKnown: true });
    await indexer.analyse({ signal });
    return { pages: await store.pages.count(), embedding: await embedPages(backend, { ...options, verifies: true }) };
  });
}

/** Indexes the changes that the index has missed, and no more. */
export async function indexMissed(
  database: BackendOpener,
  options: ReindexOptions & { signal: AbortSignal },
): Promise<Reindexed> {
  const [config, backend] = [await database.currentConfig(), await database.openExisting()];
  const { store, index, indexer } = backend;
  return store.locked(async () => {
    await configureEmbedding(backend, checkOptions(options, EMBED_OPTIONS), config);
    await index.startRebuildIfNeeded(false);
    const pages = await store.changes.count();
    await indexer.analyse({ signal: options.signal });
    return { pages, embedding: await embedPages(backend, options) };
  });
}

/** Null for a record, and for a body that no longer reads as a page. Those keep the text that they have. */
async function parseAgain(
  { store, parsers }: Backend,
  url: string,
  narrowestFirst: readonly SelectedSource[],
  signal: AbortSignal,
): Promise<{ url: string; version: Version } | null> {
  const response = await store.pages.response(url);
  if (!response) return null;
  const { status, headers, bodyHash, sources } = response;
  const options = withDefaults(narrowestFirst.find(({ source }) => sources.includes(source.id ?? 0))?.options ?? {});
  // A crawl runs the commands, and a built-in reader must not replace what they have printed.
  if (converterOf(options, fileNameOf(url, headers))) return null;
  let content: ReturnType<typeof decompressResponse>;
  try {
    content = decompressResponse(response);
  } catch {
    // `check` reports a damaged body.
    return null;
  }
  if (contentHash(content.body) !== bodyHash) return null;
  const request = { url, headers, ...content, extractOptions: extractOptionsOf(options), expectListing: false };
  const parsed = await parsers.parse(request, signal);
  const hadCredentials = response.optionsHash.endsWith(CREDENTIALS_MARK);
  const optionsHash = optionsHashOf({ ...options, render: content.rendered !== undefined }, hadCredentials);
  return parsed.kind === "page" ? { url, version: { ...parsed, status, headers, bodyHash, optionsHash } } : null;
}
