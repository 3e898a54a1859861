// Where a built site's pages are, when the owner has not said or has given only a path.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { isAbsolute, join, relative, sep } from "node:path";
import { parseListing } from "../../formats/listing.ts";
import type { SiteLocation } from "../../storage/static/format.ts";
import { normalizeUrl } from "../../url/normalize.ts";
import { originOf, pathOf, unescaped } from "../../url/parts.ts";

/** For a site that says nothing of its address. A name of one label adds no word to the index. */
const ANY_ORIGIN = "http://localhost";

/** Whether `path` is `folder` or lies in it. */
export function isWithin(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/**
 * `basePath` is the site's path on its host, if that was given. Otherwise hits are relative to the bundle, which is taken to
 * be served one folder below the site's top if it is written outside the site.
 */
export async function locateSite(folder: string, bundle: string, basePath?: string): Promise<SiteLocation> {
  const published = await publishedAddressOf(folder);
  if (basePath !== undefined) {
    const indexedAs = normalizeUrl(originOf(published) + basePath.replace(/\/?$/, "/")) ?? published;
    return { indexedAs, root: pathOf(indexedAs) };
  }
  const depth = isWithin(bundle, folder) ? relative(folder, bundle).split(sep).filter(Boolean).length : 1;
  return { indexedAs: published, root: "../".repeat(depth) || "./" };
}

/**
 * The address for which the site was built, as its sitemap shows it. Generators write links that start with that address
 * or its path, and those only count for ranking if the pages are indexed under it.
 */
async function publishedAddressOf(folder: string): Promise<string> {
  const sitemap = await readFile(join(folder, "sitemap.xml")).catch(() => Buffer.alloc(0));
  const listing = await parseListing(sitemap, `${ANY_ORIGIN}/`).catch(() => null);
  const [longest] = (listing?.items ?? []).map(({ url }) => url).sort((a, b) => b.length - a.length);
  const steps = longest === undefined ? [] : pathOf(longest).split("/").slice(1);
  const isInFolder = (path: string): boolean =>
    [path, `${path}.html`].some((name) => existsSync(join(folder, unescaped(name))));
  const top = steps.findIndex((_, i) => isInFolder(steps.slice(i).join("/")));
  return top < 0 ? `${ANY_ORIGIN}/` : [originOf(longest), ...steps.slice(0, top), ""].join("/");
}
