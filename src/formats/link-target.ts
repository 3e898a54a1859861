import { fileURLToPath, pathToFileURL } from "node:url";
import { normalizeUrl } from "../url/normalize.ts";
import { hostOf } from "../url/parts.ts";

/** The normalised URL that `href` leads to, or null. Only a `file:` page may link to a `file:` URL. */
export function linkTarget(href: string, base: string, pageUrl: string): string | null {
  if (!pageUrl.startsWith("file:")) return normalizeUrl(href, base);
  const url = URL.parse(href, base);
  if (url?.protocol !== "file:") return normalizeUrl(href, base);
  // `//example.com/a` in a local file means a website, not a network share.
  if (url.host !== hostOf(pageUrl)) return /^\s*\/\//.test(href) ? normalizeUrl(`https:${href.trimStart()}`) : null;
  try {
    return pathToFileURL(fileURLToPath(url)).href;
  } catch {
    // The URL has an escaped slash or a stray percent sign, so it names no file.
    return null;
  }
}
