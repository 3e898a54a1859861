/**
 * A dictionary has one row for a word and for the stems that are spelt like it, as most words are their own stems.
 *
 *     value      document frequency * 8 + flags    (length of the stems, stem*)    postings
 *     stem       count of forms * 2, plus 1 if a language follows    (language)    form*
 *                document frequency * 2, plus 1 if inline    (length of the postings, if inline)    postings
 *     postings   the bytes themselves, if inline
 *                or else their blob and offset, and those of any positions that lie apart
 *
 * A frequency of 0 has no postings: the key is no word, or the stem has the very postings of its one form.
 */
export const FREQUENCY_SHIFT = 3;
export const IS_INLINE = 4;
export const HAS_STEMS = 2;
/** The word is its own English stem, and the only form of it. That stem is not listed. */
export const IS_OWN_STEM = 1;

/** The language of a stem that names none. */
export const USUAL_LANGUAGE = "en";

/** The least key that is a word, which is a folded token. */
export const FIRST_WORD = "!";
