import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { SearchLog, searchLogPath } from "../src/storage/sqlite/search-log.ts";
import { commandIn, until, withRecords } from "./support/itsy.ts";
import { serveSite, startServer } from "./support/server.ts";
import { note, page } from "./support/site.ts";

const SITE = { "/sencha": page("Sencha", "<p>A green tea.</p>"), "/assam": note("assam") };
const DAY_MS = 86_400_000;

function logSearches(itsy, ...searches) {
  const log = new SearchLog(searchLogPath(itsy.db));
  log.write(searches.map(([query, at], id) => ({ id, at, query, hits: 1, tookMs: 2, clicked: [] })));
  log.close();
}

test("searches and clicks are reported, and nothing of who made them is kept", async () => {
  const { site, ask, admin, itsy, child, done } = await serveSite(SITE);
  const headers = { "user-agent": "Teapot/1.0", cookie: "who=somebody" };
  let id = "";
  for (const q of ["g", "gre", "green", "Green+tea"])
    id = (await ask(`/api/search?typing&q=${q}`, { headers })).headers["itsy-search-id"];
  expect((await ask(`/api/click?id=${id}&hit=0`, { method: "POST" })).status).toBe(204);
  for (const q of ["assam", "%3Dcoffee()"]) await ask(`/?q=${q}`);

  expect((await admin("report?csv=no-hits")).text).toBe("query,searches,clicked\r\n'=coffee(),1,0\r\n");
  child.kill("SIGTERM");
  await done;
  expect(await itsy.json("report")).toMatchObject({
    searches: 3,
    clicked: 1,
    withoutHits: 1,
    noClick: [{ query: "assam" }],
    topPages: [{ url: site.url("/sencha"), clicks: 1 }],
  });
  expect((await itsy.run("report")).stdout).toMatch(/^3 searches: 33% with a click.*green tea/s);
  expect(readFileSync(searchLogPath(itsy.db), "latin1")).not.toMatch(/Teapot|somebody/);
});

test("a report takes in the whole of the days at its ends", async () => {
  const itsy = commandIn();
  await (await withRecords({ "/a": "tea" })).backup(itsy.db);
  const noon = Date.parse(new Date().toISOString().slice(0, 10)) + DAY_MS / 2;
  const dayOf = (ago) => new Date(noon - ago * DAY_MS).toISOString().slice(0, 10);
  logSearches(itsy, ...[1, 2, 3, 4].map((ago) => [`q${ago}`, noon - ago * DAY_MS]));
  const { days } = await itsy.json("report", "--since", dayOf(3), "--until", dayOf(2));
  expect(days.map(({ day }) => day)).toEqual([dayOf(3), dayOf(2)]);
  expect((await itsy.run("report", "--since", "lately")).status).toBe(2);
});

test("searches expire after 13 months", async () => {
  const itsy = commandIn();
  logSearches(itsy, ["old", Date.now() - 400 * DAY_MS], ["recent", Date.now() - 390 * DAY_MS]);
  const { admin } = await startServer([], { itsy });
  expect((await admin("report")).json().topQueries.map(({ query }) => query)).toEqual(["recent"]);
});

test("--no-analytics records nothing", async () => {
  const { search, itsy, child, done } = await serveSite(SITE, ["--no-analytics"]);
  await search("green");
  child.kill("SIGTERM");
  await done;
  expect(existsSync(searchLogPath(itsy.db))).toBe(false);
});

test("a log that cannot be written fails no search, and is reported", async () => {
  const itsy = commandIn();
  writeFileSync(searchLogPath(itsy.db), "not a database ".repeat(100));
  const { search, child, done } = await serveSite(SITE, [], { itsy });
  await until(async () => (await search("green")).total === 1);
  child.kill("SIGTERM");
  expect(await done).toMatchObject({ status: 0, stderr: expect.stringContaining("searches are not being recorded") });
});
