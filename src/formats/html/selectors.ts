import { selectAll } from "css-select";
import { type AnyNode, DomHandler, type Element } from "domhandler";
import { MARKED_CONTENT, MARKED_IGNORED } from "./constants.ts";
import { parseHtml } from "./events.ts";
import type { HtmlSource } from "./kernel.ts";

/** CSS selectors with which a site's owner says what to index and what to leave out. */
export interface Selectors {
  content?: string;
  ignore?: readonly string[];
}

/** What the selectors say of each element in turn. One can depend on later elements, so this builds a DOM. */
export function matchSelectors(source: HtmlSource, { content, ignore = [] }: Selectors): Uint8Array {
  const dom = new DomHandler();
  const ordinals = new Map<object, number>();
  parseHtml(source, {
    open({ name, attributes }) {
      ordinals.set(attributes, ordinals.size);
      dom.onopentag(name, attributes as Record<string, string>);
    },
    text: (text) => dom.ontext(text),
    close: () => dom.onclosetag(),
  });
  const marks = new Uint8Array(ordinals.size);
  const mark = (selector: string, bit: number): void => {
    for (const { attribs } of selectAll<AnyNode, Element>(selector, dom.root)) marks[ordinals.get(attribs) ?? 0] |= bit;
  };
  if (content) mark(content, MARKED_CONTENT);
  for (const selector of ignore) mark(selector, MARKED_IGNORED);
  return marks;
}
