// The bits of a stored block and of its summary, which the kernels share.

// A block's bits, from the lowest: kind (3), linked, which of three things follow, heading level (3), numbered,
// continued, list depth (the rest).
export const KIND_MASK = 7;
export const TEXT = 0;
export const HEADING = 1;
export const DEFINITION = 2;
export const LEAD = 3;
export const CODE = 4;
export const LINKED = 1 << 3;
export const HAS_ANCHOR = 1 << 4;
export const HAS_PAGE = 1 << 5;
export const HAS_CELL = 1 << 6;
export const LEVEL_SHIFT = 7;
export const LEVEL_MASK = 7;
export const NUMBERED = 1 << 10;
export const CONTINUED = 1 << 11;
export const DEPTH_SHIFT = 12;

export const MAX_HEADING_LEVEL = 6;
export const MAX_LIST_DEPTH = 15;

// A summary's bits, from the lowest: two flags, length (18), flow (12).
export const SUMMARY_LABEL = 1;
export const SUMMARY_LINKED = 2;
export const SUMMARY_LENGTH_SHIFT = 2;
export const MAX_SUMMARY_LENGTH = (1 << 18) - 1;
export const FLOW_SHIFT = 20;
export const MAX_FLOW = (1 << 12) - 1;
