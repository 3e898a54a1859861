import { linkTarget } from "../link-target.ts";
import { encodeQuery } from "./query-encoding.ts";

/** A path that URL parsing would not change, apart from its leading `/` or `../`. Most links are like this. */
const PLAIN_PATH = /^(?:\/|(?:\.\.\/){0,40})(?:[\w-][\w.-]*\/){0,40}(?:[\w-][\w.-]*)?$/;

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
    return linkTarget(encodeQuery(bare, this.#pageEncoding), this.#base, this.#pageUrl);
  }

  #plain(path: string): string | null {
    let split = path[0] === "/" ? 1 : 0;
    while (path.startsWith("../", split)) split += 3;
    const prefix = path.slice(0, split);
    let folder = this.#folders.get(prefix);
    if (folder === undefined) {
      folder = linkTarget(prefix || "./", this.#base, this.#pageUrl);
      this.#folders.set(prefix, folder);
    }
    return folder === null ? null : folder + path.slice(split);
  }
}
