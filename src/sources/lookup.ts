import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { ItsyError, refuseUsage } from "../base/errors.ts";
import type { DocumentHead } from "../document/document.ts";
import { StoredDocument } from "../document/stored-document.ts";
import { maildirPathOf, mediaTypeOfPath } from "../formats/containers/maildir.ts";
import type { StoredPage } from "../storage/pages.ts";
import type { Source } from "../storage/sources.ts";
import { searchLogPath } from "../storage/sqlite/search-log.ts";
import { sessionsPath } from "../storage/sqlite/session-database.ts";
import type { Store } from "../storage/store.ts";
import { containersOf, memberUrl } from "../url/members.ts";
import { isWebUrl, normalizeUrl, recordKey } from "../url/normalize.ts";
import { Folder, FolderUrls, linkResolver } from "./folder/folder.ts";
import {
  type BytePath,
  fingerprintOf,
  inRealFolder,
  isFolder,
  isStillAFile,
  onDisk,
  realPathOf,
  toBytePath,
  toText,
  typedPathOf,
} from "./folder/paths.ts";
import { secretInFile } from "./folder/secrets.ts";
import { storedOptions } from "./remembered-options.ts";
import { parseSeed } from "./seeds.ts";

/** The URLs that a person may mean by `typed`, which may be a path, the likeliest first. */
export async function spellingsOf(store: Store, typed: string): Promise<string[]> {
  const text = typed.trim();
  // A URL parser would take the first folder of a bare path for a host.
  const withScheme = /^(?:\/(?!\/)|[a-z][a-z\d+.-]*:(?!\d+(?:\/|$)))/i.test(text)
    ? []
    : [`https://${text}`, `http://${text}`];
  const ofFiles = isWebUrl(text) ? [] : await fileUrlsOf(store, typed);
  if (ofFiles.length > 0) return [...new Set([...ofFiles, recordKey(text) ?? ofFiles[0]])];
  const spellings = [recordKey(text), ...[text, ...withScheme].map((url) => normalizeUrl(url))];
  return [...new Set(spellings.filter((url) => url !== null))];
}

/** The first thing that `find` has for one of the spellings of `typed`. */
export async function findByUrl<Found>(
  store: Store,
  typed: string,
  find: (url: string) => Promise<Found | null>,
): Promise<Found | null> {
  for (const url of await spellingsOf(store, typed)) {
    const found = await find(url);
    if (found) return found;
  }
  return null;
}

/**
 * The searchable page at `typed`, or else the one that a web server would give for it. This is for reading alone: a
 * deletion must not reach a page that it did not name.
 */
export async function findPage(
  store: Store,
  typed: string,
  isShown: (id: number) => boolean,
): Promise<StoredPage | null> {
  const spellings = await spellingsOf(store, typed);
  for (const url of new Set([...spellings, ...spellings.flatMap(indexAliasesOf)])) {
    const page = await store.pages.get(url);
    if (page && isShown(page.id)) return page;
  }
  return null;
}

const INDEX_NAMES = ["index.html", "index.htm"];

