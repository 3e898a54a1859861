import { textKernel } from "./kernel.ts";

/** For each of the first `limit` words that contain no digit, a hash of the three words that end with it. */
export function shinglesOf(text: string, limit: number): Int32Array {
  return textKernel.run(({ newBlocks, wordHashesOf, shinglesOf: shingle, spanOf }) => {
    const words = wordHashesOf(textKernel.putText(text), newBlocks(), limit);
    return textKernel.intsIn(spanOf(shingle(words))).slice();
  });
}
