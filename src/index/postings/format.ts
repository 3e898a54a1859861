/**
 * One term's postings take one of three forms, by how many they are:
 *
 *     a few        (gap * 4, plus 2 if a count follows, plus 1 if marks follow)  (count)  (marks)    for each
 *     one block    length    block
 *     more         skip entry*    block*
 *
 *     block        packed gaps   packed (count, less 1)   packed marks
 *     skip entry   last document, offset of the block's end, offset of its positions: three uint32
 *                  the greatest weighted frequency in the block: float32
 *
 * A gap is how many documents lie between this one and the one before. A skip entry's bound is for the weighting in
 * the segment's header. A search scales it to its own, so it is safe across segments. The positions of up to one block
 * follow it. Those of several lie in a span of their own, and each block's start a byte.
 */
export const FEW_POSTINGS = 6;
export const HAS_COUNT = 2;
export const HAS_MARKS = 1;
export const GAP_SHIFT = 2;

export const BLOCK_SIZE = 128;
export const SKIP_LAST_DOC = 0;
export const SKIP_BLOCK_END = 4;
export const SKIP_POSITIONS_OFFSET = 8;
export const SKIP_BOUND = 12;
export const SKIP_BYTES = 16;

// kernels/index/pack.ts describes a packed run.
/** A value and the part of a byte before it must fit 32 bits. */
export const MAX_WIDTH = 24;
export const WIDTH_BITS = 5;
export const MANY_EXCEPTIONS = 7;

/** The document of a cursor that has run out. It is above every real one, and still a small integer to V8. */
export const END = 0x3fffffff;
