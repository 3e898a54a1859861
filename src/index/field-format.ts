// The fields of a document, which the kernels share.
export const BODY = 0;
export const TITLE = 1;
export const HEADING = 2;
export const DEFINITION = 3;
export const URL_FIELD = 4;
export const FIELD_COUNT = 5;

/**
 * A posting holds a term's count in all fields together, and its "marks": four bits of count for each field but the
 * body. What exceeds a mark counts as body. The fields' bits alternate, so that small counts make a small number.
 */
export const FULL_MARK = 0x1111;
