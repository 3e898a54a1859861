import fc from "fast-check";
import { expect, test } from "vitest";
import { sortedOrder } from "./string-sort.ts";

test("it orders strings as the built-in sort does", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", "\0", "é", "\ud83d", "\uffff"), maxLength: 6 });
  fc.assert(
    fc.property(fc.array(text, { maxLength: 300, size: "max" }), (strings) => {
      expect(Array.from(sortedOrder(strings), (i) => strings[i])).toEqual(strings.toSorted());
    }),
  );
});
