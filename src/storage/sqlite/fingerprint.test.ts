import { expect, test } from "vitest";
import { fingerprintOf } from "./fingerprint.ts";

test("fingerprints are those that files have stored", () => {
  const urls = ["", "https://example.com/", "https://example.com/a", "shop:茶"];
  expect(urls.map((url) => fingerprintOf(url, 2 ** 51 + 12345))).toEqual([
    -1785015954, -311263748, -1518999497, -861814761,
  ]);
});

test("URLs that differ little are spread over all ranges, and seldom collide", () => {
  const fingerprints = Array.from({ length: 50_000 }, (_, i) => fingerprintOf(`https://example.com/?page=${i}`, 1));
  expect(new Set(fingerprints).size).toBeGreaterThan(49_995);
  expect(new Set(fingerprints.map((fingerprint) => fingerprint >> 22)).size).toBe(1024);
});
