import type { Image } from "../../document/document.ts";
import { oneLine, shorten } from "../../document/plain-text.ts";
import { isWebUrl } from "../../url/normalize.ts";
import { linkTarget } from "../link-target.ts";
import type { Attributes, OtherAttributes } from "./attributes.ts";
import type { PageLayout, RawImage } from "./layout.ts";

const MAX_IMAGES = 1000;
const MIN_SIDE_PIXELS = 50;
const MAX_TEXT_LENGTH = 300;
const NEARBY_LENGTH = 120;
const FIGURE_DEPTH = 4;
const DECORATION =
  /(?:^|[^a-z])(?:(?:fav)?icons?|spacer|pixel|beacon|track(?:er|ing)|emojis?|avatar|gravatar|bullet|spinner|sprite|blank|1x1)(?:[^a-z]|$)|\.ico(?:$|\?)/i;

/** The pictures in a page's content, without icons and tracking pixels. */
export function collectImages(layout: PageLayout, content: readonly boolean[], base: string, pageUrl: string): Image[] {
  const images = new Map<string, Image>();
  for (const image of layout.images) {
    if (images.size === MAX_IMAGES) break;
    const { attributes } = image;
    const url = content[image.box] ? sourceOf(attributes.other, base, pageUrl) : undefined;
    if (url === undefined || images.has(url) || isDecoration(attributes, url)) continue;
    images.set(url, {
      url,
      alt: shorten(oneLine(attributes.other.alt || attributes.title || ""), MAX_TEXT_LENGTH),
      caption: shorten(captionOf(layout, image), MAX_TEXT_LENGTH),
      nearby: nearbyText(layout, content, image),
    });
  }
  return [...images.values()];
}

/** The `data-` attributes come first, because lazy-loading pages keep a placeholder in `src`. */
function sourceOf(attributes: OtherAttributes, base: string, pageUrl: string): string | undefined {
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
  { role, class: classes = "", other: { width, height, style = "", alt = "" } }: Attributes,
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

function captionOf({ boxes, blocks }: PageLayout, image: RawImage): string {
  for (let depth = 0, at = image.box; depth < FIGURE_DEPTH && at > 0; depth++, at = boxes[at].parent) {
    const { tag, attributes, firstBlock, endBlock } = boxes[at];
    if (tag !== "figure" && !/figure|caption/.test(attributes.class ?? "")) continue;
    const texts = blocks
      .slice(firstBlock, Math.min(endBlock, firstBlock + 3))
      .map(({ text }) => shorten(text, MAX_TEXT_LENGTH));
    if (texts.length > 0) return texts.join(" ");
  }
  return "";
}

function nearbyText({ blocks }: PageLayout, content: readonly boolean[], { block }: RawImage): string {
  const before = content[blocks[block - 1]?.box] ? blocks[block - 1].text.slice(-NEARBY_LENGTH) : "";
  const after = content[blocks[block]?.box] ? shorten(blocks[block].text, NEARBY_LENGTH) : "";
  return oneLine(`${before.length === NEARBY_LENGTH ? before.replace(/^\S*/, "") : before} ${after}`);
}
