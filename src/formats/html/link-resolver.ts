import { isWebUrl } from "../../url/normalize.ts";
import { linkTarget } from "../link-target.ts";
import { encodeQuery } from "./query-encoding.ts";

/** Where it leads follows from the base's folder, whatever the base's file name and query. */
const BARE_PATH = /^[\w./-]+$/;

const MAX_REMEMBERED = 20_000;
const MAX_REMEMBERED_LENGTH = 300;

/** By folder and `href`. The pages of one folder have many links in common. */
const remembered = new Map<string, string | null>();

/** A `linkTarget` for the links of one page, which remembers its answers for other pages. */
export class LinkResolver {
  readonly #base: string;
  readonly #pageUrl: string;
  readonly #pageEncoding: string;
  /** Of the base, if both it and the page are on the web. */
  readonly #folder: string | undefined;

  constructor(base: string, pageUrl: string, pageEncoding = "UTF-8") {
    this.#pageEncoding = pageEncoding;
    this.#base = base;
    this.#pageUrl = pageUrl;
    this.#folder = isWebUrl(base) && isWebUrl(pageUrl) ? folderOf(base) : undefined;
  }

  resolve(href: string): string | null {
    const hash = href.indexOf("#");
    // A space before `#` belongs to the URL, but would be trimmed if the fragment were cut off first.
    const bare = hash < 0 || href[hash - 1] <= " " ? href : href.slice(0, hash);
    if (this.#folder !== undefined && BARE_PATH.test(bare)) return this.#remembered(this.#folder, bare);
    const encoded = encodeQuery(bare, this.#pageEncoding);
    return /^https?:\/\//.test(encoded)
      ? this.#remembered("", encoded)
      : linkTarget(encoded, this.#base, this.#pageUrl);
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
