import type { Visit } from "../../storage/visits.ts";
import { PageBudget } from "../budget.ts";
import { ImportPipeline, type ImportSetup, miss } from "../import-pipeline.ts";
import { lastingLimitsOf } from "../remembered-options.ts";
import { pageLimit } from "../scope.ts";
import { diffFolder, type FolderDiff } from "./diff.ts";
import { FileReader } from "./file-reader.ts";
import { FolderFilter } from "./filter.ts";
import { Folder } from "./folder.ts";
import { ancestorsOf, type BytePath, causeOf, isAtOrUnder } from "./paths.ts";
import { walk } from "./walk.ts";

/** The part of a folder that a watch wants looked at. */
export interface WalkScope {
  places: ReadonlySet<BytePath>;
  /** Whether the folder is known to be the one that had the files, and no bare mount point. */
  mayBeEmpty: boolean;
  onFolder?(folder: Folder, path: BytePath): void;
}

export interface FolderSetup extends ImportSetup {
  walkScope: WalkScope;
  /** Takes an absolute path. */
  isOwnFile(path: BytePath): boolean;
  onPlanned(counts: { unchanged: number; removed: number }): void;
  onQueued(growth: number): void;
}

/** Brings a source's pages into agreement with its folder, reading only what has changed. Returns why it could not. */
export async function importFolder(setup: FolderSetup): Promise<string | null> {
  const { store, resolved, walkScope } = setup;
  const { source, options } = resolved;
  const pipeline = new ImportPipeline(setup);
  let folder: Folder;
  let reader: FileReader;
  let plan: FolderDiff;
  try {
    folder = new Folder(source.seed, options.baseUrl);
    reader = new FileReader(setup, pipeline, folder);
    plan = await survey(setup, folder, reader);
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    return `cannot read ${source.seed} (${causeOf(error)}), so its pages stay; if it is gone for good, "itsy remove" it`;
  }
  if (plan.isEmpty && !walkScope.mayBeEmpty && plan.lost.some(({ held }) => held))
    return `${source.seed} is empty, as it would be if its drive were not mounted, so its pages stay; --force removes them`;

  const removed = await store.crawl.release(source.id, plan.released);
  const lost = plan.lost.map(({ url }) => url);
  await store.refresh.markGone(source.id, lost);
  setup.onPlanned({ unchanged: plan.unchanged, removed });
  setup.onQueued(plan.visits.filter(({ found }) => found.kind === "file").length);
  await pipeline.drain(() => carryOut(setup, plan, folder, reader, pipeline));
  return null;
}

async function survey(setup: FolderSetup, folder: Folder, reader: FileReader): Promise<FolderDiff> {
  const { store, resolved, walkScope, isOwnFile, signal } = setup;
  const { source, options } = resolved;
  const { places } = walkScope;
  const isWhole = places.has("") || folder.soleName !== null;
  const entries = await store.crawl.files(source.id, isWhole ? "" : folder.absolute(commonFolderOf([...places])));
  const walked = walk({
    folder,
    filter: new FolderFilter(folder.addresses, options),
    readsIgnoreFiles: !options.noIgnore,
    places,
    isOwnFile,
    onFolder: (path) => walkScope.onFolder?.(folder, path),
    signal,
  });
  const inFocus = isWhole ? entries : entries.filter(({ path }) => isAtOrUnder(folder.relative(path) ?? "", places));
  return diffFolder(folder, walked, inFocus, (file) => reader.stampOf(file), lastingLimitsOf(resolved).differ);
}

function commonFolderOf(paths: readonly BytePath[]): BytePath {
  return ancestorsOf(paths[0]).find((folder) => paths.every((path) => path.startsWith(`${folder}/`))) ?? "";
}

async function carryOut(
  setup: FolderSetup,
  plan: FolderDiff,
  folder: Folder,
  reader: FileReader,
  pipeline: ImportPipeline,
): Promise<void> {
  const { source, options } = setup.resolved;
  const { held, queued: lost } = await setup.store.crawl.counts(source.id);
  const budget = new PageBudget(held - lost, options.maxPages);
  const limit = pageLimit(options.maxPages);
  // A file that only a flag for this run makes too large keeps its page.
  const isNarrowedForNow = lastingLimitsOf(setup.resolved).differ;
  const sparing = (visit: Visit): Visit =>
    isNarrowedForNow && visit.outcome?.kind === "failed" && visit.outcome.reason === "too-large"
      ? { ...visit, outcome: { ...visit.outcome, gone: false } }
      : visit;
  for (const { found, url, old } of plan.visits) {
    const visit: Visit = {
      entry: { source: source.id, url, role: "page", depth: found.depth, redundantRun: 0 },
      outcome: null,
      refusal: null,
      file: { path: folder.absolute(found.path), stamp: null, date: null },
    };
    if (found.kind !== "file") {
      if (found.kind === "skipped") visit.refusal = found.cause;
      else visit.outcome = miss("failed", found.cause.reason, found.cause.detail);
      await pipeline.add(url, 0, async () => visit);
      continue;
    }
    const isReserved = !old?.held && (await budget.reserve());
    if (isReserved || old?.held) {
      await pipeline.add(
        url,
        reader.costOf(found),
        async () => sparing({ ...visit, ...(await reader.read(found, url)) }),
        (result) => budget.release(isReserved, result?.newlyHeld ?? false),
      );
    } else if (old?.refusal !== limit.detail) {
      await pipeline.add(url, 0, async () => ({ ...visit, refusal: limit }));
    }
    setup.onQueued(-1);
  }
}
