import { isSystemError } from "../../base/errors.ts";
import type { Visit } from "../../storage/visits.ts";
import { PageBudget } from "../budget.ts";
import { miss, newEntry } from "../fetch-result.ts";
import { ImportPipeline, type ImportSetup } from "../import-pipeline.ts";
import { lastingLimitsOf } from "../remembered-options.ts";
import { pageLimit } from "../scope.ts";
import { FolderContainerLoader } from "./container-loader.ts";
import { diffFolder, type FolderDiff } from "./diff.ts";
import { FolderFileLoader } from "./file-loader.ts";
import { Folder } from "./folder.ts";
import { type BytePath, causeOf } from "./paths.ts";

/** The part of a folder that a watch wants looked at. */
export interface WalkScope {
  /** Only what is at or under these paths is looked at. */
  places: ReadonlySet<BytePath>;
  /** Whether the folder is known to be the one that had the files, and no bare mount point. */
  mayBeEmpty: boolean;
  /** Is called for each folder among `places` before it is listed. */
  onFolder?(folder: Folder, path: BytePath): void;
  /** Is called for each link to a file that is followed. */
  onLinkedFile?(path: BytePath, target: BytePath): void;
}

interface FolderSetup extends ImportSetup {
  walkScope: WalkScope;
  /** Takes an absolute path. */
  isOwnFile(path: BytePath): boolean;
  onPlanned(counts: { unchanged: number; removed: number }): void;
  onQueued(growth: number): void;
}

/** What the steps of one import share. */
export interface FolderContext extends FolderSetup {
  folder: Folder;
  pipeline: ImportPipeline;
  /** Whether flags for this run alone have changed the source's limits. */
  isNarrowedForNow: boolean;
}

/** Brings a source's pages into agreement with its folder, reading only what has changed. Returns why it could not. */
export async function importFolder(setup: FolderSetup): Promise<string | null> {
  const { store, resolved } = setup;
  const { source, options } = resolved;
  // Only a walk of the whole folder tells which of several ways to a file is the first.
  const walkScope = options.followSymlinks ? { ...setup.walkScope, places: new Set([""]) } : setup.walkScope;
  const pipeline = new ImportPipeline(setup);
  const isNarrowedForNow = lastingLimitsOf(resolved).differ;
  let context: FolderContext;
  let reader: FolderFileLoader;
  let containers: FolderContainerLoader;
  let plan: FolderDiff;
  try {
    context = { ...setup, walkScope, folder: new Folder(source.seed, options.baseUrl), pipeline, isNarrowedForNow };
    reader = new FolderFileLoader(context);
    containers = new FolderContainerLoader(context, reader);
    plan = await diffFolder(context, (file, members) => reader.stampOf(file) + containers.markOf(file, members));
  } catch (error) {
    if (!isSystemError(error)) throw error;
    return `cannot read ${source.seed} (${causeOf(error)}), so its pages stay; if it is gone for good, "itsy remove" it`;
  }
  if (plan.isEmpty && !walkScope.mayBeEmpty && plan.lost.some(({ held }) => held))
    return `${source.seed} is empty, as it would be if its drive were not mounted, so its pages stay; --force removes them`;

  const removed = await store.crawl.release(source.id, plan.released);
  const lost = plan.lost.map(({ url }) => url);
  await store.refresh.markGone(source.id, lost);
  setup.onPlanned({ unchanged: plan.unchanged, removed });
  setup.onQueued(plan.visits.filter(({ found }) => found.kind === "file").length);
  await pipeline.drain(() => carryOut(context, reader, containers, plan));
  return null;
}

async function carryOut(
  context: FolderContext,
  reader: FolderFileLoader,
  containers: FolderContainerLoader,
  plan: FolderDiff,
): Promise<void> {
  const { store, resolved, folder, pipeline } = context;
  const { source, options } = resolved;
  const { held, queued: lost } = await store.crawl.counts(source.id);
  const budget = new PageBudget(held - lost, options.maxPages);
  const limit = pageLimit(options.maxPages);
  for (const { found, url, old, members } of plan.visits) {
    const visit: Visit = {
      entry: newEntry(source.id, url, "page", found.depth),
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
    const format = isReserved || old?.held ? containers.formatOf(found, members) : undefined;
    if (format) {
      // Its members would wait for ever for the place that it has reserved.
      if (isReserved) budget.addHeld(1);
      if (isReserved) budget.release();
      const finish = await containers.read({ found, url, old, members }, format, budget);
      await pipeline.add(url, 0, async () => ({ ...visit, ...(await finish()) }));
    } else if (isReserved || old?.held) {
      await containers.drop(members);
      const read = async (): Promise<Visit> => ({ ...visit, ...(await reader.read(found, url)) });
      await pipeline.add(url, reader.costOf(found), read, { budget, isReserved });
    } else if (old?.refusal !== limit.detail) {
      await pipeline.add(url, 0, async () => ({ ...visit, refusal: limit }));
    }
    context.onQueued(-1);
  }
}
