import fc from "fast-check";
import { expect, test } from "vitest";
import { bestByCode } from "./code-scan.ts";
import { codeOfVector, codeSize, cosine, packVector, quantise, unpackVector } from "./format.ts";

const vectorOf = (length) =>
  fc
    .array(fc.integer({ min: -1000, max: 1000 }), { minLength: length, maxLength: length })
    .filter((values) => values.some(Boolean))
    .map((values) => Float32Array.from(values, (value) => value / Math.hypot(...values)));
const dimensions = fc.integer({ min: 1, max: 200 });

test("a packed vector keeps its direction", () => {
  fc.assert(
    fc.property(dimensions.chain(vectorOf), (vector) => {
      const values = unpackVector(packVector(vector), new Int8Array(vector.length));
      expect(values).toEqual(quantise(vector, 31));
      expect(cosine(vector, values)).toBeGreaterThan(0.97);
    }),
  );
});

test("a scan gives the codes that score best, with ties in their order", () => {
  const cases = dimensions.chain((length) =>
    fc.tuple(vectorOf(length), fc.array(fc.array(vectorOf(length), { maxLength: 5 })), fc.integer({ min: 1, max: 20 })),
  );
  fc.assert(
    fc.property(cases, ([query, pages, depth]) => {
      const codeOf = (vector) => codeOfVector(packVector(vector), new Float32Array(query.length));
      const scoreOf = (code) =>
        quantise(query, 7).reduce((sum, value, i) => sum + value * ((code[i >> 3] >> (i & 7)) & 1), 0);
      const all = pages.flatMap((vectors, id) =>
        vectors.map((vector, i) => ({ key: [id, i], score: scoreOf(codeOf(vector)) })),
      );
      const best = all.toSorted((a, b) => b.score - a.score).slice(0, depth);
      const coded = pages.map((vectors, id) => ({ id, codes: Buffer.concat(vectors.map(codeOf)) }));
      expect(bestByCode(coded, query, () => depth)).toEqual(
        all.filter((one) => best.includes(one)).map(({ key }) => key),
      );
    }),
    { numRuns: 50 },
  );
});

test("a page with more codes than the kernel holds is scanned whole", () => {
  const codes = new Uint8Array(10_000 * codeSize(64));
  codes[9_999 * codeSize(64)] = 1;
  const query = Float32Array.from({ length: 64 }, (_, i) => Number(i === 0));
  expect(bestByCode([{ id: 7, codes }], query, () => 1)).toEqual([[7, 9_999]]);
});
