// A server may give one page for many spellings of its URL. A rule that shuts a page must hold for them all.
import { entryOf } from "../base/collections.ts";
import { GenerationalCache } from "../base/generational-cache.ts";
import { matchesPieces } from "../base/wildcard.ts";
import { comparable, type GlobPattern, patternsOf } from "./glob.ts";
import { originOf, pathAndQueryOf, pathOf, unescaped } from "./parts.ts";

/** Some proxies and servers each decode a URL once. */
const MAX_DECODINGS = 3;
const REMEMBERED_FOLDERS = 5000;
const FOLDER_PAGE = /\/(?:(?:index|default)\.\w+)?$/;
const PLAIN_PATH = /^(?:\/[\w~-][\w.~*-]*(?<!\.))*\/?$/;

/**
 * The same text for spellings that some server takes for one URL: in another case or scheme, with `www.`, escapes, doubled
 * slashes, backslashes, dots, or parameters in the path. It takes a glob too.
 */
export function respelt(url: string): string {
  const [origin, path] = [originOf(url), pathOf(url)];
  const site = origin.toLowerCase().replace(/^http[s*]?:\/\/(?:www\.)?(.*?)\.?(?::(?:80|443))?$/, "http://$1");
  const query = url.slice(origin.length + path.length);
  return site + (PLAIN_PATH.test(path) ? path : plainPath(path)).toLowerCase() + unescaped(query).toLowerCase();
}

function plainPath(path: string): string {
  let decoded = path;
  for (let i = 0; i < MAX_DECODINGS; i++) decoded = unescaped(decoded);
  const [first, ...rest] = decoded.normalize().split(/[/\\]+/);
  const names: string[] = [];
  for (const segment of rest) {
    const [name] = segment.split(";", 1);
    if (name === "..") names.pop();
    // Windows passes over dots and spaces at the end of a name.
    else if (name !== ".") names.push(name.replace(/(?<![. ])[. ]+$/, ""));
  }
  return [first, ...names].join("/").replace(/\/{2,}/g, "/");
}

/** `url`, its plainest spelling, and what a server may answer alike: that with no query, and with or without a slash. */
function aliasesOf(url: string): Set<string> {
  const whole = respelt(url);
  const [bare] = whole.split("?", 1);
  const stem = bare.replace(FOLDER_PAGE, "");
  return new Set([url, whole, bare, stem, `${stem}/`]);
}

/** The glob as it is, as `respelt` would write it, and for what lies below it if it has no star. */
function spellingsOf(glob: string): string[] {
  const plain = plainGlob(glob).replace(/\/(?:index|default)\.\w+$/, "/");
  const isFolder = !/[*?]/.test(glob) && !/\/(?:index|default)\.\w+$/i.test(glob);
  return [...new Set([glob, plain, ...(isFolder ? [plain.replace(/\/?$/, "/**")] : [])])];
}

function plainGlob(glob: string): string {
  // To drop the parameters of `/*;private` would leave a glob for every page.
  if (glob.includes(";")) return glob.toLowerCase();
  if (glob.startsWith("/")) return pathAndQueryOf(respelt(`file://${glob}`));
  return /^[a-z][a-z\d+.*-]*:\/\//i.test(glob) ? respelt(glob) : glob.toLowerCase();
}

function folderOf(text: string): string {
  return text.slice(0, text.lastIndexOf("/") + 1);
}

/** `index` is its glob's. */
type IndexedPattern = GlobPattern & { index: number };

/** Finds the globs that match some spelling of a URL. It tries only those that start in one of the URL's folders. */
export class GlobSet {
  /** By the folder that a pattern's fixed start names. */
  readonly #byFolder = new Map<string, IndexedPattern[]>();
  readonly #candidates = new GenerationalCache<string, IndexedPattern[]>(REMEMBERED_FOLDERS);

  constructor(globs: readonly string[]) {
    for (const [index, glob] of globs.entries())
      for (const { pathOnly, pieces } of spellingsOf(glob).flatMap(patternsOf))
        entryOf(this.#byFolder, folderOf(pieces[0]), () => []).push({ pathOnly, pieces, index });
  }

  /** Adds the indexes of the matching globs to `found`. */
  match(url: string, found = new Set<number>()): Set<number> {
    if (this.#byFolder.size === 0) return found;
    for (const alias of aliasesOf(url)) {
      const whole = comparable(alias);
      const path = pathAndQueryOf(whole);
      for (const { pathOnly, pieces, index } of this.#candidatesIn(folderOf(whole)))
        if (matchesPieces(pathOnly ? path : whole, pieces, true)) found.add(index);
    }
    return found;
  }

  #candidatesIn(folder: string): IndexedPattern[] {
    if (folder === "") return this.#byFolder.get("") ?? [];
    const known = this.#candidates.get(folder);
    if (known) return known;
    const above = this.#candidatesIn(folderOf(folder.slice(0, -1)));
    const own = [...new Set([folder, pathAndQueryOf(folder)])].flatMap(
      (start) => (start && this.#byFolder.get(start)) || [],
    );
    return this.#candidates.set(folder, own.length > 0 ? [...above, ...own] : above);
  }
}
