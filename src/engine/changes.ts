// The writes that are not a crawl.
import { ItsyError, messageOf } from "../base/errors.ts";
import { DEFAULTS } from "../crawl/options.ts";
import { Indexer } from "../indexing/indexer.ts";
import { type PageRecord, readRecord } from "../sources/record.ts";
import { toVisits } from "../sources/record-import.ts";
import type { Source } from "../store/sources.ts";
import type { Backend } from "./backend.ts";
import type { Config } from "./config.ts";
import { noteRemoval } from "./config-sources.ts";
import { findByUrl, findSource } from "./lookup.ts";
import { publish } from "./publish.ts";

const PROGRAM_SEED = "program:";
const PUT_BATCH = 2000;

async function programSource({ store }: Backend): Promise<Source> {
  const known = (await store.sources.list()).find(({ kind }) => kind === "program");
  const now = Date.now();
  const state = { root: null, isListing: false, startedAt: now, finishedAt: now, error: null };
  return known ?? store.sources.save({ kind: "program", seed: PROGRAM_SEED, name: "records", options: {}, ...state });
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

/** The caller holds the crawl lock. */
export async function removeSource(
  backend: Backend,
  typed: string,
  config: Config | undefined,
): Promise<{ name: string; removed: number }> {
  const { store, index } = backend;
  const { id, name, seed } = findSource(await store.sources.list(), typed);
  if (config) await noteRemoval(backend, config, seed);
  await index.resetIfUnusable(false);
  const removed = await store.sources.remove(id);
  await new Indexer(store.pages, index).analyse(true);
  return { name, removed };
}
