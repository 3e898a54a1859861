import { existsSync, fstatSync, type Stats } from "node:fs";
import { lstat, readdir } from "node:fs/promises";
import { codeOf } from "../../base/errors.ts";
import type { Cause } from "../../storage/visits.ts";
import { FolderFilter, IgnoreRules } from "./filter.ts";
import type { FolderContext } from "./folder-import.ts";
import { DANGLING, type LinkTarget, targetOf, UNFOLLOWED, WalkRoots } from "./links.ts";
import { ancestorsOf, type BytePath, causeOf, childOf, isAtOrUnder, nameOf, onDisk } from "./paths.ts";

const STATS_AT_ONCE = 256;
/** A watch that logs into its own folder would report each line of that log as a change, without end. */
const OUTPUTS = [1, 2].map((descriptor) => fstatSync(descriptor)).filter((stats) => stats.isFile());

const SPECIAL: Cause = { reason: "unsupported-type", detail: "it is a pipe, a socket or a device" };

interface Place {
  path: BytePath;
  depth: number;
}

export type WalkedFile = Waiting & { kind: "file" } & Pick<Stats, "size" | "mtimeMs" | "ctimeMs">;
export type WalkEntry = WalkedFile | (Place & { kind: "skipped" | "failed"; isFolder: boolean; cause: Cause });

type Waiting = Place & { rules: IgnoreRules };
type Listing = { names: BytePath[]; rules: IgnoreRules };

type Link = Waiting & { target: LinkTarget };

interface WalkState {
  context: FolderContext;
  filter: FolderFilter;
  roots: WalkRoots;
  /** Those that are yet to be followed. */
  links: Link[];
}

/**
 * All that a folder holds, the shallowest first and then by name. Nothing under a skipped or failed folder is listed.
 * Links are followed after that, those to folders first, so that a file goes by its own name if it can.
 */
export async function* walk(context: FolderContext): AsyncGenerator<WalkEntry> {
  const { folder, resolved, walkScope } = context;
  if (folder.soleName !== null) {
    yield asFile({ path: folder.soleName, depth: 0, rules: new IgnoreRules() }, await lstat(onDisk(folder.realPath)));
    return;
  }
  const filter = new FolderFilter(folder.addresses, resolved.options);
  const state: WalkState = { context, filter, roots: new WalkRoots(folder.realPath), links: [] };
  yield* walkFrom(state, { path: "", depth: 0, rules: new IgnoreRules() });
  // Links that are met on the way are added to the list, and get their turn too.
  for (const wantsFolders of [true, false]) {
    for (const link of state.links) {
      const { path, depth, target } = link;
      const isFolder = target.stats.isDirectory();
      if (isFolder !== wantsFolders) continue;
      const cause = state.roots.add(target.path);
      if (cause) {
        yield { kind: "skipped", path, depth, isFolder, cause };
        continue;
      }
      folder.follow(path, target.path);
      if (!isFolder) walkScope.onLinkedFile?.(path, target.path);
      yield* isFolder ? walkFrom(state, link) : [asFile(link, target.stats)];
    }
  }
}

async function* walkFrom(state: WalkState, top: Waiting): AsyncGenerator<WalkEntry> {
  const { context } = state;
  const { folder, walkScope, isOwnFile, signal } = context;
  const onTheWay = new Set([...walkScope.places].flatMap(ancestorsOf));
  const isWanted = (path: BytePath): boolean =>
    (onTheWay.has(path) || isAtOrUnder(path, walkScope.places)) && !isOwnFile(folder.absolute(path));
  const queue: Waiting[] = [top];
  for (const parent of queue) {
    const listing = await list(context, parent).catch((error) =>
      parent.path === "" ? Promise.reject(error) : failure(parent, true, error),
    );
    if (listing === null) continue;
    if ("kind" in listing) {
      yield listing;
      continue;
    }
    const paths = listing.names.map((name) => childOf(parent.path, name)).filter(isWanted);
    for (let i = 0; i < paths.length; i += STATS_AT_ONCE) {
      signal.throwIfAborted();
      const children = paths
        .slice(i, i + STATS_AT_ONCE)
        .map((path) => examine(state, { path, depth: parent.depth + 1, rules: listing.rules }));
      for (const child of await Promise.all(children)) {
        if (child && "kind" in child) yield child;
        else if (child && "target" in child) state.links.push(child);
        else if (child) queue.push(child);
      }
    }
  }
}

async function list(context: FolderContext, { path, rules }: Waiting): Promise<Listing> {
  const { folder, resolved, walkScope } = context;
  const absolute = folder.absolute(path);
  if (isAtOrUnder(path, walkScope.places)) walkScope.onFolder?.(folder, path);
  const names = (await readdir(onDisk(absolute), { encoding: "latin1" })).sort();
  return { names, rules: resolved.options.noIgnore ? rules : await rules.inside(path, absolute, names) };
}

async function examine(state: WalkState, child: Waiting): Promise<WalkEntry | Waiting | Link | null> {
  const { context, filter, roots } = state;
  const { path, depth, rules } = child;
  const { followSymlinks } = context.resolved.options;
  const absolute = context.folder.absolute(path);
  let stats: Stats;
  let target: LinkTarget | null | undefined;
  try {
    stats = await lstat(onDisk(absolute));
    if (followSymlinks && stats.isSymbolicLink()) target = await targetOf(absolute);
  } catch (error) {
    return failure(child, false, error);
  }
  if (target && context.isOwnFile(target.path)) return null;
  stats = target?.stats ?? stats;
  if (OUTPUTS.some(({ dev, ino }) => dev === stats.dev && ino === stats.ino)) return null;
  const isFolder = stats.isDirectory();
  const ofLinks = target === null ? DANGLING : followSymlinks ? roots.refusalOf(absolute) : null;
  // Beside `cur` and `new` there may be a `.git` or an `.ssh` too.
  const isNoMail =
    rules.hasMailFolders && isFolder && nameOf(path).startsWith(".") && !existsSync(onDisk(`${absolute}/cur`));
  const cause = filter.refusalOf(path, isFolder, depth, isNoMail ? rules.withMailFolders(false) : rules) ?? ofLinks;
  if (cause) return { kind: "skipped", path, depth, isFolder, cause };
  if (target) return { ...child, target };
  return isFolder ? child : asFile(child, stats);
}

function asFile({ path, depth, rules }: Waiting, stats: Stats): WalkEntry {
  const { size, mtimeMs, ctimeMs } = stats;
  if (stats.isFile()) return { kind: "file", path, depth, rules, size, mtimeMs, ctimeMs };
  return { kind: "skipped", path, depth, isFolder: false, cause: stats.isSymbolicLink() ? UNFOLLOWED : SPECIAL };
}

/** Null if it went while the walk was under way. */
function failure({ path, depth }: Place, isFolder: boolean, error: unknown): WalkEntry | null {
  if (codeOf(error) === "ENOENT") return null;
  const what = isFolder ? "the folder, or an ignore file in it," : "it";
  const cause = { reason: "unreadable", detail: `${what} cannot be read (${causeOf(error)})` };
  return { kind: "failed", path, depth, isFolder, cause };
}
