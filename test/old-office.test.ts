import { expect, test } from "vitest";
import { crawlSite, found } from "./support/itsy.ts";
import { fixture } from "./support/old-office.ts";
import { typed } from "./support/site.ts";

test("old Office files are read on the web, however they are labelled", async () => {
  const { site, engine, summary } = await crawlSite({
    "/a.doc": typed("application/msword", fixture("western.doc")),
    "/b.xls": typed("application/octet-stream", fixture("cyrillic.xls")),
    "/c.pps": typed("application/vnd.ms-powerpoint", fixture("japanese.ppt")),
    "/d": typed("text/rtf", fixture("cyrillic.rtf")),
    "/get.php": typed("application/octet-stream", fixture("western.ppt")),
    "/f.csv": typed("application/vnd.ms-excel", "oolong,4"),
    "/export": typed("application/vnd.ms-excel", "<table><tr><td>oolong</td></tr></table>"),
    "/locked.doc": typed("application/msword", fixture("locked.doc")),
  });
  const expected = {
    "vanille filetype:doc": ["/a.doc"],
    "vanille filetype:ppt": ["/get.php"],
    расходы: ["/b.xls"],
    会議: ["/c.pps"],
    "колонтитул filetype:rtf": ["/d"],
    "oolong filetype:csv": ["/f.csv"],
    "oolong filetype:xls": ["/export"],
  };
  for (const [query, paths] of Object.entries(expected)) expect(await found(engine, query), query).toEqual(paths);
  expect(summary.failed).toBe(1);
  expect((await engine.why(site.url("/locked.doc"))).detail).toContain("password");
});
