import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { ParseBatcher } from "./parse-batcher.ts";

/** A batcher for one thread, whose batches are answered by hand. */
function batcherOf() {
  const batches = [];
  const send = (requests) =>
    new Promise((resolve, reject) => {
      const urls = requests.map(({ url }) => url);
      batches.push({ urls, reject, answer: () => resolve(urls.map((url) => ({ kind: "redirect", url }))) });
    });
  const batcher = new ParseBatcher(send, 1);
  return { batches, parse: (url, bytes = 10) => batcher.parse({ url, body: new Uint8Array(bytes) }, []) };
}

test("pages wait for a batch only while the thread has enough to do, and each gets its own result", async () => {
  const { batches, parse } = batcherOf();
  const results = [];
  for (const url of ["a", "b", "c", "d"]) {
    results.push(parse(url));
    await setImmediate();
  }
  expect(batches.map(({ urls }) => urls)).toEqual([["a"], ["b"]]);
  batches[0].answer();
  await results[0];
  expect(batches[2].urls).toEqual(["c", "d"]);
  for (const { answer } of batches) answer();
  expect((await Promise.all(results)).map(({ url }) => url)).toEqual(["a", "b", "c", "d"]);
});

test("a large page goes alone, and its crash fails no other", async () => {
  const { batches, parse } = batcherOf();
  const results = Promise.allSettled([parse("a"), parse("b"), parse("large", 2 ** 21)]);
  expect(batches.map(({ urls }) => urls)).toEqual([["a", "b"], ["large"]]);
  batches[0].answer();
  batches[1].reject(new Error("out of memory"));
  expect((await results).map(({ status }) => status)).toEqual(["fulfilled", "fulfilled", "rejected"]);
});
