// The host of kernels/parser.ts.
import instantiate from "#kernels/parser";
import { type PackingExports, tokenizerHost } from "../../analysis/kernel.ts";
import { type Address, Kernel } from "../../base/kernel.ts";
import { UnreadableDocumentError } from "../../document/document.ts";
import { isCookieNotice } from "./box-hints.ts";
import { MAX_HTML_DEPTH } from "./constants.ts";
import { PAIR_RULES, REWRITES, RULES } from "./rules.ts";

/** A page's markup, as text or as valid UTF-8. */
export interface HtmlSource {
  markup: string | Uint8Array;
  isXhtml: boolean;
}

/** All attributes of a start tag, by lower-case name, in source order. If one is repeated, the first value wins. */
export type Attributes = Record<string, string | undefined>;

export interface StartTag {
  /** In lower case. */
  name: string;
  attributes: Attributes;
  /** Its range in the source. It is empty for an element that only an end tag has implied. */
  start: number;
  end: number;
}

interface ParserExports extends PackingExports {
  forwardEvents(html: Address, isXhtml: boolean): void;
  buildLayout(html: Address, isXhtml: boolean, marks: Address, reportsText: boolean): Address;
  isManual(layout: Address): number;
  contentLanguage(layout: Address): Address;
  // These three give sets of boxes.
  allBoxes(layout: Address): Address;
  selectContent(layout: Address, isArticle: boolean, isStory: boolean): Address;
  selectStory(layout: Address, content: Address): Address;
  hasBox(boxes: Address, box: Address): number;
  isNoscript(box: Address): number;
  toBlocks(layout: Address, boxes: Address): Address;
  collectLinks(layout: Address, content: Address, pageUrl: Address): Address;
  addTextlessLink(links: Address, href: Address, flags: number): void;
  reportLinks(links: Address): void;
  reportImages(layout: Address, content: Address): void;
  hrefOf(link: Address): Address;
  isPermalink(link: Address): number;
}

/** What the kernel reports or asks about a page. Each job sets those that it causes. */
interface Listeners {
  onOpen(element: Address): void;
  onText(text: Address): void;
  onClose(): void;
  onMetadata(element: Address, box: Address): boolean;
  onMetadataText(text: Address): void;
  onTextNode(text: Address, block: number, link: Address): void;
  resolveHref(href: Address): Address;
  onLinks(urls: Address, texts: Address, flags: Address): void;
  onImage(element: Address, place: Address): boolean;
}

const EVENTS = "onOpen onText onClose onMetadata onMetadataText onTextNode resolveHref onLinks onImage".split(
  " ",
) as (keyof Listeners)[];
// The fields of the classes in kernels/html/element.ts, after the two that each has as a text.
const ELEMENT = { firstAttribute: 2, tagStart: 3, tagEnd: 4 };
const ATTRIBUTE = { nameStart: 2, nameEnd: 3, next: 4 };

/** Only a page of megabytes takes more than the usual. Such pages come in runs, and new memory is slow at first use. */
const KEPT_BYTES = { usual: 2 ** 25, afterLargePage: 2 ** 27 };
const LARGE_PAGE_LENGTH = 2 ** 19;
const SMALL_PAGES_TO_END_RUN = 100;

let smallPagesInARow = 0;

export const listeners: Partial<Listeners> = {};

const host: Record<string, (...addresses: Address[]) => unknown> = {
  ...tokenizerHost((text) => kernel.text(text)),
  isCookieNotice: (element) => isCookieNotice(attributesOf(element)),
  refuseDepth() {
    throw new UnreadableDocumentError("too-large", `it nests deeper than ${MAX_HTML_DEPTH} elements`);
  },
};
export const kernel: Kernel<ParserExports> = new Kernel(instantiate, host, KEPT_BYTES.afterLargePage);
for (const [name, rule] of Object.entries(RULES)) host[name] = kernel.rule(rule);
for (const [name, rule] of Object.entries(PAIR_RULES)) host[name] = (a, b) => rule(kernel.text(a), kernel.text(b));
for (const [name, rewrite] of Object.entries(REWRITES)) host[name] = kernel.rewriting(rewrite);
for (const name of EVENTS) host[name] = (a, b, c) => listeners[name]?.(a, b, c);

/** Runs a job on the page, which it gets as a text in the kernel. */
export function withHtml<Result>(
  { markup }: HtmlSource,
  job: (html: Address, exports: ParserExports) => Result,
): Result {
  smallPagesInARow = markup.length < LARGE_PAGE_LENGTH ? smallPagesInARow + 1 : 0;
  if (smallPagesInARow >= SMALL_PAGES_TO_END_RUN) kernel.trim(KEPT_BYTES.usual);
  try {
    return kernel.run((exports) =>
      job(typeof markup === "string" ? kernel.putText(markup) : exports.decodeUtf8(kernel.putBytes(markup)), exports),
    );
  } catch (error) {
    // The kernel's allocator ends so when the memory cannot grow.
    if (!(error instanceof Error && error.name === "RuntimeError" && error.message === "unreachable")) throw error;
    throw new UnreadableDocumentError("too-large", "its markup would take over 2 GiB of memory to read");
  } finally {
    for (const name of EVENTS) listeners[name] = undefined;
  }
}

export function attributesOf(element: Address): Attributes {
  const attributes: Attributes = Object.create(null);
  for (let at = kernel.field(element, ELEMENT.firstAttribute); at !== 0; at = kernel.field(at, ATTRIBUTE.next)) {
    const name = kernel.textBetween(kernel.field(at, ATTRIBUTE.nameStart), kernel.field(at, ATTRIBUTE.nameEnd));
    attributes[name.toLowerCase()] ??= kernel.text(at);
  }
  return attributes;
}

export function startTagOf(element: Address): StartTag {
  const [start, end] = [kernel.field(element, ELEMENT.tagStart), kernel.field(element, ELEMENT.tagEnd)];
  return { name: kernel.text(element).toLowerCase(), attributes: attributesOf(element), start, end };
}
