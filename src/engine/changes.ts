// The writes that are not a crawl.
import { ItsyError, messageOf } from "../base/errors.ts";
import { DEFAULTS } from "../crawl/options.ts";
import { Indexer } from "../indexing/indexer.ts";
import { type PageRecord, readRecord } from "../sources/record.ts";
import { toVisits } from "../sources/record-import.ts";
import type { Source } from "../store/sources.ts";
import type { Store } from "../store/store.ts";
import type { Backend } from "./backend.ts";
import { isFolder, urlsOfPath } from "./local-files.ts";
import { findByUrl, findSource, spellingsOf } from "./lookup.ts";

const PROGRAM_SEED = "program:";
const PUT_BATCH = 2000;

async function programSource({ store }: Backend): Promise<Source> {
  const known = (await store.sources.list()).find(({ kind }) => kind === "program");
  const now = Date.now();
  const state = { root: null, isListing: false, startedAt: now, finishedAt: now, error: null };
  return known ?? store.sources.save({ kind: "program", seed: PROGRAM_SEED, name: "records", options: {}, ...state });
}

/** Makes changes to pages searchable and durable. It needs no crawl lock. */
async function publish({ store, index }: Backend, urls: readonly string[]): Promise<void> {
  const indexer = new Indexer(store.pages, index);
  if (await index.resetIfUnusable(false)) await indexer.analyse(true);
  for (let i = 0; i < urls.length; i += PUT_BATCH) await indexer.indexUrls(urls.slice(i, i + PUT_BATCH));
  await index.tidy(false);
  await store.sync();
}

/** Every record is checked before `connect` is called, so a bad one changes nothing. */
export async function putRecords(records: readonly PageRecord[], connect: () => Promise<Backend>): Promise<void> {
  const documents = [records].flat().map((record, i) => {
    try {
      return readRecord(record);
    } catch (error) {
      throw new ItsyError("input", `record ${i} was refused, and none was stored: ${messageOf(error)}`);
    }
  });
  const backend = await connect();
  const { id } = await programSource(backend);
  for (let i = 0; i < documents.length; i += PUT_BATCH) {
    await backend.store.crawl.commit(
      await toVisits(backend.workers, id, documents.slice(i, i + PUT_BATCH), DEFAULTS.language),
      [],
      { final: true },
    );
  }
  await publish(
    backend,
    documents.map(({ url }) => url),
  );
}

export async function deleteRecords(backend: Backend, typed: readonly string[]): Promise<void> {
  const pages = await Promise.all(
    [typed].flat().map((url) => findByUrl(backend.store, url, (spelling) => backend.store.reports.url(spelling))),
  );
  const urls = pages.flatMap((page) => page?.url ?? []);
  await backend.store.pages.forget(urls);
  await publish(backend, urls);
}

/** A glob stays as it is typed. A URL is blocked in each spelling that it may stand for, and a folder with all in it. */
async function patternsOf(store: Store, typed: string): Promise<string[]> {
  const text = typed.trim();
  const ofFiles = urlsOfPath(await store.sources.list(), typed);
  if (ofFiles.length > 0) return isFolder(typed) ? ofFiles.map((url) => `${url}**`) : ofFiles;
  const isGlob = text.includes("*") || text.startsWith("/");
  const patterns = !isGlob
    ? await spellingsOf(store, text)
    : /^(?:[/*]|[a-z][a-z\d+.-]*:(?!\d))/i.test(text)
      ? [text]
      : [`http*://${text}`];
  if (patterns.length === 0)
    throw new ItsyError("usage", `"${typed}" is neither a URL nor a glob such as /private/** or *.pdf`);
  return patterns;
}

/** Returns how many pages were hidden or brought back. */
export async function setBlocked(backend: Backend, typed: readonly string[], blocked: boolean): Promise<number> {
  const { pages } = backend.store;
  const patterns = await Promise.all(typed.map((one) => patternsOf(backend.store, one)));
  const known = await pages.blockedPatterns();
  const stranger = blocked
    ? -1
    : patterns.findIndex((spellings) => !spellings.some((pattern) => known.includes(pattern)));
  if (stranger >= 0)
    throw new ItsyError(
      "not-found",
      `"${typed[stranger]}" is not on the list of blocks; "itsy status" shows that list`,
    );
  const urls: string[] = [];
  for (const pattern of patterns.flat()) for (const url of await pages.setBlocked(pattern, blocked)) urls.push(url);
  await publish(backend, urls);
  if (urls.length > 0) await analyseUnlessCrawling(backend);
  return urls.length;
}

/** A running crawl does this itself when it ends. */
async function analyseUnlessCrawling({ store, index }: Backend): Promise<void> {
  const unlock = await store.lock().catch((error) => {
    if (!(error instanceof ItsyError && error.code === "busy")) throw error;
  });
  if (unlock) await new Indexer(store.pages, index).analyse(true).finally(unlock);
}

/** The caller holds the crawl lock. */
export async function removeSource(
  { store, index }: Backend,
  typed: string,
): Promise<{ name: string; removed: number }> {
  const { id, name } = findSource(await store.sources.list(), typed);
  await index.resetIfUnusable(false);
  const removed = await store.sources.remove(id);
  await new Indexer(store.pages, index).analyse(true);
  return { name, removed };
}
