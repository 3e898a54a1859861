// Guesses how a browser shows an element, from its class and inline style. Style sheets are not read.
import { APART, BLOCK, INLINE, LINE_NUMBER, UNSEEN } from "../../src/formats/html/constants";
import { Element } from "./element";
import { Attr, Tag } from "./names";
import { displayOfBlockClass, displayOfClass, displayOfRole, displayOfStyle } from "./rules";

/** `followsMath` says that MathML has just ended. A formula is often drawn a second time, beside its MathML. */
export function displayOf(element: Element, followsMath: bool): i32 {
  if (!element.firstAttribute) return INLINE;
  if (element.value(Attr.ARIA_HIDDEN).is("true") && (followsMath || isDrawing(element))) return UNSEEN;
  const display =
    element.judge(Attr.CLASS, element.traits & BLOCK ? displayOfBlockClass : displayOfClass) ||
    element.judge(Attr.ROLE, displayOfRole) ||
    element.judge(Attr.STYLE, displayOfStyle);
  if (display !== INLINE) return display;
  if (element.name === Tag.A && element.attribute(Attr.DATA_NOSNIPPET)) return LINE_NUMBER;
  if (element.name === Tag.TSPAN && (element.attribute(Attr.X) || element.attribute(Attr.DY))) return APART;
  return element.attribute(Attr.SLOT) ? APART : INLINE;
}

function isDrawing(element: Element): bool {
  const tag = element.name;
  return tag === Tag.SVG || tag === Tag.NOBR || tag === Tag.MJX_MATH || element.value(Attr.CLASS).is("mjx-math");
}
