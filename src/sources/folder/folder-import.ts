import { pageLimit } from "../../crawl/boundary.ts";
import { PageBudget } from "../../crawl/frontier/budget.ts";
import type { Visit } from "../../store/crawl.ts";
import { type ImportSetup, Intake, miss } from "../intake.ts";
import { FileReader } from "./file-reader.ts";
import { FolderFilter } from "./filter.ts";
import { Folder } from "./folder.ts";
import { ancestorsOf, type BytePath, causeOf, isAtOrUnder } from "./paths.ts";
import { type Plan, planFor } from "./plan.ts";
import { walk } from "./walk.ts";

/** The part of a folder that a watch wants looked at. */
export interface Focus {
  places: ReadonlySet<BytePath>;
  /** Whether the folder is known to be the one that had the files, and no bare mount point. */
  mayBeEmpty: boolean;
  onFolder?(folder: Folder, path: BytePath): void;
}

export interface FolderSetup extends ImportSetup {
  focus: Focus;
  /** Whether flags for this run alone leave files out. Their pages stay. */
  isNarrowedForNow: boolean;
  /** Takes an absolute path. */
  isOwnFile(path: BytePath): boolean;
  onPlanned(counts: { unchanged: number; removed: number }): void;
  onQueued(growth: number): void;
}

/** Brings a source's pages into agreement with its folder, reading only what has changed. Returns why it could not. */
export async function importFolder(setup: FolderSetup): Promise<string | null> {
  const { store, profile, focus } = setup;
  const { source, options } = profile;
  const intake = new Intake(setup);
  let folder: Folder;
  let reader: FileReader;
  let plan: Plan;
  try {
    folder = new Folder(source.seed, options.baseUrl);
    reader = new FileReader(setup, intake, folder);
    plan = await survey(setup, folder, reader);
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    return `cannot read ${source.seed} (${causeOf(error)}), so its pages stay; if it is gone for good, "itsy remove" it`;
  }
  if (plan.isEmpty && !focus.mayBeEmpty && plan.lost.some(({ held }) => held))
    return `${source.seed} is empty, as it would be if its drive were not mounted, so its pages stay; --force removes them`;

  const removed = await store.release(source.id, plan.released);
  const lost = plan.lost.map(({ url }) => url);
  await store.lose(source.id, lost);
  setup.onPlanned({ unchanged: plan.unchanged, removed });
  setup.onQueued(plan.visits.filter(({ found }) => found.kind === "file").length);
  await intake.drain(() => carryOut(setup, plan, folder, reader, intake));
  return null;
}

async function survey(setup: FolderSetup, folder: Folder, reader: FileReader): Promise<Plan> {
  const { store, profile, focus, isOwnFile, signal } = setup;
  const { source, options } = profile;
  const { places } = focus;
  const isWhole = places.has("") || folder.soleName !== null;
  const entries = await store.files(source.id, isWhole ? "" : folder.absolute(commonFolderOf([...places])));
  const walked = walk({
    folder,
    filter: new FolderFilter(folder.addresses, options),
    readsIgnoreFiles: !options.noIgnore,
    places,
    isOwnFile,
    onFolder: (path) => focus.onFolder?.(folder, path),
    signal,
  });
  const inFocus = isWhole ? entries : entries.filter(({ path }) => isAtOrUnder(folder.relative(path) ?? "", places));
  return planFor(folder, walked, inFocus, (file) => reader.stampOf(file), setup.isNarrowedForNow);
}

function commonFolderOf(paths: readonly BytePath[]): BytePath {
  return ancestorsOf(paths[0]).find((folder) => paths.every((path) => path.startsWith(`${folder}/`))) ?? "";
}

async function carryOut(
  setup: FolderSetup,
  plan: Plan,
  folder: Folder,
  reader: FileReader,
  intake: Intake,
): Promise<void> {
  const { source, options } = setup.profile;
  const { held, queued: lost } = await setup.store.counts(source.id);
  const budget = new PageBudget(held - lost, options.maxPages);
  const limit = pageLimit(options.maxPages);
  const sparing = (visit: Visit): Visit =>
    setup.isNarrowedForNow && visit.outcome?.kind === "failed" && visit.outcome.reason === "too-large"
      ? { ...visit, outcome: { ...visit.outcome, gone: false } }
      : visit;
  for (const { found, url, old } of plan.visits) {
    const visit: Visit = {
      entry: { source: source.id, url, role: "page", depth: found.depth, barrenRun: 0 },
      outcome: null,
      refusal: null,
      file: { path: folder.absolute(found.path), stamp: null, date: null },
    };
    if (found.kind !== "file") {
      if (found.kind === "skipped") visit.refusal = found.cause;
      else visit.outcome = miss("failed", found.cause.reason, found.cause.detail);
      await intake.add(url, 0, async () => visit);
      continue;
    }
    const isReserved = !old?.held && (await budget.reserve());
    if (isReserved || old?.held) {
      await intake.add(
        url,
        reader.costOf(found),
        async () => sparing({ ...visit, ...(await reader.read(found, url)) }),
        (result) => budget.settle(isReserved, result?.newlyHeld ?? false),
      );
    } else if (old?.refusal !== limit.detail) {
      await intake.add(url, 0, async () => ({ ...visit, refusal: limit }));
    }
    setup.onQueued(-1);
  }
}
