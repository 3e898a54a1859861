import { SHARP } from "../base/ascii";
import { memoised } from "../base/memo";
import { Text } from "../base/text";
import { Element } from "./element";
import { RawLink } from "./layout";
import { Attr, Tag } from "./names";
import { isMedia, isPermalinkClass, isPermalinkSymbol, isPermalinkText } from "./rules";

/** A permalink's symbol has two characters at most. */
const MAX_SYMBOL_LENGTH = 4;

/** The page or document that an element links to or shows. An embedded picture or film is an asset, and not a link. */
export function hrefOf(element: Element): Text | null {
  const tag = element.name;
  if (tag === Tag.A || tag === Tag.AREA) return element.attribute(Attr.HREF);
  if (tag === Tag.FRAME || tag === Tag.IFRAME) return element.attribute(Attr.SRC);
  const source = tag === Tag.OBJECT ? Attr.DATA : Attr.SRC;
  return element.judge(Attr.TYPE, isMedia) || element.judge(source, isMedia) ? null : element.attribute(source);
}

/** Whether the link is the mark beside a heading that gives its address. An operator such as `+` is not one. */
export function isPermalink(link: RawLink): bool {
  const hash = link.href.find(SHARP);
  if (hash >= link.href.length - 1) return false;
  if (hash === 0 && link.text.length <= MAX_SYMBOL_LENGTH && memoised(isPermalinkSymbol, link.text)) return true;
  return link.element.judge(Attr.CLASS, isPermalinkClass) !== 0 && memoised(isPermalinkText, link.text) !== 0;
}
