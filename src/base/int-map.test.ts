import fc from "fast-check";
import { expect, test } from "vitest";
import { IntMap } from "./int-map.ts";

test("it holds what a Map does, as the table grows", () => {
  const pair = fc.tuple(fc.oneof(fc.integer({ min: -20, max: 20 }), fc.integer()), fc.integer().filter(Boolean));
  fc.assert(
    fc.property(fc.array(pair, { maxLength: 500, size: "max" }), fc.integer(), (pairs, other) => {
      const [map, expected] = [new IntMap(), new Map(pairs)];
      for (const [key, value] of pairs) map.set(key, value);
      const keys = [other, ...expected.keys()];
      expect(keys.map((key) => map.get(key))).toEqual(keys.map((key) => expected.get(key) ?? 0));
      expect(map.size).toBe(expected.size);
    }),
  );
});
