import fc from "fast-check";
import { expect, test } from "vitest";
import { matchesPieces } from "./wildcard.ts";

const text = (maxLength) => fc.string({ unit: fc.constantFrom("a", "b"), maxLength });

test("pieces match exactly where the regular expression does", () => {
  fc.assert(
    fc.property(
      text(10),
      fc.array(text(3), { minLength: 1, maxLength: 4 }),
      fc.boolean(),
      (subject, pieces, anchored) => {
        expect(matchesPieces(subject, pieces, anchored)).toBe(
          new RegExp(`^${pieces.join(".*")}${anchored ? "$" : ""}`).test(subject),
        );
      },
    ),
    { numRuns: 2000 },
  );
});
