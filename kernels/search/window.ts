// The kernel that scores a window of documents. src/search/scoring/score-window.ts drives it.
export { deriveColumns, greatestPrior, openSegment } from "./columns";
export { addFound, scoreFound } from "./found";
export {
  add,
  CANDIDATES,
  collect,
  countMatches,
  drop,
  HIT_DOCS,
  HIT_SCORES,
  openWindow,
  sift,
  sortCandidates,
} from "./slots";
export { markDocs, openTerm } from "./term";
export { findCompetitive, findInCandidates, measureWord } from "./word";

/** The host has the memory from here on. */
export const FREE = __heap_base;
