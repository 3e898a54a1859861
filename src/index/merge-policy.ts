interface SegmentSize {
  bytes: number;
  docCount: number;
  deletedCount: number;
}

/** A merge is built in memory, so this bounds what it needs. */
const MAX_MERGED_BYTES = 96 * 2 ** 20;
const MAX_INPUTS = 32;
const MAX_DELETED_SHARE = 0.25;
/** Segments smaller than this cost so little to merge that they all count as one size. */
const SMALL_BYTES = 64 * 2 ** 10;

/**
 * The segments to merge next, or none. It takes at least `minInputs` of the smallest, of which the largest is not much
 * more than the rest together. So sizes grow geometrically, and a document is rewritten a logarithmic number of times.
 */
export function pickMerge<T extends SegmentSize>(segments: readonly T[], minInputs: number): T[] {
  const liveBytes = ({ bytes, docCount, deletedCount }: T): number => bytes * (1 - deletedCount / docCount);
  const bySize = segments.toSorted((a, b) => liveBytes(a) - liveBytes(b));
  const ratio = 4 / minInputs;
  let count = 0;
  let total = 0;
  for (const [i, segment] of bySize.slice(0, MAX_INPUTS).entries()) {
    const bytes = liveBytes(segment);
    if (total + bytes > MAX_MERGED_BYTES) break;
    if (i + 1 >= minInputs && bytes <= Math.max(total * ratio, SMALL_BYTES)) count = i + 1;
    total += bytes;
  }
  if (count > 0) return bySize.slice(0, count);
  return bySize.filter(({ docCount, deletedCount }) => deletedCount > docCount * MAX_DELETED_SHARE).slice(0, 1);
}
