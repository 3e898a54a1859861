// The innermost loops of a search, in AssemblyScript. The build compiles them to WebAssembly with SIMD.
export { DECODED, decodeBlock, ENCODED, ENCODED_BYTES } from "./blocks";
export {
  addFound,
  CANDIDATES,
  clear,
  DELETED,
  FOUND,
  findInAnchors,
  findInContent,
  forgetFound,
  isAnyFound,
  keepMatches,
  LENGTHS,
  openWindow,
  PRIORS,
  SCORES,
  sift,
  WINDOW_SIZE,
  WITH_ITEM,
  WORTH,
} from "./window";
