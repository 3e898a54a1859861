import { expect, test } from "vitest";
import { crawlSite, found, newEngine, pathsIn, withRecords } from "./support/itsy.ts";
import { moved, note, page, startSite, typed } from "./support/site.ts";

test("a charset is heeded after a long head, and a dead one is named", async () => {
  const late = page("Menu", "<p>café</p>", `<!--${"x".repeat(5000)}--><meta charset="windows-1252">`);
  const { site, engine } = await crawlSite({
    "/late": typed("text/html", Buffer.from(late, "latin1")),
    "/dead": typed("text/html; charset=iso-2022-kr", note("tea")),
  });
  expect((await engine.show(site.url("/late"))).text).toBe("café");
  expect(await engine.why(site.url("/dead"))).toMatchObject({
    reason: "unreadable",
    detail: expect.stringContaining("encoding, iso-2022-kr,"),
  });
});

test("a terminal's codes are no part of a text", async () => {
  const log = "\x1b[1;32mpassed\x1b[0m \x1b[2K\x1b[38;5;9mfailed\x1b[m";
  const { site, engine } = await crawlSite({
    "/a.log": typed("text/plain", log),
    "/a.md": typed("text/markdown", log),
  });
  for (const path of ["/a.log", "/a.md"]) expect((await engine.show(site.url(path))).text).toBe("passed failed");
  expect(await found(await withRecords({ "/a": log }), "passed")).toEqual(["/a"]);
});

test("a page that the seed once led to can be excluded", async () => {
  const site = await startSite({ "/": moved("/v1"), "/v1": note("one"), "/v2": note("two", "/v1") });
  const engine = await newEngine();
  await engine.crawl([site.url()]);
  site.routes["/"] = moved("/v2");
  expect((await engine.crawl([site.url()], { exclude: ["/v*"] })).removed).toBe(1);
  expect(await pathsIn(engine)).toEqual(["/v2"]);
});

test("an icon font's characters are no part of a text", async () => {
  const { site, engine } = await crawlSite({
    "/tabs": page("Tabs", "<div><label>&#xf17c;/&#xf179;</label></div><p><i>&#xf0f4;</i> Brew it</p>"),
  });
  expect((await engine.show(site.url("/tabs"))).text).toBe("Brew it");
});
