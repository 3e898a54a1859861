// The numbers that the HTML kernel and its host share.

// The traits of an element.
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
export const SETS_MODE = 2048;
export const SHAPES_TEXT = SEPARATES_WORDS | SEPARATES_CHILDREN | SETS_MODE;
/** Running text is made of it. */
export const HOLDS_TEXT = 4096;
/** Its id may name its role in the page. */
export const IS_CONTAINER = 8192;
/** The higher bits are its level, if it is a heading. */
export const HEADING_LEVEL_SHIFT = 16;

// How a browser shows an element.
export const INLINE = 0;
export const UNSEEN = 1;
export const FOR_SCREEN_READERS = 2;
/** It holds the numbers beside code. */
export const LINE_NUMBER = 3;
/** It has a line to itself. */
export const LINE = 4;
/** It has space around it. */
export const APART = 5;
/** It has space between its children. */
export const ROW = 6;

// What a class or an id hints at, as bits.
export const BOILERPLATE_HINT = 1;
export const ASIDE_HINT = 2;
export const MENU_HINT = 4;
export const HEADER_HINT = 8;
export const EXTRA_HINT = 16;
export const FURNITURE_HINT = 32;

// What the owner's selectors say of an element, as bits.
export const MARKED_CONTENT = 1;
export const MARKED_IGNORED = 2;

/** The control characters around raised text, as in formats/superscripts.ts. */
export const SUPERSCRIPT_START = 0x0e;
export const SUPERSCRIPT_END = 0x0f;

/** An unmatched end tag costs time in proportion to the depth. Real pages with unclosed tags reach hundreds. */
export const MAX_HTML_DEPTH = 5000;
export const MAX_IMAGE_TEXT_LENGTH = 300;
/** How much of the text on each side of an image describes it. */
export const NEARBY_LENGTH = 120;
