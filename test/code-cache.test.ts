import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commandIn, newEngine, scratch } from "./support/itsy.ts";

const FOUND = { status: 0, stdout: "shop:tee\tTee\tDie grünen Blätter …\n", stderr: "" };

/** The page is German, so that a search must import a stemmer. */
async function searcherWith(cacheHome) {
  const itsy = commandIn();
  const engine = await newEngine({}, itsy.db);
  await engine.put([{ url: "shop:tee", title: "Tee", text: "Die grünen Blätter …", language: "de" }]);
  return (env = {}, query = "grünen") =>
    itsy.start(["search", query], { env: { XDG_CACHE_HOME: cacheHome, ...env } }).done;
}

async function afterFirstSearch() {
  const home = scratch();
  const search = await searcherWith(home);
  expect(await search()).toEqual(FOUND);
  const files = readdirSync(join(home, "itsy", "code"));
  expect(files).toHaveLength(1);
  const file = join(home, "itsy", "code", files[0]);
  const isRewrittenBy = async (env = {}) => {
    const { ino } = statSync(file);
    expect(await search(env)).toEqual(FOUND);
    return statSync(file).ino !== ino;
  };
  return { file, isRewrittenBy };
}

test("the first search caches its code, and later ones use that", async () => {
  const { isRewrittenBy } = await afterFirstSearch();
  expect([await isRewrittenBy(), await isRewrittenBy()]).toEqual([false, false]);
});

test("a search with no hits caches nothing, as it has not run the code that ranks", async () => {
  const home = scratch();
  const search = await searcherWith(home);
  expect([(await search({}, "quokka")).stdout, readdirSync(home)]).toEqual(["", []]);
});

test("a cache that is damaged, cut short or made under other flags is replaced", async () => {
  const { file, isRewrittenBy } = await afterFirstSearch();
  const bytes = readFileSync(file);
  for (const damaged of [Buffer.from(bytes).fill(7, 5000, 6000), bytes.subarray(0, 5000), Buffer.alloc(0)]) {
    writeFileSync(file, damaged);
    expect([await isRewrittenBy(), await isRewrittenBy()]).toEqual([true, false]);
  }
  expect(await isRewrittenBy({ NODE_OPTIONS: "--max-old-space-size=777" })).toBe(true);
});

test.skipIf(process.platform === "win32")("a cache that others could have written is not run", async () => {
  const { file, isRewrittenBy } = await afterFirstSearch();
  chmodSync(file, 0o666);
  expect([await isRewrittenBy(), statSync(file).mode & 0o777]).toEqual([true, 0o600]);
});

test("a search needs no place for a cache", async () => {
  const search = await searcherWith(join(scratch({ file: "" }), "file"));
  expect(await search()).toEqual(FOUND);
});
