import fc from "fast-check";
import { expect, test } from "vitest";
import { SubstringCache } from "./substring-cache.ts";

test("equal ranges give one value, made once, as the table grows", () => {
  const range = fc.tuple(fc.nat(200), fc.nat(20));
  const text = fc.string({ unit: fc.constantFrom("a", "b", "é", "\ud83d"), minLength: 220, maxLength: 220 });
  fc.assert(
    fc.property(text, fc.array(range, { maxLength: 600, size: "max" }), (all, ranges) => {
      const made = [];
      const map = new SubstringCache((key) => made.push(key) - 1);
      const keys = ranges.map(([start, length]) => all.slice(start, start + length));
      expect(ranges.map(([start, length]) => made[map.get(all, start, start + length)])).toEqual(keys);
      expect(made).toEqual([...new Set(keys)]);
    }),
    { numRuns: 30 },
  );
});
