import { compressText, decompressText } from "./compression.ts";
import { ASSET, INVISIBLE } from "./link-flags.ts";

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

/**
 * Takes a line for each target, with tabs between its texts. A leading space, which no text has, marks a link outside
 * the main content.
 */
export function encodeLinkTexts(lines: readonly string[]): Uint8Array {
  return compressText(lines.join("\n"));
}

export function decodeLinkTexts(bytes: Uint8Array): LinkTexts[] {
  const decodeText = (text: string): LinkTexts[number] => (text[0] === " " ? [text.slice(1), true] : [text, false]);
  return decompressText(bytes)
    .split("\n")
    .map((line) => (line === "" ? [] : line.split("\t").map(decodeText)));
}

/** Visits each link text as a range of `all`, with its link's index, without allocating a string for it. */
export function forEachLinkText(
  bytes: Uint8Array,
  visit: (link: number, inBoilerplate: boolean, all: string, start: number, end: number) => void,
): void {
  // Do not append a final newline: V8's optimiser moves the concatenation into the loop, copying the text each time.
  const all = decompressText(bytes);
  for (let link = 0, start = 0, end = 0; end <= all.length; end++) {
    const unit = end < all.length ? all.charCodeAt(end) : NEW_LINE;
    if (unit !== TAB && unit !== NEW_LINE) continue;
    const inBoilerplate = all[start] === " ";
    if (end > start) visit(link, inBoilerplate, all, start + Number(inBoilerplate), end);
    start = end + 1;
    if (unit === NEW_LINE) link++;
  }
}
