import { codeKernel } from "#kernels";
import { codeSize, quantise } from "./format.ts";

const QUERY_LIMIT = 7;
const PLANE_COUNT = 4;

const MEMORY = new Uint8Array(codeKernel.memory.buffer);
const PLANES = MEMORY.subarray(codeKernel.PLANES.value);
const CODES = MEMORY.subarray(codeKernel.CODES.value, codeKernel.CODES.value + codeKernel.CODES_BYTES.value);
const SCORES = new Int32Array(codeKernel.memory.buffer, codeKernel.SCORES.value);

/** The codes of a page's chunks, in the order of their ordinals. */
export interface PageCodes {
  id: number;
  codes: Uint8Array;
}

/** The chunks whose codes are most like the query, in the order of `pages`. */
export function bestByCode(
  pages: readonly PageCodes[],
  query: Float32Array,
  depthFor: (chunkCount: number) => number,
): [page: number, ordinal: number][] {
  const size = codeSize(query.length);
  const scores = scoresOf(pages, query);
  let { least, ties } = cutOff(scores, depthFor(scores.length), QUERY_LIMIT * query.length);
  const best: [number, number][] = [];
  for (let i = 0, page = -1, start = 0, end = 0; i < scores.length; i++) {
    if (scores[i] < least || (scores[i] === least && ties-- <= 0)) continue;
    while (i >= end) {
      start = end;
      end += pages[++page].codes.length / size;
    }
    best.push([pages[page].id, i - start]);
  }
  return best;
}

function scoresOf(pages: readonly PageCodes[], query: Float32Array): Int32Array {
  const size = codeSize(query.length);
  PLANES.fill(0, 0, PLANE_COUNT * size);
  for (const [i, value] of quantise(query, QUERY_LIMIT).entries()) {
    for (let plane = 0; plane < PLANE_COUNT; plane++)
      PLANES[8 * (PLANE_COUNT * (i >> 6) + plane) + ((i & 63) >> 3)] |= ((value >> plane) & 1) << (i & 7);
  }
  const scores = new Int32Array(pages.reduce((sum, { codes }) => sum + codes.length, 0) / size);
  const room = CODES.length - (CODES.length % size);
  let [filled, scored] = [0, 0];
  const flush = (): void => {
    codeKernel.scoreCodes(filled / size, size);
    scores.set(SCORES.subarray(0, filled / size), scored);
    scored += filled / size;
    filled = 0;
  };
  for (const { codes } of pages) {
    for (let at = 0; at < codes.length; at += room) {
      const piece = codes.length <= room ? codes : codes.subarray(at, at + room);
      if (filled + piece.length > room) flush();
      CODES.set(piece, filled);
      filled += piece.length;
    }
  }
  flush();
  return scores;
}

/** The least score among the best `depth`, and how many of those have it. No score is further than `bound` from 0. */
function cutOff(scores: Int32Array, depth: number, bound: number): { least: number; ties: number } {
  const counts = new Int32Array(2 * bound + 1);
  for (let i = 0; i < scores.length; i++) counts[scores[i] + bound]++;
  let [least, ties] = [bound, depth];
  for (; least > -bound && counts[least + bound] < ties; least--) ties -= counts[least + bound];
  return { least, ties };
}
