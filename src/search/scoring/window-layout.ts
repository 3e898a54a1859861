// What the window kernel and its host agree on.
import { BLOCK_SIZE } from "../../index/postings/format.ts";

export const MAX_WINDOW = 4096;
/** The greatest prior is noted for each run of 2 to this power documents. */
export const PRIOR_RUN_BITS = 7;

/** A term is the kernel's own fields, one decoded block, and its postings if they are many. These are byte offsets. */
export const TERM_DECODED = 64;
export const TERM_POSTINGS = TERM_DECODED + 3 * 4 * BLOCK_SIZE;
