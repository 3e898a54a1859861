// What the impacts kernel and its host agree on.

/** Documents are taken in runs of so many. Every eighth one of a run is in the same group. */
export const IMPACT_RUN = 256;
export const RUN_GROUPS = 8;
/** An int16 for each group. */
export const RUN_MAXIMA_BYTES = 2 * RUN_GROUPS;
export const MAX_SUMMED_WORDS = 16;
