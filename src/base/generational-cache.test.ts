import { expect, test } from "vitest";
import { GenerationalCache } from "./generational-cache.ts";

test("it keeps the latest value of what is in use, and forgets the rest", () => {
  const cache = new GenerationalCache<number, string>(10);
  for (let key = 1; key <= 100; key++) {
    cache.set(key, "once");
    if (key === 1 || key === 50) cache.set(0, `from ${key}`);
    expect(cache.get(0)).toBe(key < 50 ? "from 1" : "from 50");
  }
  expect([cache.get(95), cache.get(70)]).toEqual(["once", undefined]);
  cache.clear();
  expect([cache.get(0), cache.get(95)]).toEqual([undefined, undefined]);
});
