import fc from "fast-check";
import { expect, test } from "vitest";
import { contentOf, openSegment } from "../../../test/support/segments.ts";
import { editDistance } from "../../base/edit-distance.ts";

const word = fc.string({ unit: fc.constantFrom(..."abcdя"), minLength: 1, maxLength: 7 });

test("the near words are those that a scan of the dictionary finds", () => {
  const words = fc.sample(word, { numRuns: 3000, seed: 1 });
  const { dictionary } = openSegment(
    contentOf([{ key: "a", blocks: [{ kind: "text", text: words.join(" ") }] }]),
  ).content;
  const all = [
    ...dictionary.startingWith("a"),
    ...["b", "c", "d", "я"].flatMap((first) => [...dictionary.startingWith(first)]),
  ];
  expect(all.length).toBeGreaterThan(1000);
  const property = fc.property(word, fc.integer({ min: 1, max: 3 }), fc.nat(2), (typed, edits, fixed) => {
    const prefix = typed.slice(0, fixed);
    const near = all
      .map(({ term }) => term)
      .filter((term) => term.startsWith(prefix) && editDistance(typed, term) <= edits);
    expect(dictionary.nearWords(typed, edits, prefix)).toEqual(near);
  });
  fc.assert(property, { numRuns: 300, seed: 1 });
});
