import { selectAll } from "css-select";
import { type DomUtils, parseDocument } from "htmlparser2";
import { entryOf } from "../../base/collections.ts";
import { Attributes, CONTENT_ATTRIBUTE, IGNORE_ATTRIBUTE, type OtherAttributes } from "./attributes.ts";
import { type Element, elementNamed } from "./elements.ts";
import { type MarkupHandler, Nesting } from "./nesting.ts";

/** An owner's own word on where a site's content is, as CSS selectors. */
export interface Selectors {
  content?: string;
  ignore?: readonly string[];
}

type DomNode = Parameters<typeof DomUtils.getChildren>[0];

/** Gives `handler` the page's markup, with the attributes that `selectors` stand for. Only this route builds a tree. */
export function replayWithSelectors(html: string, { content, ignore = [] }: Selectors, handler: MarkupHandler): void {
  const root = parseDocument(html);
  const mark = (selector: string, attribute: string): void => {
    for (const element of selectAll<DomNode, DomNode & { attribs: OtherAttributes }>(selector, root))
      element.attribs[attribute] = "";
  };
  if (content) mark(content, CONTENT_ATTRIBUTE);
  for (const selector of ignore) mark(selector, IGNORE_ATTRIBUTE);
  const nesting = new Nesting(handler);
  const elements = new Map<string, Element>();
  const pending: (DomNode | Element)[] = root.children.toReversed();
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    if ("traits" in node) {
      nesting.end(node);
    } else if ("attribs" in node) {
      const element = entryOf(elements, node.name, elementNamed);
      const attributes = new Attributes();
      for (const [name, value] of Object.entries(node.attribs)) attributes.set(name, value);
      nesting.start(element, attributes, node.children.length === 0);
      if (node.children.length > 0) pending.push(element);
      for (const child of node.children.toReversed()) pending.push(child);
    } else if (node.type === "text") {
      handler.text(node.data);
    }
  }
  nesting.finish();
}
