import { addTo, entryOf } from "../../base/collections.ts";
import type { MemberEntry } from "../../storage/members.ts";
import type { Cause, FileEntry } from "../../storage/visits.ts";
import type { FolderContext } from "./folder-import.ts";
import { DANGLING } from "./links.ts";
import { ancestorsOf, type BytePath, fingerprintOf, isAtOrUnder } from "./paths.ts";
import { type WalkEntry, type WalkedFile, walk } from "./walk.ts";

export interface PlannedVisit {
  found: WalkEntry;
  url: string;
  old: FileEntry | undefined;
  /** The entries of the members that it had, if it was a container. */
  members: MemberEntry[];
}

/** What has to happen for the store to agree with a folder. */
export interface FolderDiff {
  /** What is new, changed or unreadable, and what is skipped for a new reason. */
  visits: PlannedVisit[];
  /** Pages whose files are still there, but are skipped now or have another address. */
  released: { url: string; refusal: Cause }[];
  /** Entries that have no file any more. */
  lost: FileEntry[];
  unchanged: number;
  /** Aside from what a bare mount point or a new volume may have. */
  isEmpty: boolean;
}

/** The stamp that a file has in the store if neither it nor its members need reading. */
type Stamper = (file: WalkedFile, members: readonly MemberEntry[]) => string;

const SYSTEM_FILE =
  /^(?:\.|(?:lost\+found|System Volume Information|\$RECYCLE\.BIN|[#@]recycle|@eaDir|Thumbs\.db|desktop\.ini)(?:\/|$))/i;
const BY_FLAGS = ["excluded", "limit"];
const MOVED: Cause = { reason: "moved", detail: "it has another address now" };

/** Compares what a walk finds with the stored entries for the same paths. */
export async function diffFolder(context: FolderContext, stampOf: Stamper): Promise<FolderDiff> {
  const { folder, isNarrowedForNow } = context;
  const unseen = new Map((await storedEntries(context)).map((entry) => [entry.url, entry]));
  const containers = await storedMembers(context);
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
    if (found.kind === "file" && !old) addTo(arrivals, fingerprintOf(found));
    // A link may lead to a drive that is away, so what was behind it counts as lost.
    if (found.kind !== "file" && found.cause !== DANGLING) passedOver[found.kind].add(found.path);
    if (found.kind === "skipped" && old?.held) plan.released.push({ url, refusal: found.cause });
    const members = containers.get(folder.absolute(found.path)) ?? [];
    if (!old || old.path !== folder.absolute(found.path) || !isAsBefore(found, old, members, stampOf))
      plan.visits.push({ found, url, old, members });
    else if (old.held) plan.unchanged += 1 + members.filter(({ held }) => held).length;
  }
  for (const entry of unseen.values()) {
    const path = folder.relative(entry.path) ?? linkedPathOf(context, entry);
    // A folder that was not listed says nothing of what is in it.
    if (path !== null && isAtOrUnder(path, passedOver.failed)) continue;
    plan.lost.push(entry);
    const isSkipped = path !== null && isAtOrUnder(path, passedOver.skipped);
    if (entry.held && (isSkipped || addTo(arrivals, entry.stamp?.split(" ", 1)[0] ?? "", -1) >= 0))
      plan.released.push({ url: entry.url, refusal: MOVED });
  }
  return plan;
}

/** The path by which links led to a file outside the folder. */
function linkedPathOf({ folder }: FolderContext, { url }: FileEntry): BytePath | null {
  return folder.addresses.pathOf(url)?.replace(/\/$/, "") || null;
}

async function storedEntries(context: FolderContext): Promise<FileEntry[]> {
  const { store, resolved, folder, walkScope } = context;
  const entries = await store.crawl.files(resolved.source.id, prefixOf(context));
  if (prefixOf(context) === "") return entries;
  return entries.filter(({ path }) => isAtOrUnder(folder.relative(path) ?? "", walkScope.places));
}

/** By the paths of their containers. */
async function storedMembers(context: FolderContext): Promise<Map<string | null, MemberEntry[]>> {
  const containers = new Map<string | null, MemberEntry[]>();
  for (const entry of await context.store.members.of(context.resolved.source.id, prefixOf(context)))
    entryOf(containers, entry.path, () => []).push(entry);
  return containers;
}

/** What all the absolute paths that the walk comes to start with. */
function prefixOf({ folder, walkScope: { places } }: FolderContext): BytePath {
  if (places.has("") || folder.soleName !== null) return "";
  const paths = [...places];
  return folder.absolute(
    ancestorsOf(paths[0]).find((above) => paths.every((path) => path.startsWith(`${above}/`))) ?? "",
  );
}

function isAsBefore(found: WalkEntry, old: FileEntry, members: readonly MemberEntry[], stampOf: Stamper): boolean {
  if (found.kind === "file") return old.refusal === null && !old.isLost && old.stamp === stampOf(found, members);
  return found.kind === "skipped" && !old.held && old.refusal === found.cause.detail;
}
