/**
 * One term's postings:
 *
 *     skip entry*    one for each block, if there is more than one block
 *     block*         packed (gap to the document before, less 1)   packed (count, less 1)   packed (marks)
 *
 *     skip entry     last document, offset of the block, offset of its positions: three uint32
 *                    the greatest weighted frequency in the block: float32
 *
 * That bound is for the weighting in the segment's header. A search scales it to its own, so it is safe across segments.
 * The positions of a single block follow it. Those of several lie in a span of their own, and each block's start a byte.
 */
export const BLOCK_SIZE = 128;
export const SKIP_BLOCK_OFFSET = 4;
export const SKIP_POSITIONS_OFFSET = 8;
export const SKIP_BOUND = 12;
export const SKIP_BYTES = 16;

/** The document of a cursor that has run out. It is above every real one, and still a small integer to V8. */
export const END = 0x3fffffff;
