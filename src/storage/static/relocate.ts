// Between the URLs of a bundle whose links are relative, and those of the site where it is served.
import type { Hit, SearchHits } from "../../search/types.ts";
import { hostOf } from "../../url/parts.ts";
import { RELATIVE_ROOT } from "./format.ts";

/** Takes the site's own host and path out of each `site:` in a query. */
export function withRelativeFilters(query: string, site: URL): string {
  return query.replace(/(?<=\bsite:"?)[^\s")]+/gi, (typed) => {
    const [, host, path] = /^(?:https?:\/\/)?([^/]*)(.*)/i.exec(typed) ?? [];
    if (!["", site.host, site.hostname].includes(host.toLowerCase())) return typed;
    return `${path}/`.startsWith(site.pathname) || path === "" ? `/${path.slice(site.pathname.length)}` : path;
  });
}

/** Gives hits the URLs that their pages have at `site`. */
export function relocate<Found extends SearchHits>(found: Found, site: URL): Found {
  const moved = (url: string): string =>
    url.startsWith(RELATIVE_ROOT) ? site.href + url.slice(RELATIVE_ROOT.length) : url;
  const withUrlMoved = <Link extends { url: string }>(link: Link): Link => ({ ...link, url: moved(link.url) });
  // A page may give its image's path from the top of the host, and so with the site's own path.
  const imageAt = (url: string): string => moved(url.replace(RELATIVE_ROOT + site.pathname.slice(1), RELATIVE_ROOT));
  const hits = found.hits.map(
    (hit): Hit => ({
      ...withUrlMoved(hit),
      copies: hit.copies.map(moved),
      variants: hit.variants.map(withUrlMoved),
      section: hit.section && withUrlMoved(hit.section),
      moreSections: hit.moreSections.map(withUrlMoved),
      ...(hit.pageUrl && { url: imageAt(hit.url), pageUrl: moved(hit.pageUrl) }),
    }),
  );
  const count = found.facets?.site[hostOf(RELATIVE_ROOT)];
  return { ...found, hits, ...(count && { facets: { ...found.facets, site: { [site.host]: count } } }) };
}
