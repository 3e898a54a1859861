import fc from "fast-check";
import { expect, test } from "vitest";
import { IntTripleCounter } from "./triple-counts.ts";

test("it counts as a map does, as the table grows", () => {
  const triple = fc.tuple(fc.nat(12), fc.nat(12), fc.constantFrom(0, 1, 2, 3, 4, 5, 2 ** 31 - 1));
  fc.assert(
    fc.property(fc.array(triple, { maxLength: 2000, size: "max" }), (triples) => {
      const counts = new IntTripleCounter();
      const expected = new Map();
      for (const one of triples) {
        counts.add(...one);
        expected.set(`${one}`, (expected.get(`${one}`) ?? 0) + 1);
      }
      expect(triples.map((one) => counts.get(...one))).toEqual(triples.map((one) => expected.get(`${one}`)));
      expect([...counts.counts.view()]).toEqual([...expected.values()]);
      expect(counts.get(13, 0, 0)).toBe(0);
    }),
    { numRuns: 15 },
  );
});
