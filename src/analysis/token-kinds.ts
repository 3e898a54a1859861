// The kinds of token, as the kernels number them. tokenize.ts describes them.
export const WORD = 0;
export const PART = 1;
export const NAME = 2;
export const COMPOUND = 3;
export const CHARACTER = 4;
export const PAIR = 5;
export const OPERATOR = 6;
export const INFIX = 7;
export const SIGNED = 8;

/** Longer words are indexed by their start, and longer names and compounds by their words alone. */
export const MAX_TOKEN_LENGTH = 80;
