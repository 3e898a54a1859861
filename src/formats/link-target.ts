import { fileURLToPath, pathToFileURL } from "node:url";
import { normalizeUrl } from "../url/normalize.ts";
import { hostOf } from "../url/parts.ts";

/** The one spelling of where `href` leads, or null. Only a page that is itself a file can lead to a file. */
export function linkTarget(href: string, base: string, pageUrl: string): string | null {
  if (!pageUrl.startsWith("file:")) return normalizeUrl(href, base);
  const url = URL.parse(href, base);
  if (url?.protocol !== "file:") return normalizeUrl(href, base);
  // `//example.com/a` is written for the web, and means no share on a network.
  if (url.host !== hostOf(pageUrl)) return href.startsWith("//") ? normalizeUrl(`https:${href}`) : null;
  try {
    return pathToFileURL(fileURLToPath(url)).href;
  } catch {
    // No path has an escaped slash or a stray percent sign.
    return null;
  }
}