/** `/dir/` for `/dir/index.html`, and the reverse. */
function indexAliasesOf(url: string): string[] {
  const [, folder, name, query] = /^((?:https?|file):[^?#]*\/)([^/?#]*)(\?[^#]*|)$/.exec(url) ?? [];
  const aliases = name === "" ? INDEX_NAMES : INDEX_NAMES.includes(name) ? [""] : [];
  return aliases.map((alias) => folder + alias + query);
}

/** The source that `typed` is the seed or the name of. */
export function findSource(sources: readonly Source[], typed: string): Source {
  let seed = "";
  try {
    seed = parseSeed(typed).seed;
  } catch {
    // Then it can only be a name.
  }
  const named = sources.filter(({ name }) => name.toLowerCase() === typed.trim().toLowerCase());
  const source = sources.find((candidate) => candidate.seed === seed) ?? (named.length === 1 ? named[0] : undefined);
  if (source) return source;
  if (named.length > 1)
    refuseUsage(`${named.length} sources are called "${typed}"; give the seed of one, such as ${named[0].seed}`);
  throw new ItsyError("not-found", `there is no source "${typed}"; "itsy status" lists them`);
}

// From a path on disk to its page, and back.

export interface LocalFile {
  /** A buffer if the name is not valid UTF-8. Node's file functions take either. */
  path: string | Buffer;
  /** `application/octet-stream` for a file that is indexed by its name alone. */
  mediaType: string;
}

/**
 * The file from which a folder read the searchable page at `url`. Null if a link has since come into its path, or if it
 * is now a secret that no source was told to take.
 */
export async function localFileOf(store: Store, url: string): Promise<LocalFile | null> {
  for (const stored of await store.pages.pathsOf(url)) {
    const path = presentPathOf(stored);
    if (path === undefined || leadsElsewhere(url, path) || (await holdsSecret(store, url))) continue;
    if ((await secretInFile(path)) !== null && !(await takesSecretsAt(store, path))) continue;
    const mediaType = mediaTypeOfPath(path) ?? "application/octet-stream";
    return { path: toText(path) ?? onDisk(path), mediaType };
  }
  return null;
}

/** Whether a link on the way to the file has been changed or removed since it was read. */
function leadsElsewhere(url: string, path: BytePath): boolean {
  const spelt = url.startsWith("file:") && maildirPathOf(path) === null ? pathIn(url) : null;
  return spelt !== null && !(existsSync(spelt) && realPathOf(toBytePath(spelt)) === path);
}

/** A Maildir's message has another name once it is read or flagged. */
function presentPathOf(path: BytePath): BytePath | undefined {
  if (isStillAFile(path)) return path;
  const message = maildirPathOf(path);
  if (message === null) return undefined;
  const folder = dirname(message);
  try {
    const paths = readdirSync(onDisk(folder), "latin1").map((name) => `${folder}/${name}`);
    return paths.find((one) => maildirPathOf(one) === message && isStillAFile(one));
  } catch {
    return undefined;
  }
}

/** Whether the page at `url` has a member or an attachment that was left out for being a secret, or may have gained one. */
export async function holdsSecret(store: Store, url: string): Promise<boolean> {
  const head = await headAt(store, url);
  if (head?.hasSecret) return true;
  if (!mayHaveMembers(head)) return false;
  if (head?.isContainer && (await store.pages.filesAmong([...containersOf(url), url])).some(hasChanged)) return true;
  return (await store.members.secretUrls()).some((one) => containersOf(one).includes(url));
}

function hasChanged({ path, stamp }: { path: BytePath; stamp: string | null }): boolean {
  const stats = statSync(onDisk(path), { throwIfNoEntry: false });
  return stats === undefined || !stamp?.startsWith(fingerprintOf(stats));
}

/** Whether the page at `url` has a member that is blocked, or is not shown. */
export async function holdsHidden(
  store: Store,
  url: string,
  isShown: () => Promise<(id: number) => boolean>,
): Promise<boolean> {
  return (
    mayHaveMembers(await headAt(store, url)) && (await store.members.containersHiding(url, await isShown())).has(url)
  );
}

async function headAt(store: Store, url: string): Promise<DocumentHead | null> {
  const page = await store.pages.get(url);
  return page && new StoredDocument(page.document).head;
}

/** A damaged container is found by its name, and has members all the same. */
function mayHaveMembers(head: DocumentHead | null): boolean {
  return head?.isContainer ?? ["unreadable", "too-large"].includes(head?.nameOnly?.reason ?? "");
}

export async function takesSecretsAt(store: Store, path: BytePath): Promise<boolean> {
  for (const source of await store.sources.list()) {
    const { secrets, baseUrl, followSymlinks } = storedOptions(source);
    if (source.kind !== "folder" || !secrets || !existsSync(source.seed)) continue;
    if (new Folder(source.seed, baseUrl).relative(path) !== null) return true;
    if (followSymlinks && (await store.crawl.files(source.id, path)).some((entry) => entry.path === path)) return true;
  }
  return false;
}

/** Leads the links of the file at `url` to the files that they mean, as its folder's import does. */
export async function linkResolverAt(store: Store, url: string): Promise<(link: string) => string> {
  const folder = (await store.sources.list())
    .filter(({ kind, seed }) => kind === "folder" && existsSync(seed))
    .map((source) => new Folder(source.seed, storedOptions(source).baseUrl))
    .find(({ addresses, soleName }) => soleName === null && addresses.pathOf(url) !== null);
  return folder ? linkResolver(folder) : (link) => link;
}

/** The URLs that folders give to the file or folder that `typed` names, as a path or a `file:` URL. */
export async function fileUrlsOf(store: Store, typed: string): Promise<string[]> {
  const sources = await store.sources.list();
  const urls = urlsOfPath(sources, typed);
  if (urls.length > 0 || URL.canParse(typed)) return urls;
  // `notes/old.txt` may be a web address, or a file that has gone since it was read.
  const isInFolder = typed.includes(sep) && isFolder(typed.split(sep)[0]);
  for (const url of urlsOfPath(sources, resolve(typed)))
    if (isInFolder || (await store.reports.url(url))) urls.push(url);
  return urls;
}

function urlsOfPath(sources: readonly Source[], typed: string): string[] {
  const path = pathIn(typed);
  if (path === null || !existsSync(path)) {
    const [container, ...names] = memberPathIn(path ?? typed);
    if (container) return urlsOfPath(sources, container).map((url) => memberUrl(url, names));
  }
  if (path === null) return [];
  return sources
    .filter(({ kind }) => kind === "folder")
    .flatMap((source) => {
      const top = source.seed === path && !isFolder(path) ? dirname(path) : source.seed;
      const steps = relative(toBytePath(top), typedPathOf(path)).split(sep);
      if (steps[0] === ".." || isAbsolute(steps.join(sep))) return [];
      return new FolderUrls(top, storedOptions(source).baseUrl).urlOf(steps.join("/"), isFolder(path));
    });
}

/** The file that a path leads through, and the member's names after it. A shell makes "!" hard to type, so it may be left out. */
function memberPathIn(path: string): string[] {
  for (const { index, 0: separator } of path.matchAll(/!?\//g)) {
    const start = path.slice(0, index);
    if (existsSync(start) && statSync(start).isFile())
      return [
        start,
        ...path
          .slice(index + separator.length)
          .normalize()
          .split("!/"),
      ];
  }
  return [];
}

function pathIn(typed: string): string | null {
  if (!/^file:/i.test(typed))
    return isAbsolute(typed) || typed.startsWith(".") || existsSync(onDisk(typedPathOf(resolve(typed))))
      ? resolve(typed)
      : null;
  try {
    return fileURLToPath(typed);
  } catch {
    return null;
  }
}

const SUFFIXES = ["", "-wal", "-shm", "-journal", "-lock"];

/** Whether a path with no link in it is the database, its log of searches, its sessions, or a file that is kept beside one. */
export function ownFileTest(database: string): (path: BytePath) => boolean {
  if (!existsSync(database)) return () => false;
  const files = [
    realPathOf(toBytePath(database)),
    ...[database, searchLogPath(database), sessionsPath(database)].map(inRealFolder),
  ];
  const own = new Set(files.flatMap((file) => SUFFIXES.map((suffix) => file + suffix)));
  return (path) => own.has(path);
}
