import { addTo, entryOf } from "../../base/collections.ts";
import type { Image } from "../../document/document.ts";
import { oneLine, shorten } from "../../document/plain-text.ts";
import { isWebUrl } from "../../url/normalize.ts";
import { isIcon } from "../icons.ts";
import { linkTarget } from "../link-target.ts";
import { MAX_IMAGE_TEXT_LENGTH, NEARBY_LENGTH } from "./constants.ts";
import type { Attributes } from "./kernel.ts";

const MAX_IMAGES = 1000;
/** A page that shows a picture this often uses it as a sign. */
const ICON_REPEATS = 3;
/** How many characters fill a screen, and how many a picture stands for. */
const SCREEN_LENGTH = 1500;
const PICTURE_LENGTH = 750;
const DIRECTIVE_WORDS = 8;
/** A shorter text is likely to be found higher up the page. */
const MIN_DIRECTIVE_LENGTH = 12;
const PICTURE_FILE = /\.(?:avif|bmp|gif|jpe?g|png|svg|tiff?|webp)(?:$|[?#])/i;

/** Where a picture is in its page. A text is empty if there is none. */
export interface ImagePlace {
  caption: string;
  /** The ends of the blocks beside it. */
  before: string;
  after: string;
  /** That of the link that it is in. */
  href: string;
  /** Its own id, or its figure's. */
  figureId: string;
  /** The last heading or term before it that has an anchor, and that anchor. */
  heading: string;
  anchor: string;
  /** How much text lies between it and that heading, or else the top. */
  distance: number;
  isAboveHeadings: boolean;
  /** Whether it shares its line with a heading or a link. */
  isBesideLabel: boolean;
}

/** Collects a page's pictures, without icons and tracking pixels. */
export class ImageCollector {
  readonly #images = new Map<string, Image>();
  /** Those that would be icons if they were repeated. */
  readonly #doubtful = new Set<string>();
  /** A page may have the same bullet hundreds of times, and its address is parsed once. */
  readonly #sources = new Map<string, string | null>();
  readonly #uses = new Map<string, number>();
  readonly #picturesByAnchor = new Map<string, number>();
  readonly #base: string;
  readonly #pageUrl: string;

  constructor(base: string, pageUrl: string) {
    this.#base = base;
    this.#pageUrl = pageUrl;
  }

  /** Says whether there is room for more. */
  add(attributes: Attributes, readPlace: () => ImagePlace): boolean {
    const hrefs = hrefsOf(attributes);
    const url = entryOf(this.#sources, hrefs.join("\n"), () => sourceOf(hrefs, this.#base, this.#pageUrl));
    if (url === null || attributes.role === "presentation" || attributes.role === "none") return true;
    const isSign = addTo(this.#uses, url) >= ICON_REPEATS && this.#doubtful.has(url);
    if (isSign) this.#images.delete(url);
    if (isSign || this.#images.has(url)) return true;
    const place = readPlace();
    const { caption, before, after, heading } = place;
    const alt = altOf(attributes);
    const evidence = { url, alt, caption, sides: sidesOf(attributes), classes: attributes.class };
    if (isIcon({ ...evidence, isUsedAsIcon: true })) {
      this.#doubtful.add(url);
      if (isControl(place, alt) || isIcon(evidence)) return true;
    }
    const lead = before.length === NEARBY_LENGTH ? before.replace(/^\S*/, "") : before;
    const anchor = this.#anchorOf(place, lead);
    const nearby = oneLine(`${lead} ${after}`);
    this.#images.set(url, { url, alt, caption, nearby, ...(anchor && { anchor, ...(heading && { heading }) }) });
    return this.#images.size < MAX_IMAGES;
  }

  images(): Image[] {
    return [...this.#images.values()];
  }

  /** Far below its heading, a text directive names the words before it. A browser that misses them uses the anchor. */
  #anchorOf({ figureId, anchor, distance }: ImagePlace, lead: string): string {
    const picturesAbove = addTo(this.#picturesByAnchor, anchor) - 1;
    if (figureId !== "") return figureId;
    const words = oneLine(lead.slice(lead.lastIndexOf("\n") + 1))
      .split(" ")
      .slice(-DIRECTIVE_WORDS)
      .join(" ");
    if (words.length < MIN_DIRECTIVE_LENGTH || distance + picturesAbove * PICTURE_LENGTH < SCREEN_LENGTH) return anchor;
    return `${anchor}:~:text=${encodeURIComponent(words.replace(/\p{Cs}/gu, "")).replaceAll("-", "%2D")}`;
  }
}

/** Whether it stands where a bullet, a site's logo or an arrow to the top does. A link to a picture only enlarges it. */
function isControl({ href, isAboveHeadings, isBesideLabel }: ImagePlace, alt: string): boolean {
  if (href === "") return isBesideLabel && alt === "";
  return !PICTURE_FILE.test(href) && (isAboveHeadings || /^#./.test(href));
}

/** Generators and editors put the file's path there when the author gave no text. */
function altOf({ alt, title }: Attributes): string {
  const isPath = (text: string): boolean => PICTURE_FILE.test(text) && (!text.includes(" ") || /^\S*[/\\]/.test(text));
  const text = [alt, title].map((one) => oneLine(one ?? "")).find((one) => one !== "" && !isPath(one));
  return shorten(text ?? "", MAX_IMAGE_TEXT_LENGTH);
}

/** The `data-` attributes come first, because lazy-loading pages keep a placeholder in `src`. */
function hrefsOf(attributes: Attributes): (string | undefined)[] {
  const { src, srcset = attributes["data-srcset"] } = attributes;
  return [
    attributes["data-src"],
    attributes["data-lazy-src"],
    attributes["data-original"],
    src ?? attributes.data,
    srcset?.trim().split(/,?\s/, 1)[0],
  ];
}

function sourceOf(hrefs: readonly (string | undefined)[], base: string, pageUrl: string): string | null {
  for (const href of hrefs) {
    if (!href) continue;
    const url = URL.parse(href, base)?.href ?? "";
    const source = isWebUrl(url) ? url : url.startsWith("file:") ? linkTarget(href, base, pageUrl) : null;
    if (source !== null) return source;
  }
  return null;
}

function sidesOf({ width, height, style = "" }: Attributes): number[] {
  const styled = Array.from(style.matchAll(/(?:^|[;\s])(?:width|height)\s*:\s*([\d.]+px)/g), (match) => match[1]);
  return [width, height, ...styled].flatMap((side = "") =>
    /^[\d.]+(?:px)?$/.test(side) ? Number.parseFloat(side) : [],
  );
}
