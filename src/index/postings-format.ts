/**
 * One term's postings:
 *
 *     skip entry*    one for each block, if there is more than one block
 *     block*         packed (gap to the document before, less 1)   packed (count, less 1)
 *                    how many postings have marks   (index in the block, marks)*
 *
 *     skip entry     last document, offset of the block, offset of its positions: three uint32
 *                    (greatest count, code of the least length per occurrence) for each field: two bytes
 *
 * A skip entry holds no score, so its bound is safe whatever the weights and average lengths are at query time.
 * Positions lie in a span of their own: for each posting, `count` varint gaps.
 */
import { FIELD_COUNT } from "./fields.ts";

export const BLOCK_SIZE = 128;

export const SKIP_BLOCK_OFFSET = 4;
export const SKIP_POSITIONS_OFFSET = 8;
export const SKIP_IMPACTS = 12;
export const SKIP_BYTES = SKIP_IMPACTS + 2 * FIELD_COUNT;

/** In a skip entry, stands for this count or any greater. */
export const UNBOUNDED_COUNT = 255;

/** The document of a cursor that has run out. It is above every real one, and still a small integer to V8. */
export const END = 0x3fffffff;
