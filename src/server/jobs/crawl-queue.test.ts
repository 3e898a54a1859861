import { expect, test } from "vitest";
import { CrawlJobQueue } from "./crawl-queue.ts";

test("a state that has been read does not change as the crawl goes on", () => {
  const emitters = [];
  const jobs = { run: (_name, _order, emit) => emitters.push(emit) && new Promise(() => {}) };
  const queue = new CrawlJobQueue(jobs, { onProgress() {} });
  void queue.add({ sources: ["https://example.com/"], flags: {} });
  const before = queue.state;
  emitters[0]({ progress: { fetched: 1 } });
  expect([before.running.progress, queue.state.running.progress]).toEqual([null, { fetched: 1 }]);
});
