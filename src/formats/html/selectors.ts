import { selectAll } from "css-select";
import { type AnyNode, DomHandler, type Element } from "domhandler";
import { Attributes, CONTENT_ATTRIBUTE, IGNORE_ATTRIBUTE, NO_ATTRIBUTES, type RawAttributes } from "./attributes.ts";
import type { HtmlHandler } from "./tag-balancer.ts";
import { parseHtml } from "./tokenizer.ts";

/** CSS selectors with which a site's owner says what to index and what to leave out. */
export interface Selectors {
  content?: string;
  ignore?: readonly string[];
}

/**
 * Like `parseHtml`, but the elements that `selectors` match get the content or ignore attribute. A selector can depend
 * on later elements, so a first pass builds a DOM to match against.
 */
export function parseWithSelectors(html: string, { content, ignore = [] }: Selectors, handler: HtmlHandler): void {
  const { root, attributesInOrder } = buildDom(html);
  const mark = (selector: string, attribute: string): void => {
    for (const element of selectAll<AnyNode, Element>(selector, root)) element.attribs[attribute] = "";
  };
  if (content) mark(content, CONTENT_ATTRIBUTE);
  for (const selector of ignore) mark(selector, IGNORE_ATTRIBUTE);

  let index = 0;
  parseHtml(html, {
    open(element, parsed) {
      const marked = attributesInOrder[index++];
      const attributes = parsed === NO_ATTRIBUTES ? new Attributes() : parsed;
      attributes.isContent = CONTENT_ATTRIBUTE in marked;
      attributes.isIgnored = IGNORE_ATTRIBUTE in marked;
      handler.open(element, attributes);
    },
    text: (text) => handler.text(text),
    close: (element) => handler.close(element),
  });
}

/** `attributesInOrder` holds the `attribs` object of each element of the DOM, in document order. */
function buildDom(html: string): { root: AnyNode; attributesInOrder: RawAttributes[] } {
  const dom = new DomHandler();
  const attributesInOrder: RawAttributes[] = [];
  let ofLastTag: RawAttributes = {};
  parseHtml(html, {
    startTag({ attributes }) {
      ofLastTag = attributes;
    },
    open({ name }, parsed) {
      // A stray `</p>` opens an element that has no start tag.
      const attributes = parsed === NO_ATTRIBUTES ? {} : ofLastTag;
      attributesInOrder.push(attributes);
      dom.onopentag(name, attributes);
    },
    text: (text) => dom.ontext(text),
    close: () => dom.onclosetag(),
  });
  return { root: dom.root, attributesInOrder };
}
