import { expect, onTestFinished, test } from "vitest";
import { ParserPool } from "../src/formats/parser-pool.ts";

test("pages that wait for a thread are read in the order that they came", async () => {
  const [parsers, { signal }] = [new ParserPool(), new AbortController()];
  onTestFinished(() => parsers.stop());
  const page = { url: "https://example.com/", headers: { "content-type": "text/html" }, body: Buffer.from("<p>Tea") };
  const request = { ...page, extractOptions: { language: "en" }, expectListing: false };
  const order = [];
  await Promise.all(Array.from({ length: 600 }, (_, i) => parsers.parse(request, signal).then(() => order.push(i))));
  // Up to 64 are in the threads at once, and may pass each other there.
  expect(Math.max(...order.slice(0, 300))).toBeLessThan(400);
});
