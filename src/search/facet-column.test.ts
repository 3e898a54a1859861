import fc from "fast-check";
import { expect, test } from "vitest";
import { addTo } from "../base/collections.ts";
import { DocSet } from "../index/doc-set.ts";
import { FacetColumn } from "./facet-column.ts";

const VALUES = [[], ["a"], ["b"], ["a", "c"]];

test("a column counts what a walk over the matches does", () => {
  const runs = fc.array(fc.tuple(fc.nat(VALUES.length - 1), fc.integer({ min: 1, max: 100 })), { minLength: 1 });
  fc.assert(
    fc.property(runs, fc.infiniteStream(fc.boolean()), (given, isMatch) => {
      const ordinals = Int32Array.from(given.flatMap(([ordinal, length]) => new Array(length).fill(ordinal)));
      const docs = new DocSet(ordinals.length);
      const [expected, counts] = [new Map(), new Map()];
      for (const [doc, ordinal] of ordinals.entries()) {
        if (!isMatch.next().value) continue;
        docs.add(doc);
        for (const value of VALUES[ordinal]) addTo(expected, value);
      }
      FacetColumn.of(ordinals, VALUES).count(docs, counts);
      expect(counts).toEqual(expected);
    }),
  );
});
