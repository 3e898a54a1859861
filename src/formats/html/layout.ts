import type { Address } from "../../base/kernel.ts";
import type { Block, DocumentHead, Image } from "../../document/document.ts";
import { IN_BOILERPLATE, INVISIBLE, LISTING } from "../../document/link-flags.ts";
import { type PackedBlocks, packBlockList, readBlock } from "../../document/packed-blocks.ts";
import { attributesOf, type HtmlSource, kernel, listeners, withHtml } from "./kernel.ts";
import { LinkResolver } from "./link-resolver.ts";
import { ImageCollector, type ImagePlace } from "./page-images.ts";
import { LinkCollector } from "./page-links.ts";
import { PageMetadataCollector } from "./page-metadata.ts";

/** Each of these stands for an object in the kernel: a box, a set of boxes, and a list of blocks. */
export type Box = Address;
export type BoxSet = Address;
export type BlockList = Address;

const UNSEEN = INVISIBLE | IN_BOILERPLATE;

interface LayoutOptions {
  /** For each element in turn, what the owner's selectors say of it. */
  marks?: Uint8Array;
  /** Is told which block each text node goes into, among those of all boxes, and which link it is in, or 0. */
  onTextNode?: (text: string, block: number, link: Address) => void;
}

/** Parses a page into blocks of text and the boxes around them. The layout is valid until `work` returns. */
export function withLayout<Result>(
  source: HtmlSource,
  { marks, onTextNode }: LayoutOptions,
  work: (layout: PageLayout) => Result,
): Result {
  return withHtml(source, (html, { buildLayout }) => {
    const metadata = new PageMetadataCollector();
    listeners.onMetadata = (element, box) =>
      metadata.open(kernel.text(element).toLowerCase(), attributesOf(element), box);
    listeners.onMetadataText = (text) => metadata.text(kernel.text(text));
    listeners.onTextNode = (text, block, link) => onTextNode?.(kernel.text(text), block, link);
    const layout = buildLayout(html, source.isXhtml, marks ? kernel.putBytes(marks) : 0, onTextNode !== undefined);
    return work(new PageLayout(layout, metadata));
  });
}

/** A parsed page in the kernel. kernels/html/ describes what each method does. */
export class PageLayout {
  readonly metadata: PageMetadataCollector;
  readonly #layout: Address;

  constructor(layout: Address, metadata: PageMetadataCollector) {
    this.#layout = layout;
    this.metadata = metadata;
  }

  isManual(): boolean {
    return kernel.exports.isManual(this.#layout) !== 0;
  }

  contentLanguage(): string {
    return kernel.text(kernel.exports.contentLanguage(this.#layout));
  }

  allBoxes(): BoxSet {
    return kernel.exports.allBoxes(this.#layout);
  }

  selectContent(isArticle: boolean, isStory = false): BoxSet {
    return kernel.exports.selectContent(this.#layout, isArticle, isStory);
  }

  selectStory(content: BoxSet): BoxSet {
    return kernel.exports.selectStory(this.#layout, content);
  }

  has(boxes: BoxSet, box: Box): boolean {
    return kernel.exports.hasBox(boxes, box) !== 0;
  }

  isNoscript(box: Box): boolean {
    return kernel.exports.isNoscript(box) !== 0;
  }

  /** A link's `href`, or null if it is only the mark beside a heading. */
  hrefOf(link: Address): string | null {
    return kernel.exports.isPermalink(link) ? null : kernel.text(kernel.exports.hrefOf(link));
  }

  toBlocks(boxes: BoxSet): BlockList {
    return kernel.exports.toBlocks(this.#layout, boxes);
  }

  read(blocks: BlockList): Block[] {
    return Array.from(kernel.intsIn(kernel.exports.spanOf(blocks)), (block) => readBlock(kernel, block));
  }

  pack(blocks: BlockList, head: DocumentHead): PackedBlocks {
    return packBlockList(kernel, blocks, head);
  }

  /** The page's links, with those that its `link` elements name. */
  links(content: BoxSet, pageUrl: string, resolver = new LinkResolver(pageUrl, pageUrl)): LinkCollector {
    const { collectLinks, addTextlessLink, reportLinks } = kernel.exports;
    const { base, feeds, related, canonical } = this.metadata;
    let collector!: LinkCollector;
    // Without a `base` element, what is only a fragment stays on the page.
    const resolve = (href: string): string | null => (href === "" && !base ? null : resolver.resolve(href));
    listeners.resolveHref = (href) => kernel.putText(resolve(kernel.text(href)) ?? "");
    listeners.onLinks = (urls, texts, flags) => {
      collector = new LinkCollector({ urls: linesAt(urls), flags: [...kernel.view(flags)] }, linesAt(texts));
    };
    const links = collectLinks(this.#layout, content, kernel.putText(pageUrl));
    for (const href of feeds) addTextlessLink(links, kernel.putText(href), UNSEEN | LISTING);
    for (const href of canonical ? [...related, canonical] : related)
      addTextlessLink(links, kernel.putText(href), UNSEEN);
    reportLinks(links);
    return collector;
  }

  /** The pictures in the content, without icons and tracking pixels. */
  images(content: BoxSet, base: string, pageUrl: string): Image[] {
    const collector = new ImageCollector(base, pageUrl);
    listeners.onImage = (element, place) => collector.add(attributesOf(element), () => imagePlaceAt(place));
    kernel.exports.reportImages(this.#layout, content);
    return collector.images();
  }
}

/** Each line ends in a line feed. */
function linesAt(text: Address): string[] {
  const lines = kernel.text(text).split("\n");
  lines.pop();
  return lines;
}

/** Reads the fields of the class in kernels/html/page-images.ts. */
function imagePlaceAt(address: Address): ImagePlace {
  const field = (index: number): number => kernel.field(address, index);
  const [caption, before, after, href, figureId, heading, anchor] = Array.from({ length: 7 }, (_, i) =>
    kernel.text(field(i)),
  );
  const texts = { caption, before, after, href, figureId, heading, anchor };
  return { ...texts, distance: field(7), isAboveHeadings: field(8) !== 0, isBesideLabel: field(9) !== 0 };
}
