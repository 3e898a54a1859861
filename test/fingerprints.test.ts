import { expect, test } from "vitest";
import { fingerprintOf } from "../src/storage/sqlite/fingerprint.ts";
import { discovery, newTestBackend } from "./support/backend.ts";

function collidingUrls(seed) {
  const seen = new Map();
  for (let i = 0; ; i++) {
    const url = `https://example.com/${i}`;
    const fingerprint = fingerprintOf(url, seed);
    if (seen.has(fingerprint)) return [seen.get(fingerprint), url];
    seen.set(fingerprint, url);
  }
}

test("URLs with the same fingerprint stay apart, and one outlives the other", async () => {
  const { store, addSource } = await newTestBackend({ inFile: true });
  const [first, second] = collidingUrls(store.connection.setting("fingerprint_seed"));
  const [one, two] = [await addSource("one"), await addSource("two")];
  await store.crawl.commit([], [discovery(one, first)]);
  expect(await store.reports.url(second)).toBeNull();
  expect((await store.crawl.commit([], [discovery(two, second)])).queueGrowth).toBe(1);
  expect(await store.reports.url(first)).toMatchObject({ url: first });
  await store.sources.remove(one);
  expect([await store.reports.url(first), await store.reports.url(second)]).toMatchObject([null, { url: second }]);
});

test("a check finds URLs that have lost their fingerprints or their places in a queue", async () => {
  const { store, addSource } = await newTestBackend({ inFile: true });
  const source = await addSource("one");
  await store.crawl.commit([], [discovery(source, "/a"), discovery(source, "/b")]);
  store.connection.db.exec("DELETE FROM fingerprints; DELETE FROM queue");
  expect(await store.check()).toEqual(["2 URLs cannot be looked up", "2 queued URLs are in no queue"]);
});
