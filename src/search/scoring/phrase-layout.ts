// One word of a phrase, as kernels/search/phrase.ts is handed it: int32 fields at these byte offsets, and then its positions.
import { BLOCK_SIZE } from "../../index/postings/format.ts";

/** The address of the next word to look at, or 0. */
export const NEXT_WORD = 0;
/** Its place in the phrase. */
export const PLACE = 4;
/** Which of its block's postings is of the document in hand. */
export const POSTING = 8;
/** The address of its segment's extents, a length code for each document. */
export const EXTENTS = 12;
/** The kernel's own fields, which start as zeros. */
export const PROGRESS = 16;
/** Its block, decoded. */
export const POSTINGS = 48;
export const POSITIONS = POSTINGS + 3 * 4 * BLOCK_SIZE;
