import type { Hit, SearchHits } from "../../search/types.ts";
import type { SiteLocation } from "./format.ts";

/** Gives hits the URLs that their pages have where the bundle is served. `base` is the bundle's own URL. */
export function relocate<Found extends SearchHits>(found: Found, { indexedAs, root }: SiteLocation, base: URL): Found {
  const site = new URL(root, base);
  const moved = (url: string): string => (url.startsWith(indexedAs) ? site.href + url.slice(indexedAs.length) : url);
  const withUrlMoved = <Link extends { url: string }>(link: Link): Link => ({ ...link, url: moved(link.url) });
  const hits = found.hits.map(
    (hit): Hit => ({
      ...withUrlMoved(hit),
      copies: hit.copies.map(moved),
      variants: hit.variants.map(withUrlMoved),
      section: hit.section && withUrlMoved(hit.section),
      moreSections: hit.moreSections.map(withUrlMoved),
      ...(hit.pageUrl && { pageUrl: moved(hit.pageUrl) }),
    }),
  );
  return { ...found, hits };
}
