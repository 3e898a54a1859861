/**
 * A document's outline says what stands at which position, so that a rerank can judge a match in a heading, and a
 * snippet can find its text, without reading the document.
 *
 *     record    sketch   payload length, payload   labels length, label*   checkpoint*
 *     label     gap in position * 8 + kind, length * 16 + gap in block up to 7, plus 8 if it is a name
 *               (the rest of that gap, from 7 on)   (the name's hash)
 *     checkpoint   gap in position, gap in block, offset in the block's text
 */
export const KIND_BITS = 3;
export const LENGTH_SHIFT = 4;
export const IS_NAME = 8;
export const LONG_GAP = 7;
/** A name's hash is from 1 up to this. */
export const NAME_HASHES = 127;

/** A sketch has four bits for each bin: 0 if it is empty, and else from 1 up to `SKETCH_VALUES`. */
export const SKETCH_BINS = 64;
export const SKETCH_VALUES = 15;
export const SKETCH_BYTES = SKETCH_BINS / 2;

/** Kinds of label: runs of words that name what a document, or a part of it, is about. */
export const TITLE_LABEL = 0;
export const HEADING_LABEL = 1;
/** A term that the text goes on to define. */
export const DEFINITION_LABEL = 2;
/** The id by which others link to a heading or definition. It is not shown, but often gives the full name. */
export const ID_LABEL = 3;
/** A weaker definition, such as the first cell of a table's row. */
export const LEAD_LABEL = 4;
/** The last segment of the document's URL. */
export const NAME_LABEL = 5;
export const LABEL_KINDS = 6;
