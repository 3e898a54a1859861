import { expect, test } from "vitest";
import { pickMerge } from "./merge-policy.ts";

const segment = (bytes, deletedCount = 0) => ({ bytes, docCount: 100, deletedCount });

test("segments stay few, and each byte is rewritten only a few times", () => {
  let segments = [];
  let rewritten = 0;
  let most = 0;
  for (let flush = 0; flush < 500; flush++) {
    segments.push(segment(100_000));
    for (let inputs = pickMerge(segments, 8); inputs.length > 0; inputs = pickMerge(segments, 8)) {
      const bytes = inputs.reduce((sum, input) => sum + input.bytes, 0);
      segments = [...segments.filter((other) => !inputs.includes(other)), segment(bytes)];
      rewritten += bytes;
    }
    most = Math.max(most, segments.length);
  }
  expect(most).toBeLessThanOrEqual(16);
  expect(rewritten / (500 * 100_000)).toBeLessThan(10);
});

test("a small change does not rewrite a large segment, and many deletions do", () => {
  expect(pickMerge([segment(50e6), segment(1e5)], 2)).toEqual([]);
  expect(pickMerge([segment(50e6, 40), segment(1e5)], 2)).toEqual([segment(50e6, 40)]);
});
