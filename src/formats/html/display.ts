// Guesses how a browser shows an element, from its class and inline style. Style sheets are not read.
import { type Attributes, NO_ATTRIBUTES } from "./attributes.ts";

/**
 * A `line-number` holds the numbers beside code, and a `line` has a line to itself. An element that is `apart` has space
 * around it, and a `row` has space between its children.
 */
type Display = "inline" | "hidden" | "for-screen-readers" | "line-number" | "line" | "apart" | "row";

/** Matches a class list that has one of these names. */
const anyClass = (list: string): RegExp => new RegExp(`(?:^|\\s)(?:${list.trim().split(/\s+/).join("|")})(?!\\S)`, "i");

/** Icon fonts draw a word such as `search` as a picture. */
const ICON = anyClass("material-(?:icons|symbols)\\S* google-symbols");
const FOR_SCREEN_READERS = /\b(?:sr-only|visually-?hidden|screen-reader-text)/;
const LINE_NUMBER = anyClass(`
  lnt? (?:\\S*[-_])?line[-_]?(?:nos?|nums?|numbers?|nodiv) (?:\\S*-)?gutter hljs-ln-n(?:umbers)? blob-num`);
const LINE = anyClass("(?:\\S*[-_])?line codeline");
const ROW = anyClass("(?:d-)?(?:inline-)?(?:flex|grid) tags badges chips pills tabs");
const APART = anyClass(`
  (?:\\S*[-_])?(?:badge|chip|pill|tag|label|btn|button|tab)(?:[-_]\\S*)? (?:d-)?block [mp][lrsex]-[1-9]\\S*
  \\S*footnote\\S* \\S*noteref fnref`);
/** A block stands apart in any case, so most of its many class lists need no closer look. */
const MATTERS_ON_BLOCK = /line|gutter|ln|flex|grid|material|tags|tabs|badges|chips|pills/;
const MAX_CACHED_CLASSES = 5000;
const MAX_CLASS_LENGTH = 500;

// A site uses the same few class lists on all its pages.
const displays = new Map<string, Display>();

function displayOfClass(classes: string): Display {
  if (ICON.test(classes)) return "hidden";
  if (FOR_SCREEN_READERS.test(classes)) return "for-screen-readers";
  if (LINE_NUMBER.test(classes)) return "line-number";
  if (LINE.test(classes)) return "line";
  if (ROW.test(classes)) return "row";
  // Highlighters call the tags of HTML "tag" too.
  return APART.test(classes) && !/token|hljs/.test(classes) ? "apart" : "inline";
}

/** `followsMath` says that MathML has just ended. A formula is often drawn a second time, beside its MathML. */
export function displayOf(tag: string, isBlock: boolean, attributes: Attributes, followsMath: boolean): Display {
  const { class: classes, role, other } = attributes;
  const isDrawing = followsMath || tag === "svg" || tag === "nobr" || tag === "mjx-math" || classes === "mjx-math";
  if (isDrawing && other["aria-hidden"] === "true") return "hidden";
  if (
    classes !== undefined &&
    classes.length < MAX_CLASS_LENGTH &&
    (isBlock ? MATTERS_ON_BLOCK.test(classes) : classes.length > 2 || classes === "ln")
  ) {
    let display = displays.get(classes);
    if (display === undefined) {
      if (displays.size === MAX_CACHED_CLASSES) displays.clear();
      display = displayOfClass(classes);
      // Copied, as a slice would keep its whole page in memory.
      displays.set(structuredClone(classes), display);
    }
    if (display !== "inline") return display;
  }
  if (role !== undefined && /^(?:tab|button|option|listitem|menuitem|doc-noteref)$/.test(role)) return "apart";
  if (other === NO_ATTRIBUTES.other) return "inline";
  const { style } = other;
  if (style !== undefined) {
    if (/user-select:\s*none/.test(style)) return "line-number";
    if (/display:\s*(?:inline-)?(?:flex|grid)/.test(style)) return "row";
    if (/display:\s*(?:block|table|list-item)/.test(style)) return "line";
    if (/(?:margin|padding)-(?:left|right):\s*[0.]*[1-9]/.test(style)) return "apart";
  }
  if (tag === "a" && other["data-nosnippet"] !== undefined) return "line-number";
  if (tag === "tspan" && (other.x ?? other.dy) !== undefined) return "apart";
  return other.slot === undefined ? "inline" : "apart";
}
