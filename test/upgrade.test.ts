// Each fixture is a database as an earlier release wrote it, of this site and one record:
//   /         "Teas", which links to /sencha as "steamed leaves" and to /assam
//   /sencha   "Sencha": "A green tea from Japan."
//   /assam    "Assam": "A black tea from India."
//   shop:1    "Teapot": "A pot for green tea."
import { readdirSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import Database from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { commandIn, found, newEngine, scratch } from "./support/itsy.ts";

const FIXTURES = new URL("fixtures/", import.meta.url);

describe.each(readdirSync(FIXTURES))("%s", (name) => {
  const copy = () => commandIn(scratch({ "itsy.db": gunzipSync(readFileSync(new URL(name, FIXTURES))) }));

  async function expectWhole(engine) {
    expect(await found(engine, '"green tea"')).toEqual(["/sencha", "shop:1"]);
    expect(await found(engine, "steamed")).toEqual(["/", "/sencha"]);
    expect(await engine.check()).toEqual({ ok: true, problems: [] });
  }

  test("is searched whole, and says once that its index is being built", async () => {
    const itsy = copy();
    expect(await itsy.run("search", "india")).toMatchObject({
      stdout: expect.stringContaining("/assam"),
      stderr: expect.stringContaining("4 pages"),
    });
    expect((await itsy.run("search", "india")).stderr).toBe("");
    await expectWhole(await newEngine({}, itsy.db));
  });

  test("keeps its anchor text if a write comes first", async () => {
    const engine = await newEngine({}, copy().db);
    await engine.put([{ url: "shop:2", title: "Cup", text: "A cup." }]);
    await expectWhole(engine);
    expect(await found(engine, "cup")).toEqual(["shop:2"]);
  });

  test("is searched whole after a rebuild that failed half way", async () => {
    const itsy = copy();
    const change = (sql) => new Database(itsy.db).exec(sql).close();
    change("CREATE TRIGGER fault BEFORE UPDATE OF rank ON pages BEGIN SELECT RAISE(ABORT, 'no room'); END");
    expect((await itsy.run("search", "tea")).status).toBe(1);
    change("DROP TRIGGER fault");
    await expectWhole(await newEngine({}, itsy.db));
  });
});
