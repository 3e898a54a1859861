// How each element is parsed, and how its text is extracted.

/** Has no content and no end tag. */
export const VOID = 1;
/** Contains only text, up to its end tag. */
export const RAW_TEXT = 2;
/** As `RAW_TEXT`, with character references. */
export const ESCAPABLE_TEXT = 4;
/** Contains SVG or MathML, where tags may be self-closing. */
export const FOREIGN = 8;
/** Contains HTML although it is inside a foreign element. */
export const INTEGRATION_POINT = 16;
export const BLOCK = 32;
/** Its text is not part of the page's visible text. */
export const HIDDEN = 64;
/** Inline, but separates the words before and after it. */
export const SEPARATES_WORDS = 128;
/** May carry metadata about the page. */
export const HAS_METADATA = 256;
/** May link to another page. */
export const HAS_LINK = 512;
/** Inline, but separates the words of its children. */
export const SEPARATES_CHILDREN = 1024;
/** Changes how the text inside it is read. */
const SETS_MODE = 2048;
export const SHAPES_TEXT = SEPARATES_WORDS | SEPARATES_CHILDREN | SETS_MODE;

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

export interface ElementType {
  /** In lower case. */
  name: string;
  traits: number;
  /** From 1 to 6 for a heading, else 0. */
  level: number;
  /** Bit sets of rules in `IMPLIED_ENDS`. Element A's start tag closes an open B if `A.ends & B.endedBy`. */
  ends: number;
  endedBy: number;
}

/** V8 interns property names, and compares interned strings by address. */
export function interned(name: string): string {
  return Object.keys({ [name]: true })[0];
}

export function elementTypeOf(tagName: string): ElementType {
  const name = interned(tagName.toLowerCase());
  const level = /^h[1-6]$/.test(name) ? Number(name[1]) : 0;
  // Custom elements are more often block-level than inline, except for icons and the parts of a formula.
  const isBlock = name.includes("-") && !/^(?:mjx|annotation)-|-icon$/.test(name);
  const element = { name, traits: isBlock ? BLOCK : 0, level, ends: 0, endedBy: 0 };
  for (const [trait, names] of TRAITS) if (names.includes(name)) element.traits |= trait;
  for (const [rule, [starts, ended]] of IMPLIED_ENDS.entries()) {
    if (starts.includes(name)) element.ends |= 1 << rule;
    if (ended.includes(name)) element.endedBy |= 1 << rule;
  }
  return element;
}
