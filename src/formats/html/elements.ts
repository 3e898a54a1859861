// What the HTML standard, and a reader, make of each kind of element.

/** It has no content and no end tag. */
export const VOID = 1;
/** Its content is text up to its end tag. */
export const RAW_TEXT = 2;
/** As `RAW_TEXT`, with character references. */
export const ESCAPABLE_TEXT = 4;
/** It holds SVG or MathML, where a tag may close itself. */
export const FOREIGN = 8;
/** Inside a foreign element, it holds HTML again. */
export const HOLDS_HTML = 16;
export const BLOCK = 32;
/** No reader reads its text as part of the page. */
export const MUTE = 64;
/** It stands apart from the words around it. */
export const SPACED = 128;
/** It may say something of the page as a whole. */
export const DESCRIBES = 256;
/** Its start tag may be a link. */
export const LINKS = 512;

const words = (list: string): string[] => list.split(/\s+/);

const TRAITS: [trait: number, names: string[]][] = [
  [VOID, words("area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr")],
  [RAW_TEXT, words("iframe noembed noframes plaintext script style xmp")],
  [ESCAPABLE_TEXT, words("textarea title")],
  [FOREIGN, words("math svg")],
  [HOLDS_HTML, words("annotation-xml desc foreignobject mi mn mo ms mtext title")],
  [
    BLOCK,
    words(`address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption
      figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav noframes noscript ol p pre search
      section summary table tbody td tfoot th thead tr ul xmp`),
  ],
  [
    MUTE,
    words(
      "annotation audio canvas datalist iframe noembed rp rt script select style svg template textarea title video",
    ),
  ],
  [SPACED, words("br button img input label option")],
  [DESCRIBES, words("base body html input link meta script time title")],
  [LINKS, words("a area frame iframe")],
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
  [words("rp rt"), words("rp rt")],
  [words("td th tr"), words("td th")],
  [["tr"], ["tr"]],
  [words("tbody tfoot"), words("tbody thead")],
  [["body"], ["head"]],
  [words("option optgroup"), ["option"]],
  [["optgroup"], ["optgroup"]],
  [words(`output ${CONTROLS}`), words(`option optgroup ${CONTROLS}`)],
];

export interface Element {
  /** In lower case. */
  name: string;
  traits: number;
  /** From 1 to 6 for a heading, else 0. */
  level: number;
  /** Its start tag ends an open element if these bits meet that one's `endedBy`. */
  ends: number;
  endedBy: number;
}

/** V8 keeps one copy of each property's name, and compares such strings by their addresses alone. */
export function interned(name: string): string {
  return Object.keys({ [name]: true })[0];
}

export function elementNamed(spelling: string): Element {
  const name = interned(spelling.toLowerCase());
  const level = /^h[1-6]$/.test(name) ? Number(name[1]) : 0;
  // A custom element is more often a box than a word.
  const element = { name, traits: name.includes("-") ? BLOCK : 0, level, ends: 0, endedBy: 0 };
  for (const [trait, names] of TRAITS) if (names.includes(name)) element.traits |= trait;
  for (const [rule, [starts, ended]] of IMPLIED_ENDS.entries()) {
    if (starts.includes(name)) element.ends |= 1 << rule;
    if (ended.includes(name)) element.endedBy |= 1 << rule;
  }
  return element;
}
