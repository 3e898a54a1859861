// The pages and settings as a bundle has them: at its own URLs, and with no trace of what is left out.
import { compareText } from "../../base/collections.ts";
import type { Config } from "../../config/option-types.ts";
import { contentHash } from "../../document/content-hash.ts";
import { StoredDocument } from "../../document/stored-document.ts";
import type { PublicPages } from "../../reader/public-pages.ts";
import type { StoredPage } from "../../storage/pages.ts";
import { type BundleSettings, RELATIVE_ROOT } from "../../storage/static/format.ts";
import { globTest } from "../../url/glob.ts";
import { normalizeUrl } from "../../url/normalize.ts";
import { pathOf } from "../../url/parts.ts";

/** With `builtFor`, the pages under that address move to `RELATIVE_ROOT`. They are in the order of their new URLs. */
export function publishedPages({ pages, isBlocked }: PublicPages, builtFor?: string): StoredPage[] {
  const urls = new Set(pages.map(({ url }) => url));
  const moved = (url: string): string => relativeUrlOf(url, builtFor);
  // Pages that name the same hidden page are still copies of each other.
  const hidden = (url: string): string => `hidden:${contentHash(url)}`;
  const published = pages.map((page) => {
    const stored = new StoredDocument(page.document);
    const { canonical, translationOf: original } = stored.head;
    const head = {
      ...stored.head,
      canonical: canonical && (urls.has(canonical) ? moved(canonical) : hidden(canonical)),
      translationOf: original && (isBlocked(original) ? hidden(original) : moved(original)),
    };
    const images = stored
      .images()
      .flatMap((image) => (isBlocked(image.url) ? [] : { ...image, url: moved(image.url) }));
    return { ...page, url: moved(page.url), document: stored.encodedWith(head, images) };
  });
  return published.sort((a, b) => compareText(a.url, b.url));
}

function relativeUrlOf(url: string, builtFor: string | undefined): string {
  return builtFor !== undefined && url.startsWith(builtFor) ? RELATIVE_ROOT + url.slice(builtFor.length) : url;
}

/**
 * A pin or a boost that names no published page is `unused`, and would give a hidden page's URL away. With `builtFor`, a
 * path in one may start at the host or at the site's folder.
 */
export function publishedSettings(
  pages: readonly StoredPage[],
  { synonyms, pins = {}, boost = {}, limit, match, preferLanguage }: Config["search"],
  builtFor?: string,
): { settings: BundleSettings; unused: string[] } {
  const urls = new Set(pages.map(({ url }) => url));
  const unused: string[] = [];
  const spellingsOf = (typed: string): string[] => {
    const start = builtFor && [builtFor, pathOf(builtFor)].find((one) => typed.startsWith(one));
    return start ? [`/${typed.slice(start.length)}`, typed] : [typed];
  };
  const pinned = Object.entries(pins).flatMap(([query, typed]) => {
    const spellings = spellingsOf(typed).map((one) => normalizeUrl(one, builtFor && RELATIVE_ROOT) ?? one);
    const url = spellings.find((one) => urls.has(one));
    if (url === undefined) unused.push(typed);
    return url === undefined ? [] : [[query, url]];
  });
  const boosted = Object.entries(boost).flatMap(([typed, factor]) => {
    const glob = spellingsOf(typed).find((one) => [...urls].some(globTest([one])));
    if (glob === undefined) unused.push(typed);
    return glob === undefined ? [] : [[glob, factor]];
  });
  const rules = { pins: Object.fromEntries(pinned), boost: Object.fromEntries(boosted) };
  return { settings: { synonyms, ...rules, limit, match, preferLanguage }, unused };
}
