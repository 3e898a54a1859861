// Where a built site's pages are, when the owner has not said or has given only a path.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, sep } from "node:path";
import { addTo } from "../../base/collections.ts";
import { parseListing } from "../../formats/listing.ts";
import { RELATIVE_ROOT } from "../../storage/static/format.ts";
import { normalizeUrl } from "../../url/normalize.ts";
import { originOf, pathOf, unescaped } from "../../url/parts.ts";

/** So many of a sitemap's URLs are looked for on disk. */
const SAMPLED_URLS = 200;

export interface SiteLocation {
  /** The address for which the site was built, and under which it is crawled. */
  builtFor: string;
  /** The site's top, relative to the bundle's own URL. */
  root: string;
}

/** `bundlePath` is the bundle's within the site. `basePath` is the site's on its host, if that was given. */
export async function locateSite(folder: string, bundlePath: string, basePath?: string): Promise<SiteLocation> {
  const mapped = await addressInSitemap(folder);
  if (basePath === undefined) {
    const depth = bundlePath.split(sep).filter(Boolean).length;
    return { builtFor: mapped ?? RELATIVE_ROOT, root: "../".repeat(depth) || "./" };
  }
  const builtFor = normalizeUrl(basePath.replace(/\/?$/, "/"), mapped ?? RELATIVE_ROOT) ?? RELATIVE_ROOT;
  return { builtFor, root: pathOf(builtFor) };
}

/**
 * What most of the sitemap's URLs have before the path of their file. Generators write links that start with that address
 * or its path, and those count for ranking only if the pages are crawled under it.
 */
async function addressInSitemap(folder: string): Promise<string | undefined> {
  const sitemap = await readFile(join(folder, "sitemap.xml")).catch(() => Buffer.alloc(0));
  const listing = await parseListing(sitemap, RELATIVE_ROOT).catch(() => null);
  const isInFolder = (path: string): boolean =>
    path !== "" && [path, `${path}.html`].some((name) => existsSync(join(folder, unescaped(name))));
  const votes = new Map<string, number>();
  for (const { url } of listing?.items.slice(0, SAMPLED_URLS) ?? []) {
    const steps = pathOf(url).split("/").slice(1);
    const top = steps.findIndex((_, i) => isInFolder(steps.slice(i).join("/")));
    if (top >= 0) addTo(votes, [originOf(url), ...steps.slice(0, top), ""].join("/"));
  }
  return [...votes].sort((a, b) => b[1] - a[1])[0]?.[0];
}
