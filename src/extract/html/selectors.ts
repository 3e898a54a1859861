import { selectAll } from "css-select";
import { type DomUtils, parseDocument } from "htmlparser2";
import { type Attributes, CONTENT_ATTRIBUTE, IGNORE_ATTRIBUTE, type MarkupHandler } from "./layout.ts";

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
    for (const element of selectAll<DomNode, DomNode & { attribs: Attributes }>(selector, root))
      element.attribs[attribute] = "";
  };
  if (content) mark(content, CONTENT_ATTRIBUTE);
  for (const selector of ignore) mark(selector, IGNORE_ATTRIBUTE);
  const pending: (DomNode | string)[] = root.children.toReversed();
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    if (typeof node === "string") {
      handler.onclosetag(node);
    } else if ("attribs" in node) {
      handler.onopentag(node.name, node.attribs);
      pending.push(node.name);
      for (const child of node.children.toReversed()) pending.push(child);
    } else if (node.type === "text") {
      handler.ontext(node.data);
    }
  }
}
