// Guesses how a browser shows an element, from its class and inline style. Style sheets are not read.
import { APART, FOR_SCREEN_READERS, INLINE, LINE, LINE_NUMBER, ROW, UNSEEN } from "./constants.ts";

/** Matches a class list that has one of these names. */
const anyClass = (list: string): RegExp => new RegExp(`(?:^|\\s)(?:${list.trim().split(/\s+/).join("|")})(?!\\S)`, "i");

/** Icon fonts draw a word such as `search` as a picture. */
const ICON_CLASS = anyClass("material-(?:icons|symbols)\\S* google-symbols");
const FOR_SCREEN_READERS_CLASS = /\b(?:sr-only|visually-?hidden|screen-reader-text)/;
const LINE_NUMBER_CLASS = anyClass(`
  lnt? (?:\\S*[-_])?line[-_]?(?:nos?|nums?|numbers?|nodiv) (?:\\S*-)?gutter hljs-ln-n(?:umbers)? blob-num`);
const LINE_CLASS = anyClass("(?:\\S*[-_])?line codeline");
const ROW_CLASS = anyClass("(?:d-)?(?:inline-)?(?:flex|grid) tags badges chips pills tabs");
const APART_CLASS = anyClass(`
  (?:\\S*[-_])?(?:badge|chip|pill|tag|label|btn|button|tab)(?:[-_]\\S*)? (?:d-)?block [mp][lrsex]-[1-9]\\S*
  \\S*footnote\\S* \\S*noteref fnref`);
/** A block stands apart in any case, so most of its many class lists need no closer look. */
const MATTERS_ON_BLOCK = /line|gutter|ln|flex|grid|material|tags|tabs|badges|chips|pills/;
const MAX_CLASS_LENGTH = 500;

export function displayOfClass(classes: string): number {
  if (classes.length >= MAX_CLASS_LENGTH) return INLINE;
  if (ICON_CLASS.test(classes)) return UNSEEN;
  if (FOR_SCREEN_READERS_CLASS.test(classes)) return FOR_SCREEN_READERS;
  if (LINE_NUMBER_CLASS.test(classes)) return LINE_NUMBER;
  if (LINE_CLASS.test(classes)) return LINE;
  if (ROW_CLASS.test(classes)) return ROW;
  // Highlighters call the tags of HTML "tag" too.
  return APART_CLASS.test(classes) && !/token|hljs/.test(classes) ? APART : INLINE;
}

export function displayOfBlockClass(classes: string): number {
  return MATTERS_ON_BLOCK.test(classes) ? displayOfClass(classes) : INLINE;
}

export function displayOfRole(role: string): number {
  return /^(?:tab|button|option|listitem|menuitem|doc-noteref)$/.test(role) ? APART : INLINE;
}

export function displayOfStyle(style: string): number {
  if (/user-select:\s*none/.test(style)) return LINE_NUMBER;
  if (/display:\s*(?:inline-)?(?:flex|grid)/.test(style)) return ROW;
  if (/display:\s*(?:block|table|list-item)/.test(style)) return LINE;
  return /(?:margin|padding)-(?:left|right):\s*[0.]*[1-9]/.test(style) ? APART : INLINE;
}
