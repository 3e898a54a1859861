// How each element is parsed, and how its text is extracted.
import {
  BLOCK,
  ESCAPABLE_TEXT,
  FOREIGN,
  HAS_LINK,
  HAS_METADATA,
  HEADING_LEVEL_SHIFT,
  HIDDEN,
  HOLDS_TEXT,
  INTEGRATION_POINT,
  IS_CONTAINER,
  RAW_TEXT,
  SEPARATES_CHILDREN,
  SEPARATES_WORDS,
  SETS_MODE,
  VOID,
} from "./constants.ts";

const words = (list: string): string[] => list.split(/\s+/);

const TRAITS: [trait: number, names: string[]][] = [
  [VOID, words("area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr")],
  [RAW_TEXT, words("iframe noembed plaintext script style xmp")],
  [ESCAPABLE_TEXT, words("textarea title")],
  [FOREIGN, words("math svg")],
  [INTEGRATION_POINT, words("annotation-xml desc foreignobject mi mn mo ms mtext title")],
  [
    BLOCK,
    words(`address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption
      figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav noframes noscript ol p pre search
      section summary table tbody td tfoot th thead tr ul xmp`),
  ],
  [
    HIDDEN,
    words(`annotation annotation-xml audio canvas datalist defs desc iframe mat-icon md-icon metadata mphantom noembed
      rp rt script style symbol template textarea title video`),
  ],
  [SEPARATES_WORDS, words("br button foreignobject img input label mspace mtd mtext option slot text")],
  [SEPARATES_CHILDREN, words("mfrac mroot munderover")],
  [SETS_MODE, words("code select sup")],
  [HAS_METADATA, words("base body html input link meta script time title")],
  [HAS_LINK, words("a area embed frame iframe object")],
  [
    HOLDS_TEXT,
    words("blockquote dd details dl dt figure h1 h2 h3 h4 h5 h6 li ol p pre summary table tbody td th thead tr ul"),
  ],
  [IS_CONTAINER, words("div footer form header ol section table td ul")],
];

const HEADINGS = "h1 h2 h3 h4 h5 h6";
const CONTROLS = "button datalist input select textarea";

/** Start tags, and the open elements whose end tags they imply. */
const IMPLIED_ENDS: [starts: string[], ended: string[]][] = [
  [
    words(`address article aside blockquote details div dl fieldset figcaption figure footer form header hr main nav ol p
      pre section table ul ${HEADINGS}`),
    ["p"],
  ],
  [words(HEADINGS), words(HEADINGS)],
  [["a"], ["a"]],
  [["li"], ["li"]],
  [words("dd dt"), words("dd dt")],
  [words("rb rp rt"), words("rb rp rt")],
  [words("td th tr"), words("td th")],
  [["tr"], ["tr"]],
  [words("tbody tfoot"), words("tbody thead")],
  [["body"], ["head"]],
  [words("option optgroup"), ["option"]],
  [["optgroup"], ["optgroup"]],
  [words(`output ${CONTROLS}`), words(`option optgroup ${CONTROLS}`)],
];

export function traitsOf(tagName: string): number {
  const name = tagName.toLowerCase();
  const level = /^h[1-6]$/.test(name) ? Number(name[1]) : 0;
  // Custom elements are more often block-level than inline, except for icons and the parts of a formula.
  const custom = !name.includes("-")
    ? 0
    : /^(?:mjx|annotation)-|-icon$/.test(name)
      ? IS_CONTAINER
      : IS_CONTAINER | BLOCK;
  const own = TRAITS.reduce((all, [trait, names]) => (names.includes(name) ? all | trait : all), 0);
  return own | custom | (level << HEADING_LEVEL_SHIFT);
}

/** A bit for each rule that the start tag sets off, and 16 bits higher one for each rule that closes the element. */
export function impliedEndsOf(tagName: string): number {
  const name = tagName.toLowerCase();
  return IMPLIED_ENDS.reduce(
    (all, [starts, ended], rule) =>
      all | ((Number(starts.includes(name)) | (Number(ended.includes(name)) << 16)) << rule),
    0,
  );
}
