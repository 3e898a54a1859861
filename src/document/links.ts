import { deflateSync, inflateSync } from "node:zlib";

/** Every link to the target lies outside the main content. */
export const IN_BOILERPLATE = 1;
/** Every link to the target asks not to be followed. */
export const NOFOLLOW = 2;
/** A link to the target looks as if it logs out or deletes. */
export const ACTION = 4;
/** The target is announced as a feed or sitemap. */
export const LISTING = 8;
/** The target appears only in metadata or in a sitemap or feed, and has no visible link. */
export const INVISIBLE = 16;
/** The target is needed to show the page, as an image or a style sheet is. */
export const ASSET = 32;

/** A page with more distinct targets fails as too large. */
export const MAX_LINK_TARGETS = 250_000;

/** For a sitemap or feed, unpacked. The sitemap protocol allows 50 MiB. */
export const MAX_LISTING_BYTES = 64 * 2 ** 20;

const TAB = 0x09;
const NEW_LINE = 0x0a;

/** Each distinct text of a page's links to one target. */
export type LinkTexts = [text: string, inBoilerplate: boolean][];

/** A page's links, as parallel lists with one entry for each distinct target. */
export interface Links {
  urls: string[];
  flags: number[];
}

export function isOnlyAsset(flags: number): boolean {
  return (flags & ASSET) !== 0 && (flags & INVISIBLE) !== 0;
}

export function withoutAssets({ urls, flags }: Links): string[] {
  return urls.filter((_, i) => !isOnlyAsset(flags[i]));
}

export function encodeLinkTexts(texts: readonly LinkTexts[]): Uint8Array {
  // A leading space, which no text has, marks a link outside the main content.
  const lines = texts.map((list) =>
    list.map(([text, inBoilerplate]) => (inBoilerplate ? ` ${text}` : text)).join("\t"),
  );
  return deflateSync(lines.join("\n"), { level: 1 });
}

export function decodeLinkTexts(bytes: Uint8Array): LinkTexts[] {
  const decodeText = (text: string): LinkTexts[number] => (text[0] === " " ? [text.slice(1), true] : [text, false]);
  return inflateSync(bytes)
    .toString()
    .split("\n")
    .map((line) => (line === "" ? [] : line.split("\t").map(decodeText)));
}

/** Visits each link text as a range of `all`, with its link's index, without allocating a string for it. */
export function forEachLinkText(
  bytes: Uint8Array,
  visit: (link: number, inBoilerplate: boolean, all: string, start: number, end: number) => void,
): void {
  // Do not append a final newline: V8's optimiser moves the concatenation into the loop, copying the text each time.
  const all = inflateSync(bytes).toString();
  for (let link = 0, start = 0, end = 0; end <= all.length; end++) {
    const unit = end < all.length ? all.charCodeAt(end) : NEW_LINE;
    if (unit !== TAB && unit !== NEW_LINE) continue;
    const inBoilerplate = all[start] === " ";
    if (end > start) visit(link, inBoilerplate, all, start + Number(inBoilerplate), end);
    start = end + 1;
    if (unit === NEW_LINE) link++;
  }
}
