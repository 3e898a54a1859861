import { addTo } from "../../base/collections.ts";
import type { Cause, FileEntry } from "../../storage/visits.ts";
import { type FolderFileLoader, fingerprintOf } from "./file-loader.ts";
import type { FolderContext } from "./folder-import.ts";
import { ancestorsOf, type BytePath, isAtOrUnder } from "./paths.ts";
import { type WalkEntry, walk } from "./walk.ts";

/** What has to happen for the store to agree with a folder. */
export interface FolderDiff {
  /** What is new, changed or unreadable, and what is skipped for a new reason. */
  visits: { found: WalkEntry; url: string; old: FileEntry | undefined }[];
  /** Pages whose files are still there, but are skipped now or have another address. */
  released: { url: string; refusal: Cause }[];
  /** Entries that have no file any more. */
  lost: FileEntry[];
  unchanged: number;
  /** Aside from what a bare mount point or a new volume may have. */
  isEmpty: boolean;
}

const SYSTEM_FILE =
  /^(?:\.|(?:lost\+found|System Volume Information|\$RECYCLE\.BIN|[#@]recycle|@eaDir|Thumbs\.db|desktop\.ini)(?:\/|$))/i;
const BY_FLAGS = ["excluded", "limit"];
const MOVED: Cause = { reason: "moved", detail: "it has another address now" };

/** Compares what a walk finds with the stored entries for the same paths. */
export async function diffFolder(context: FolderContext, reader: FolderFileLoader): Promise<FolderDiff> {
  const { folder, isNarrowedForNow } = context;
  const unseen = new Map((await storedEntries(context)).map((entry) => [entry.url, entry]));
  const plan: FolderDiff = { visits: [], released: [], lost: [], unchanged: 0, isEmpty: true };
  const passedOver = { skipped: new Set<BytePath>(), failed: new Set<BytePath>() };
  const arrivals = new Map<string, number>();
  for await (const found of walk(context)) {
    const url = folder.addresses.urlOf(found.path, found.kind !== "file" && found.isFolder);
    const old = unseen.get(url);
    unseen.delete(url);
    plan.isEmpty &&= !old?.held && SYSTEM_FILE.test(found.path);
    if (isNarrowedForNow && found.kind === "skipped" && BY_FLAGS.includes(found.cause.reason)) {
      passedOver.failed.add(found.path);
      continue;
    }
    if (found.kind !== "file") passedOver[found.kind].add(found.path);
    else if (!old) addTo(arrivals, fingerprintOf(found));
    if (found.kind === "skipped" && old?.held) plan.released.push({ url, refusal: found.cause });
    if (!old || old.path !== folder.absolute(found.path) || !isAsBefore(found, old, reader))
      plan.visits.push({ found, url, old });
    else if (old.held) plan.unchanged++;
  }
  for (const entry of unseen.values()) {
    const path = folder.relative(entry.path);
    // A folder that was not listed says nothing of what is in it.
    if (path !== null && isAtOrUnder(path, passedOver.failed)) continue;
    plan.lost.push(entry);
    const isSkipped = path !== null && isAtOrUnder(path, passedOver.skipped);
    if (entry.held && (isSkipped || addTo(arrivals, entry.stamp?.split(" ", 1)[0] ?? "", -1) >= 0))
      plan.released.push({ url: entry.url, refusal: MOVED });
  }
  return plan;
}

async function storedEntries({ store, resolved, folder, walkScope: { places } }: FolderContext): Promise<FileEntry[]> {
  if (places.has("") || folder.soleName !== null) return store.crawl.files(resolved.source.id, "");
  const paths = [...places];
  const common = ancestorsOf(paths[0]).find((above) => paths.every((path) => path.startsWith(`${above}/`))) ?? "";
  const entries = await store.crawl.files(resolved.source.id, folder.absolute(common));
  return entries.filter(({ path }) => isAtOrUnder(folder.relative(path) ?? "", places));
}

function isAsBefore(found: WalkEntry, old: FileEntry, reader: FolderFileLoader): boolean {
  if (found.kind === "file") return old.refusal === null && !old.isLost && old.stamp === reader.stampOf(found);
  return found.kind === "skipped" && !old.held && old.refusal === found.cause.detail;
}
