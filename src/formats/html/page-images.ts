import type { Image } from "../../document/document.ts";
import { oneLine, shorten } from "../../document/plain-text.ts";
import { isWebUrl } from "../../url/normalize.ts";
import { linkTarget } from "../link-target.ts";
import { MAX_IMAGE_TEXT_LENGTH, NEARBY_LENGTH } from "./constants.ts";
import type { Attributes } from "./kernel.ts";

const MAX_IMAGES = 1000;
const MIN_SIDE_PIXELS = 50;
const DECORATION =
  /(?:^|[^a-z])(?:(?:fav)?icons?|spacer|pixel|beacon|track(?:er|ing)|emojis?|avatar|gravatar|bullet|spinner|sprite|blank|1x1)(?:[^a-z]|$)|\.ico(?:$|\?)/i;

/** Collects a page's pictures, without icons and tracking pixels. */
export class ImageCollector {
  readonly #images = new Map<string, Image>();
  readonly #base: string;
  readonly #pageUrl: string;

  constructor(base: string, pageUrl: string) {
    this.#base = base;
    this.#pageUrl = pageUrl;
  }

  /** `readTexts` gives its caption, and the text before and after it. Says whether there is room for more. */
  add(attributes: Attributes, readTexts: () => string[]): boolean {
    const url = sourceOf(attributes, this.#base, this.#pageUrl);
    if (url === undefined || this.#images.has(url) || isDecoration(attributes, url)) return true;
    const [caption, before, after] = readTexts();
    this.#images.set(url, {
      url,
      alt: shorten(oneLine(attributes.alt || attributes.title || ""), MAX_IMAGE_TEXT_LENGTH),
      caption,
      nearby: oneLine(`${before.length === NEARBY_LENGTH ? before.replace(/^\S*/, "") : before} ${after}`),
    });
    return this.#images.size < MAX_IMAGES;
  }

  images(): Image[] {
    return [...this.#images.values()];
  }
}

/** The `data-` attributes come first, because lazy-loading pages keep a placeholder in `src`. */
function sourceOf(attributes: Attributes, base: string, pageUrl: string): string | undefined {
  const { src, srcset = attributes["data-srcset"] } = attributes;
  const candidates = [
    attributes["data-src"],
    attributes["data-lazy-src"],
    attributes["data-original"],
    src,
    srcset?.trim().split(/,?\s/, 1)[0],
  ];
  for (const href of candidates) {
    if (!href) continue;
    const url = URL.parse(href, base)?.href ?? "";
    const source = isWebUrl(url) ? url : url.startsWith("file:") ? linkTarget(href, base, pageUrl) : null;
    if (source !== null) return source;
  }
  return undefined;
}

function isDecoration(
  { role, class: classes = "", width, height, style = "", alt = "" }: Attributes,
  url: string,
): boolean {
  const sides = [
    width,
    height,
    ...Array.from(style.matchAll(/(?:^|[;\s])(?:width|height)\s*:\s*([\d.]+px)/g), (match) => match[1]),
  ];
  const pixels = sides
    .filter((side) => side && /^[\d.]+(?:px)?$/.test(side))
    .map((side) => Number.parseFloat(side ?? ""));
  if (pixels.some((side) => side < MIN_SIDE_PIXELS) || role === "presentation" || role === "none") return true;
  // An image that is large or has a long description is not an icon, even if its name has "pixel" or "bullet".
  if (pixels.some((side) => side >= 4 * MIN_SIDE_PIXELS) || alt.split(" ").length > 3) return false;
  return DECORATION.test(classes) || DECORATION.test(new URL(url).pathname);
}
