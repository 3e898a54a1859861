import { expect, test } from "vitest";
import { SearchAnalyticsRecorder } from "./recorder.ts";

/** Each step is a query, its intent, the milliseconds since the last, and perhaps its client. */
function searchesOf(...steps) {
  const log = new Set();
  let now = 0;
  const recorder = new SearchAnalyticsRecorder(
    (search) => log.add(search),
    () => now,
  );
  for (const [query, intent, pauseMs = 100, client = "a"] of steps) {
    now += pauseMs;
    recorder.searched(client, intent, { query, total: 1, tookMs: 1 }, []);
  }
  return Array.from(log, ({ query }) => query);
}

const typing = (...queries) => queries.map((query) => [query, "keystroke"]);

test("keystrokes count as the one query that they lead to", () => {
  expect(searchesOf(...typing("g", "gr", "grn", "gr", "green", "green t", "green tea"))).toEqual(["green tea"]);
  expect(searchesOf(...typing("te", "tea"), ["tea", "search"])).toEqual(["tea"]);
});

test("a query that is deleted to type another still counts", () => {
  expect(searchesOf(...typing("te", "tea", "te", "t", "c", "cake"))).toEqual(["tea", "cake"]);
});

test("a search box that does not mark its keystrokes is told from a program by what and when it asks", () => {
  expect(searchesOf(["te", "search"], ["tea", "search"])).toEqual(["tea"]);
  expect(searchesOf(["te", "search"], ["tea", "search", 5000])).toEqual(["te", "tea"]);
  expect(searchesOf(["tea", "search"], ["tea pot", "search"], ["tea", "search"])).toEqual(["tea", "tea pot", "tea"]);
});

test("another page of a query is no new search, and another client's is", () => {
  expect(searchesOf(["tea", "search"], ["tea", "refinement", 60_000])).toEqual(["tea"]);
  expect(searchesOf(["te", "keystroke"], ["tea", "keystroke", 100, "b"])).toEqual(["te", "tea"]);
});

test("only a hit that was shown can be clicked, and only once", () => {
  const log = new Set();
  const recorder = new SearchAnalyticsRecorder((search) => log.add(search));
  const id = recorder.searched("a", "search", { query: "tea", total: 1, tookMs: 1 }, ["shop:1"]);
  for (const [answer, hit] of [
    [id, 0],
    [id, 0],
    [id, 1],
    ["other", 0],
  ])
    recorder.clicked(answer, hit);
  expect([...log]).toMatchObject([{ clicked: ["shop:1"] }]);
});
