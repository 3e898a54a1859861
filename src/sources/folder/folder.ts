import { statSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { lruCache } from "../../base/cache.ts";
import { maildirPathOf } from "../../formats/containers/maildir.ts";
import { normalizeUrl } from "../../url/normalize.ts";
import { escapedByte } from "../../url/parts.ts";
import { ancestorsOf, type BytePath, childOf, onDisk, realPathOf, toBytePath, toText } from "./paths.ts";

/** Where a source's files are just now. A single file is a folder of which only that name counts. */
export class Folder {
  readonly addresses: FolderUrls;
  readonly soleName: BytePath | null;
  /** The seed, with no link in it. */
  readonly realPath: BytePath;
  /** Differs once another folder has taken its place, as when a drive is mounted or unmounted. */
  readonly identity: string;
  /** The targets of the links that a walk has followed. */
  readonly #targets = new Map<BytePath, BytePath>();

  /** Throws the system's error if there is nothing at `seed`. */
  constructor(seed: string, baseUrl: string | undefined) {
    const stats = statSync(seed);
    const isFolder = stats.isDirectory();
    this.addresses = new FolderUrls(isFolder ? seed : dirname(seed), baseUrl);
    this.soleName = isFolder ? null : toBytePath(basename(seed));
    this.realPath = realPathOf(toBytePath(seed));
    this.identity = isFolder ? `${stats.dev} ${stats.ino} ${this.realPath}` : this.realPath;
  }

  follow(link: BytePath, target: BytePath): void {
    this.#targets.set(link, target);
  }

  /** No link that was followed is left in it, so what is read, served and judged is always the target. */
  absolute(path: BytePath): BytePath {
    if (this.soleName !== null) return this.realPath;
    const link = this.#targets.size > 0 && [path, ...ancestorsOf(path)].find((above) => this.#targets.has(above));
    return link ? join(this.#targets.get(link) as BytePath, path.slice(link.length)) : join(this.realPath, path);
  }

  /** Null for a path that is no longer the folder's. */
  relative(path: BytePath): BytePath | null {
    if (path === this.realPath) return this.soleName ?? "";
    const prefix = join(this.realPath, sep);
    return path.startsWith(prefix) ? path.slice(prefix.length).replaceAll(sep, "/") : null;
  }
}

const INDEX = /(?<=\/)index\.html$/;

/** The URLs of one folder's files: `file:` URLs, or else their public addresses. */
export class FolderUrls {
  /** The folder's own URL, with its last slash. */
  readonly root: string;
  readonly isPublic: boolean;

  constructor(folder: string, baseUrl: string | undefined) {
    this.isPublic = baseUrl !== undefined;
    this.root =
      baseUrl === undefined
        ? pathToFileURL(join(folder, "/")).href
        : (normalizeUrl(baseUrl) ?? baseUrl).replace(/\/?$/, "/");
  }

  urlOf(path: BytePath, isFolder = false): string {
    const url = this.root + escaped((!isFolder && maildirPathOf(path)) || path) + (isFolder && path !== "" ? "/" : "");
    if (!this.isPublic) return url;
    // A link on the web leaves these as they are.
    const linked = url.replace(/%5[BD]/g, decodeURIComponent);
    return (normalizeUrl(linked) ?? linked).replace(INDEX, "");
  }

  /** The path within the folder that `url` spells, or null if it lies outside. It may end in a slash. */
  pathOf(url: string): BytePath | null {
    if (`${url}/` === this.root) return "";
    if (!url.startsWith(this.root)) return null;
    return unescapedBytes(url.slice(this.root.length).split("?", 1)[0]);
  }
}

function unescapedBytes(text: string): BytePath {
  return text.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
}

/** As `pathToFileURL` spells it, which is how links and typed paths come. */
export function escaped(path: BytePath): string {
  return /^[\w./-]*$/.test(path) ? path : path.split("/").map(escapedName).join("/");
}

function escapedName(name: BytePath): string {
  const text = toText(name);
  if (text === null) return name.replace(/[^\w.-]/g, escapedByte);
  const { href } = pathToFileURL(`/_/${text}`);
  return href.slice(href.lastIndexOf("/") + 1);
}

/** What web servers and code hosts answer with for a folder, and for a name that lacks its extension. */
const FOLDER_PAGES = ["index.html", "index.htm", "README.md", "readme.md", "index.md"];
const IMPLIED_EXTENSIONS = [".html", ".md"];
const REMEMBERED_TARGETS = 50_000;

/** The function leads a link to the file that it means, as a web server would. */
export function linkResolver(folder: Folder): (url: string) => string {
  const targets = lruCache<string, string>(REMEMBERED_TARGETS);
  return (url) => {
    if (!targets.has(url)) targets.set(url, findTarget(folder, url) ?? url);
    return targets.get(url) ?? url;
  };
}

function findTarget(folder: Folder, url: string): string | undefined {
  const { addresses, soleName } = folder;
  if (soleName !== null) return undefined;
  // In a site's own files, `/about.html` starts at the top of the site and not of the disk.
  const fromTop = !addresses.isPublic && url.startsWith("file:///") ? unescapedBytes(url.slice(8)) : null;
  const spelt = addresses.pathOf(url) ?? fromTop;
  // An escaped slash can hide a step out of the folder.
  if (spelt === null || /(?:^|[/\\])\.\.(?:[/\\]|$)/.test(spelt)) return undefined;
  const path = spelt.replace(/\/$/, "");
  const found = [
    path,
    ...FOLDER_PAGES.map((name) => childOf(path, name)),
    ...IMPLIED_EXTENSIONS.map((extension) => path + extension),
  ].find((candidate) => isFile(folder.absolute(candidate)));
  return found === undefined ? undefined : addresses.urlOf(found);
}

export function isFile(path: BytePath): boolean {
  try {
    return statSync(onDisk(path), { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    return false;
  }
}
