import { sumOf } from "../base/collections.ts";
import type { Profiles } from "../crawl/profiles.ts";
import { type Territory, wholeTerritory } from "../crawl/territory.ts";
import { LiveIndexer } from "../indexing/live-indexer.ts";
import { type Focus, importFolder } from "../sources/folder/folder-import.ts";
import type { ImportSetup } from "../sources/intake.ts";
import { importRecords } from "../sources/record-import.ts";
import type { Receipt, Visit } from "../store/crawl.ts";
import { EarlyPublisher } from "./early-publisher.ts";
import { ownFileTest } from "./own-files.ts";
import { lastingLimitsOf } from "./remembered.ts";
import type { Chosen, Run } from "./run.ts";

/** A document that is larger than this when packed may take seconds to index. */
const HUGE_DOCUMENT_BYTES = 2 ** 19;

type OnStored = ImportSetup["onStored"];

/** Fetches and imports, with the index close behind. `focuses` narrows folders, by their seeds, to what has changed. */
export async function gather(
  run: Run,
  able: readonly Chosen[],
  profiles: Profiles,
  focuses?: ReadonlyMap<string, Focus>,
): Promise<void> {
  const { backend, meter } = run;
  const { store, index } = backend;
  const { signal } = run.stop;
  const onError = (error: unknown): void => run.stop.abort(error);
  const web = able.filter(({ profile }) => profile.source.kind === "web");
  const pages = await store.pages.count();
  const counts = await Promise.all(web.map(({ profile }) => store.crawl.counts(profile.source.id)));
  meter.set({ pages, queued: sumOf(counts, ({ queued }) => queued) });
  run.mayIndexSlowly = (await store.pages.countChanges()) > 0;
  const live = new LiveIndexer(run.indexer, index, pages, signal, onError);
  const onStored: OnStored = (visits, receipt) => {
    meter.count(visits, receipt);
    const changed = changedPages(visits, receipt);
    run.mayIndexSlowly ||= changed.some(({ bytes }) => bytes > HUGE_DOCUMENT_BYTES);
    return live.notice(changed);
  };
  const local = able.filter((chosen) => !web.includes(chosen));
  // When the crawl is stopped, the index works off what it has while the last visits are stored.
  let indexing: Promise<void> | undefined;
  const hurry = (): void => {
    indexing = live.stop().catch(onError);
  };
  signal.addEventListener("abort", hurry);
  await Promise.all([
    crawlWeb(run, web, profiles, onStored).catch(onError),
    importAll(run, local, onStored, focuses).catch(onError),
  ]);
  signal.removeEventListener("abort", hurry);
  // The rest goes after it, as starting another thread takes longer than waiting for that one.
  await indexing;
  await live.stop().catch(onError);
  meter.set({});
  signal.throwIfAborted();
}

export async function crawlWeb(
  run: Run,
  web: readonly Chosen[],
  profiles: Profiles,
  onStored: OnStored,
  territory?: Territory,
): Promise<void> {
  if (web.length === 0 && !territory) return;
  const { store, workers } = run.backend;
  workers.warmUp();
  const { WebCrawl } = await import("../crawl/web-crawl.ts");
  const { concurrency, force, onNotice: notify = () => {} } = run.request;
  const { signal } = run.stop;
  signal.throwIfAborted();
  const onError = (error: unknown): void => run.stop.abort(error);
  const publisher = new EarlyPublisher(run, web);
  const crawl = new WebCrawl({
    ...{ store, workers, profiles, concurrency, force, signal, onError, notify },
    territory: territory ?? wholeTerritory(store.crawl, onError),
    onStored(visits, receipt) {
      publisher.notice(receipt);
      return onStored(visits, receipt);
    },
  });
  const sources = web.map(({ profile }) => profile);
  const runs = await crawl.run(sources, run.startedAt).finally(() => publisher.stop());
  for (const [i, { error, seedWall }] of runs.entries()) Object.assign(web[i], { error, seedWall });
  run.meter.removed += sumOf(runs, ({ removed }) => removed);
}

export async function importAll(
  run: Run,
  local: readonly Chosen[],
  onStored: OnStored,
  focuses?: ReadonlyMap<string, Focus>,
): Promise<void> {
  const { store, workers } = run.backend;
  // Only the web's queue is in the store.
  const onImported: OnStored = (visits, receipt) => onStored(visits, { ...receipt, queueGrowth: 0 });
  for (const chosen of local) {
    const { profile } = chosen;
    const setup = { store: store.crawl, workers, profile, signal: run.stop.signal, onStored: onImported };
    chosen.error = await importOne(run, setup, focuses?.get(profile.source.seed));
  }
}

/** Returns why the source failed, if it did. */
async function importOne(run: Run, setup: ImportSetup, focus: Focus | undefined): Promise<string | null> {
  const { meter, request, backend } = run;
  const { id, kind } = setup.profile.source;
  if (kind === "folder") {
    return importFolder({
      ...setup,
      focus: { places: new Set([""]), ...focus, mayBeEmpty: request.force || (focus?.mayBeEmpty ?? false) },
      isNarrowedForNow: lastingLimitsOf(setup.profile).differ,
      isOwnFile: ownFileTest(backend.path),
      onPlanned({ unchanged, removed }) {
        meter.countUnread(id, unchanged);
        meter.removed += removed;
      },
      onQueued: (growth) => meter.countQueued(growth),
    });
  }
  if (kind === "archive") {
    const { ArchiveImport } = await import("../sources/warc/archive-import.ts");
    return new ArchiveImport({ ...setup, pages: backend.store.pages }).run();
  }
  const { error, badLines } = await importRecords(setup);
  run.badLines += badLines;
  return error;
}

function changedPages(visits: readonly Visit[], receipt: Receipt): { url: string; bytes: number; isNew: boolean }[] {
  return visits.flatMap(({ entry, outcome }, i) => {
    const { change } = receipt.visits[i];
    if (outcome?.kind !== "changed" || (change !== "added" && change !== "updated")) return [];
    return { url: entry.url, bytes: outcome.version.document?.bytes.length ?? 0, isNew: change === "added" };
  });
}
