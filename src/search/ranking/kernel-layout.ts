// The buffers that the rerank's kernel and its host share.

// A page's positions are runs of int32, one for each form of each word that it has: a head, and then the positions.
export const RUN_WORD = 0;
/** Whether the form is the word as it was typed. */
export const RUN_IS_EXACT = 1;
export const RUN_LENGTH = 2;
export const RUN_HEAD = 3;

// What the kernel finds in a page is a list of float64.
export const PROXIMITY = 0;
export const VERBATIM = 1;
export const IS_WHOLE_TITLE = 2;
export const SECTION_COUNT = 3;

/** The best sections, and those that a hit may show beside it. */
export const SECTIONS = 4;
export const SECTIONS_KEPT = 4;
export const SECTION_SCORE = 0;
export const SECTION_BLOCK = 1;
export const SECTION_HAS_WORDS = 2;
export const SECTION_IS_NAMED = 3;
export const SECTION_START = 4;
export const SECTION_END = 5;
export const SECTION_FIELDS = 6;

/** The best label of each kind. There is room for eight kinds. */
export const LABELS = SECTIONS + SECTIONS_KEPT * SECTION_FIELDS;
export const LABEL_FIT = 0;
export const LABEL_SHARE = 1;
export const LABEL_BLOCK = 2;
export const LABEL_FIELDS = 3;
export const RESULT_FIELDS = LABELS + 8 * LABEL_FIELDS;
