import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import Database from "#sqlite";
import { commandIn } from "./support/itsy.ts";
import { moved, note, page, startSite } from "./support/site.ts";

async function tables() {
  const links = '<a href="/old">Write ahead</a> <a href="/new">log</a> <a href="/hid">x</a> <a href="/none">y</a>';
  const site = await startSite({
    "/": page("Home", `<p>${links}</p>`),
    "/old": moved("/new"),
    "/new": page("Cafés", "<p>Running the write ahead log vacuum</p>"),
    "/hid": note("blocked"),
  });
  const itsy = commandIn();
  await itsy.run("crawl", site.url());
  await itsy.run("block", "/hid");
  expect(await itsy.json("export", "sqlite", "out/tables.db")).toMatchObject({ pages: 2, links: 1 });
  const db = new Database(join(itsy.folder, "out/tables.db"), { readonly: true });
  onTestFinished(() => void db.close());
  return (sql) => db.prepare(sql).raw().all();
}

test("the tables have folded words in their order, and one link for each pair of pages", async () => {
  const query = await tables();
  const words = query(`SELECT Location, Word FROM UrlWordLocation JOIN Word ON Word.Id = WordId
                       JOIN Url ON Url.Id = UrlId WHERE Title = 'Cafés' ORDER BY 1 LIMIT 3`);
  expect(words).toEqual([
    [0, "cafes"],
    [1, "running"],
    [2, "the"],
  ]);
  expect(query("SELECT Word FROM LinkWords JOIN Word ON Id = WordId ORDER BY 1").flat()).toEqual([
    "ahead",
    "log",
    "write",
  ]);
  expect(query("SELECT sum(Rank) FROM Url")[0][0]).toBeCloseTo(1);
  expect(query("PRAGMA foreign_key_check")).toEqual([]);
});

test("each query in the manual runs and finds something", async () => {
  const query = await tables();
  const examples = [
    ...readFileSync(new URL("../docs/tables.md", import.meta.url), "utf8").matchAll(/```sql\n(.*?)```/gs),
  ];
  expect(examples.length).toBeGreaterThan(3);
  for (const [, sql] of examples) expect(query(sql), sql).not.toEqual([]);
});
