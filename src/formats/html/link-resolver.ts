import { linkTarget } from "../link-target.ts";

/** Steps up, then segments that no rule of URLs would change. Most links of most sites are so. */
const PLAIN_PATH = /^(?:\/|(?:\.\.\/){0,40})(?:[\w-][\w.-]*\/){0,40}(?:[\w-][\w.-]*)?$/;

/** Gives what `linkTarget` would for each of one page's links, and spares most of them the URL parser. */
export class LinkResolver {
  readonly #base: string;
  readonly #pageUrl: string;
  readonly #known = new Map<string, string | null>();
  /** By the way there, such as `../../`, the base's folder and those above it. */
  readonly #folders = new Map<string, string | null>();

  constructor(base: string, pageUrl: string) {
    this.#base = base;
    this.#pageUrl = pageUrl;
  }

  resolve(href: string): string | null {
    const hash = href.indexOf("#");
    // A space before the fragment is part of the URL, and one at the end would not be.
    const bare = hash < 0 || href[hash - 1] <= " " ? href : href.slice(0, hash);
    let url = this.#known.get(bare);
    if (url === undefined) {
      url = bare !== "" && PLAIN_PATH.test(bare) ? this.#plain(bare) : linkTarget(bare, this.#base, this.#pageUrl);
      this.#known.set(bare, url);
    }
    return url;
  }

  #plain(path: string): string | null {
    let split = path[0] === "/" ? 1 : 0;
    while (path.startsWith("../", split)) split += 3;
    const way = path.slice(0, split);
    let folder = this.#folders.get(way);
    if (folder === undefined) {
      folder = linkTarget(way || "./", this.#base, this.#pageUrl);
      this.#folders.set(way, folder);
    }
    return folder === null ? null : folder + path.slice(split);
  }
}
