// The tokeniser's classes of character.
export const SEPARATOR = 1;
export const UNDERSCORE = 2;
/** An emoji, which is a word by itself. */
export const PICTURE = 3;
/** A letter of a script that is searched by substring, as it puts no spaces between its words. */
export const UNSPACED = 4;
/** Belongs to the character before it: an accent, a soft hyphen, a trailing Hangul jamo. */
export const MARK = 5;
export const DIGIT = 6;
export const UPPER = 7;
/** Lower case, or without case. */
export const LETTER = 8;

/** The characters of operators, and of what stands before an option or a command. */
export const SIGNS = "!#$%&*+-./:<=>?@[\\^{|~";
