// The kernel that reads HTML and packs documents. src/formats/html/kernel.ts is its host.
import { CODE } from "../src/document/block-format";
import { Span } from "./base/memory";
import { EMPTY, Text } from "./base/text";
import { ElementMarker, EventForwarder, TextNodeReporter } from "./html/handlers";
import { BlockPrefixSums, Box, BoxSet, PageLayout, proseLength, RawLink } from "./html/layout";
import { LayoutBuilder } from "./html/layout-builder";
import { Attr, Tag } from "./html/names";
import { parseHtml } from "./html/tokenizer";

export * from "./document/packing";
export { toBlocks } from "./html/blocks";
export { isPermalink } from "./html/hyperlinks";
export { selectContent } from "./html/main-content";
export { reportImages } from "./html/page-images";
export { addTextlessLink, collectLinks, reportLinks } from "./html/page-links";
export { isManual, selectStory } from "./html/story";

/** A box with this share of the prose tells the page's language. */
const LANGUAGE_SHARE = 0.7;

export function forwardEvents(html: Text, isXhtml: bool): void {
  parseHtml(html, isXhtml, new EventForwarder());
}

export function buildLayout(html: Text, isXhtml: bool, marks: Span | null, reportsText: bool): PageLayout {
  const builder = new LayoutBuilder();
  if (marks) parseHtml(html, isXhtml, new ElementMarker(builder, marks));
  else if (reportsText) parseHtml(html, isXhtml, new TextNodeReporter(builder));
  else parseHtml(html, isXhtml, builder);
  return builder.finish();
}

export function allBoxes(layout: PageLayout): BoxSet {
  return layout.allBoxes();
}

export function hasBox(boxes: BoxSet, box: Box): bool {
  return boxes.has(box);
}

export function isNoscript(box: Box): bool {
  return box.tag === Tag.NOSCRIPT;
}

export function hrefOf(link: RawLink): Text {
  return link.href;
}

/** The `lang` of the innermost box that has one and contains most of the prose. */
export function contentLanguage(layout: PageLayout): Text {
  let prose: BlockPrefixSums | null = null;
  for (let i = layout.boxes.length - 1; i > 0; i--) {
    const element = layout.boxes[i].element;
    const language = element.value(element.value(Attr.LANG).isEmpty ? Attr.XML_LANG : Attr.LANG);
    if (language.isEmpty) continue;
    if (!prose) prose = layout.sums((block) => (block.kind === CODE ? 0 : proseLength(block)));
    if (prose.in(layout.boxes[i]) > LANGUAGE_SHARE * prose.in(layout.page)) return language;
  }
  return EMPTY;
}
