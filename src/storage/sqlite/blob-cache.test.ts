import { expect, test } from "vitest";
import { blobCache } from "./blob-cache.ts";

test("it keeps parts apart, and a blob in use while it forgets the others", () => {
  const cached = blobCache(100_000);
  const loads = [];
  const [first, second] = [1, 2].map((part) =>
    cached((number) => {
      loads.push(`${part}:${number}`);
      return new Uint8Array(10_000).fill(part);
    }),
  );
  for (let number = 0; number < 50; number++) expect([first(0)[0], second(number)[0]]).toEqual([1, 2]);
  second(49);
  second(0);
  const loadsOf = (key) => loads.filter((load) => load === key).length;
  expect([loadsOf("1:0"), loadsOf("2:49"), loadsOf("2:0")]).toEqual([1, 1, 2]);
});
