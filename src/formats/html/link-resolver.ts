import { isWebUrl } from "../../url/normalize.ts";
import { linkTarget } from "../link-target.ts";
import { encodeQuery } from "./query-encoding.ts";

/** A path that URL parsing would not change, apart from its leading `/` or `../`. Most links are like this. */
const PLAIN_PATH = /^(?:\/|(?:\.\.\/){0,40})(?:[\w-][\w.-]*\/){0,40}(?:[\w-][\w.-]*)?$/;

const MAX_REMEMBERED = 20_000;
const MAX_REMEMBERED_LENGTH = 300;

/** By folder and `href`. The pages of one folder have many links in common. */
const remembered = new Map<string, string | null>();

/** A faster `linkTarget` for the links of one page. It resolves plain paths by concatenation. */
export class LinkResolver {
  readonly #base: string;
  readonly #pageUrl: string;
  readonly #pageEncoding: string;
  /** The resolved URL of each path prefix, such as `/` or `../../`. */
  readonly #folders = new Map<string, string | null>();

  constructor(base: string, pageUrl: string, pageEncoding = "UTF-8") {
    this.#pageEncoding = pageEncoding;
    this.#base = base;
    this.#pageUrl = pageUrl;
  }

  resolve(href: string): string | null {
    const hash = href.indexOf("#");
    // A space before `#` belongs to the URL, but would be trimmed if the fragment were cut off first.
    const bare = hash < 0 || href[hash - 1] <= " " ? href : href.slice(0, hash);
    if (bare !== "" && PLAIN_PATH.test(bare)) return this.#plain(bare);
    const encoded = encodeQuery(bare, this.#pageEncoding);
    return /^https?:\/\//.test(encoded)
      ? this.#remembered("", encoded)
      : linkTarget(encoded, this.#base, this.#pageUrl);
  }

  #plain(path: string): string | null {
    let split = path[0] === "/" ? 1 : 0;
    while (path.startsWith("../", split)) split += 3;
    const prefix = path.slice(0, split);
    let folder = this.#folders.get(prefix);
    if (folder === undefined) {
      const href = prefix || "./";
      const isWebPage = isWebUrl(this.#base) && isWebUrl(this.#pageUrl);
      folder = isWebPage ? this.#remembered(folderOf(this.#base), href) : linkTarget(href, this.#base, this.#pageUrl);
      this.#folders.set(prefix, folder);
    }
    return folder === null ? null : folder + path.slice(split);
  }

  /** The target must follow from `folder` and `href` alone. */
  #remembered(folder: string, href: string): string | null {
    const key = `${folder} ${href}`;
    let url = remembered.get(key);
    if (url === undefined) {
      if (remembered.size === MAX_REMEMBERED) remembered.clear();
      url = linkTarget(href, this.#base, this.#pageUrl);
      if (key.length < MAX_REMEMBERED_LENGTH) remembered.set(key, url);
    }
    return url;
  }
}

/** Up to the last slash, which may be in the query. That only makes the key more exact than it need be. */
function folderOf(url: string): string {
  return url.slice(0, url.lastIndexOf("/") + 1);
}
