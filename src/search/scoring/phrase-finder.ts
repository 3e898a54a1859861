/** Looks for a phrase in the document that all its words' cursors are on. */
export interface PhraseFinder {
  /** How often it occurs. Once it has found `least` occurrences, it may give up if it is sure not to find `needed`. */
  count(least: number, needed: number): number;
  /** The position at which the first occurrence ends, or `END`. */
  firstEnd(): number;
}
