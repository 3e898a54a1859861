// Most links are plain paths, which need no URL parser. The host resolves the others, and the folders that paths start in.
import { DOT, HYPHEN, SLASH } from "../base/ascii";
import { List, zeros } from "../base/list";
import { Text, TextWriter } from "../base/text";
import { isWordUnit } from "../base/unicode";

/** The normalised URL that `href` leads to from the page. It is empty if there is none. */
declare function resolveHref(href: Text): Text;

const PARENT = "../";
const MAX_PARENTS = 40;

@unmanaged
export class LinkResolver {
  /** By the length of a path's prefix, which is nothing, `/` or a run of `../`: the URL that it leads to. */
  private readonly folders: List<Text | null> = zeros<Text | null>(PARENT.length * MAX_PARENTS + 1);
  private readonly url: TextWriter = new TextWriter();

  /** The result is valid until the next call. It is empty if `href` leads to no URL. */
  resolve(href: Text): Text {
    let prefix = i32(href.at(0) === SLASH);
    if (prefix === 0)
      while (prefix < PARENT.length * MAX_PARENTS && href.hasAt(prefix, PARENT)) prefix += PARENT.length;
    if (href.isEmpty || !isPlainPath(href, prefix)) return resolveHref(href);
    if (!this.folders[prefix]) this.folders[prefix] = resolveHref(prefix === 0 ? Text.of("./") : href.slice(0, prefix));
    const folder = changetype<Text>(this.folders[prefix]);
    if (folder.isEmpty) return folder;
    this.url.length = 0;
    this.url.write(folder);
    this.url.write(href.slice(prefix, href.length));
    return this.url.view();
  }
}

/** Whether a URL parser would leave it as it is from `start` on. A segment that starts with a dot may be `..`. */
function isPlainPath(href: Text, start: i32): bool {
  for (let i = start, last = SLASH; i < href.length; last = href[i++]) {
    const unit = href[i];
    const isInner = last !== SLASH && (unit === DOT || unit === SLASH);
    if (!isInner && !isWordUnit(unit) && unit !== HYPHEN) return false;
  }
  return true;
}
