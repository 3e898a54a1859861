// The Unicode properties that kernels ask about, as bits.
export const KNOWN = 1;
/** As `\s` in a regular expression. */
export const WHITE_SPACE = 1 << 1;
export const CONTROL = 1 << 2;
export const ALPHABETIC = 1 << 3;
export const NUMERIC = 1 << 4;
export const COMBINING = 1 << 5;
/** Brackets and quotation marks. */
export const OPENING = 1 << 6;
export const CLOSING = 1 << 7;
export const CONNECTING = 1 << 8;
/** The higher bits are the character's lower-case form, if it is one UTF-16 unit. */
export const LOWER_CASE_SHIFT = 16;
