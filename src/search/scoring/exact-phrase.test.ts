import fc from "fast-check";
import { expect, test } from "vitest";
import { contentOf, keyOf, openSegment } from "../../../test/support/segments.ts";
import { randomOf } from "../../../test/support/site.ts";
import { END } from "../../index/postings/format.ts";
import { ExactPhraseMatcher } from "./exact-phrase.ts";

const WORDS = [..."abcdef"];
const random = randomOf(1);
// Words come in bursts, between gaps of every size. One text outgrows the memory that the kernel starts with.
const texts = Array.from({ length: 700 }, (_, doc) => {
  const text = new Map();
  const count = doc === 300 ? 150_000 : 1 + random() ** 4 * 600;
  for (
    let position = 0;
    text.size < count;
    position += random() < 0.9 ? 1 : Math.ceil(random() ** 8 * (doc % 50 === 1 ? 20_000 : 100))
  )
    text.set(position, WORDS[Math.floor(random() ** 4 * WORDS.length)]);
  return text;
});
const titleOf = (text) => Array.from({ length: [...text.keys()].at(-1) + 1 }, (_, at) => text.get(at) ?? "x").join(" ");
const { dictionary } = openSegment(
  contentOf(texts.map((text, i) => ({ key: keyOf(i), title: titleOf(text) }))),
).content;

test("finders that take turns count what a scan of the text does, and give up only when they may", () => {
  const phrases = fc.array(fc.array(fc.constantFrom(...WORDS), { minLength: 2, maxLength: 4 }), { minLength: 1 });
  let found = 0;
  fc.assert(
    fc.property(phrases, fc.constantFrom(1, 3, 150), fc.nat(6), (all, step, needed) => {
      const searches = all.map((words) => {
        const cursors = words.map((word) => dictionary.get(word).cursor());
        return { words, cursors, matcher: new ExactPhraseMatcher(cursors) };
      });
      for (let doc = 0; doc < texts.length; doc += step) {
        const text = texts[doc];
        for (const { words, cursors, matcher } of searches) {
          if (cursors.some((cursor) => cursor.seek(doc) !== doc)) continue;
          const starts = [...text.keys()].filter((start) => words.every((word, i) => text.get(start + i) === word));
          const firstEnd = starts.length > 0 ? starts[0] + words.length - 1 : END;
          expect([matcher.count(0, 0), matcher.firstEnd()]).toEqual([starts.length, firstEnd]);
          const least = starts.length >= needed ? starts.length : Math.min(1, starts.length);
          expect(matcher.count(1, needed)).toSatisfy((count) => count >= least && count <= starts.length);
          found += starts.length;
        }
      }
    }),
    { numRuns: 15 },
  );
  expect(found).toBeGreaterThan(1000);
});
