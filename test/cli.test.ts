import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import Database from "#sqlite";
import { commandIn, newEngine, scratch } from "./support/itsy.ts";
import { note, page, startLinkedSite, startSite } from "./support/site.ts";

const record = (id, text) => JSON.stringify({ url: `https://example.com/${id}`, title: id, text });
const oneLine = (pattern) => expect.stringMatching(new RegExp(`^itsy: [^\\n]*${pattern}[^\\n]*\\n$`));

async function withTea() {
  const itsy = commandIn(
    scratch({ "tea.jsonl": `${record("green", "green tea")}\n${record("black", "black tea")}\n` }),
  );
  await itsy.run("crawl", "tea.jsonl");
  return itsy;
}

test("a crawl makes one private file, which can be searched, shown and exported", async () => {
  const site = await startLinkedSite({
    "/menu": page("Menu \x1b[2J", '<p>Our green tea.</p><a href="/">=SUM(1,2)</a>'),
  });
  const itsy = commandIn();
  expect(await itsy.run("crawl", site.url().replace("http://", ""))).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("2 pages"),
  });
  expect([readdirSync(itsy.folder), process.platform === "win32" || statSync(itsy.db).mode % 0o100 === 0]).toEqual([
    ["itsy.db"],
    true,
  ]);
  expect((await itsy.run("search", "green", "tea")).stdout).toBe(
    `${site.url("/menu")}\tMenu [2J\tOur green tea. =SUM(1,2)\n`,
  );
  const shown = await itsy.json("show", site.url("/menu#top"));
  expect([shown.text, shown.rank]).toEqual(["Our green tea.\n\n=SUM(1,2)", expect.closeTo(0.5)]);
  expect((await itsy.run("show", site.url("/menu"), "--raw")).stdout).toBe(site.routes["/menu"]);
  expect((await itsy.run("export", "links")).stdout.split("\n")).toContain(
    `${site.url("/menu")},${site.url()},"'=SUM(1,2)"`,
  );

  const copy = commandIn(scratch({ "pages.jsonl": (await itsy.run("export", "pages")).stdout }));
  await copy.run("crawl", "pages.jsonl");
  expect((await copy.json("show", site.url("/menu"))).text).toBe(shown.text);
});

test("-word is a query, and --batch answers every line", async () => {
  const itsy = await withTea();
  expect(await itsy.json("search", "tea", "-green", "-hot")).toMatchObject({
    query: "tea -green -hot",
    hits: [{ title: "black" }],
  });
  const { stdout } = await itsy.start(["search", "--batch"], { input: `\ufeffgreen\r\n\r\n${"x ".repeat(600)}\nblack` })
    .done;
  const answers = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(answers.map(({ hits, error }) => hits[0]?.title ?? error ?? null)).toEqual([
    "green",
    null,
    expect.stringContaining("512 words"),
    "black",
  ]);
});

describe("bad input gets one line", () => {
  test.each([
    [["crawl", "https://example.com/", "--max-pages", "lots"], "--max-pages"],
    [["crawl", "https://example.com/", "--scope", "planet"], "path, host, domain or web"],
    [["crawl", "https://example.com/", "--max-age", "7"], "such as 30m"],
    [["crawl", "https://example.com/", "--ignore", "div["], "not a CSS selector"],
    [["crawl", "ftp://example.com/"], "not a source"],
    [["crawl", "postgres://ann:hun/ter22@db/itsy"], '"postgres://db/itsy" is not a source'],
    [["crawl", "scp ann:hunter22@files"], '"scp files" is not a source'],
    [["crawl", "postgres://db/itsy?password=hunter22"], 'password=…" is not a source'],
    [["search", "tea", "--limit", "5000"], "1000 at most"],
    [["crawl", `${process.execPath}/docs`], "not a source"],
    [["crawl", "--headr=Cookie: hunter22"], "option '--headr'"],
    [["status", "--config", "none.toml"], "check the path"],
    [["serch", "tea"], "search"],
  ])("%j", async (args, expected) => {
    const itsy = commandIn();
    expect([await itsy.run(...args), existsSync(itsy.db)]).toEqual([
      { status: 2, stdout: "", stderr: oneLine(expected) },
      false,
    ]);
  });

  test("why wants a whole URL", async () => {
    expect(await (await withTea()).run("why", "/green")).toMatchObject({ status: 2, stderr: oneLine("not a URL") });
  });

  test("a refused connection fails its source, and with others the exit status is 3", async () => {
    const [closed, site] = [await startSite({}), await startSite({ "/": note("up") })];
    closed.stop();
    const itsy = commandIn();
    expect(await itsy.run("crawl", closed.url(), "--retries", 0)).toMatchObject({
      status: 1,
      stderr: oneLine("refused the connection"),
    });
    expect((await itsy.run("crawl", closed.url(), site.url())).status).toBe(3);
  });

  test("another program's database, or a newer itsy's, is left as it is", async () => {
    const itsy = await withTea();
    for (const [pragma, expected] of [
      ["user_version = 99", "newer itsy"],
      ["application_id = 0", "not an itsy database"],
    ]) {
      const db = new Database(itsy.db);
      db.pragma(pragma);
      db.close();
      const before = readFileSync(itsy.db);
      expect(await itsy.run("crawl", "tea.jsonl")).toMatchObject({ status: 1, stderr: oneLine(expected) });
      expect(readFileSync(itsy.db).equals(before)).toBe(true);
    }
  });

  test("a broken JSON line is named by its number, and removes nothing", async () => {
    const itsy = await withTea();
    writeFileSync(join(itsy.folder, "tea.jsonl"), `\ufeff${record("white", "white tea")}\r\n\r\n{"url": \r\n`);
    expect(await itsy.run("crawl")).toMatchObject({ status: 1, stderr: oneLine("line 3 of") });
    expect((await itsy.json("search", "tea")).total).toBe(3);
    writeFileSync(join(itsy.folder, "tea.jsonl"), record("white", "white tea"));
    expect(await itsy.json("crawl")).toMatchObject({ pages: 1, unchanged: 1, removed: 2 });
  });
});

describe("damage", () => {
  const change = (path, sql) => new Database(path).exec(sql).close();

  test("to the index is found by check, and mended by reindex", async () => {
    const itsy = await withTea();
    change(itsy.db, "UPDATE blobs SET bytes = zeroblob(length(bytes))");
    expect(await itsy.run("check")).toMatchObject({ status: 1, stderr: oneLine("reindex") });
    expect(await itsy.run("search", "tea")).toMatchObject({ status: 1, stderr: oneLine("reindex") });
    await itsy.run("reindex");
    expect([(await itsy.run("check")).status, (await itsy.json("search", "tea")).total]).toEqual([0, 2]);
  });

  test("by deleting the file under a writer ends in an error, and makes no new file", async () => {
    const path = join(scratch(), "itsy.db");
    const engine = await newEngine({}, path);
    await engine.put([{ url: "tea:0", text: "tea" }]);
    rmSync(path);
    const putMany = async () => {
      for (let i = 1; i < 10; i++) await engine.put([{ url: `tea:${i}`, text: "tea" }]);
    };
    await expect(putMany()).rejects.toThrow("deleted or moved");
    expect(existsSync(path)).toBe(false);
  });

  test("to the file is mended by restore, which refuses a damaged backup", async () => {
    const itsy = await withTea();
    await itsy.run("backup", "good.db");
    await itsy.run("backup", "bad.db");
    change(join(itsy.folder, "bad.db"), "UPDATE documents SET document = zeroblob(9)");
    expect(await itsy.run("restore", "bad.db")).toMatchObject({ status: 1, stderr: oneLine("nothing was changed") });
    expect(await itsy.run("backup", "tea.jsonl")).toMatchObject({ status: 1, stderr: oneLine("left alone") });
    writeFileSync(itsy.db, readFileSync(itsy.db).subarray(0, 20_000));
    expect(await itsy.run("check")).toMatchObject({ status: 1, stderr: oneLine("damaged") });
    await itsy.run("restore", "good.db");
    expect((await itsy.json("search", "tea")).total).toBe(2);
  });
});

describe("lists and configuration", () => {
  test("--seeds reads lines as people save them, and OPML", async () => {
    const site = await startSite({ "/a/": note("a"), "/b/": note("b"), "/c/?x&y": note("c") });
    const lines = Buffer.from(
      `\ufeff# mine\r\n\r\n  ${site.url("/a/").toUpperCase().replace("/A/", "/a/")}  \r\n${site.url("/b/")} # work\r\n`,
      "utf16le",
    );
    const opml = `<opml><body><outline text="All"><outline xmlUrl="${site.url("/c/?x&amp;y")}"/></outline></body></opml>`;
    const itsy = commandIn(scratch({ "a.txt": lines, "b.opml": opml, "bad.txt": `${site.url()}\nnot a url\n` }));
    expect((await itsy.json("crawl", "--seeds", "a.txt", "--seeds", "b.opml")).pages).toBe(3);
    expect((await itsy.run("crawl", "--seeds", "bad.txt")).stderr).toEqual(oneLine("line 2 of"));
  });

  test("--seeds drops a spreadsheet's empty cells, and refuses to take a second cell for part of a URL", async () => {
    const site = await startSite({ "/a/": note("a") });
    const itsy = commandIn(scratch({ "good.csv": `${site.url("/a/")};;\n;;\n` }));
    expect((await itsy.json("crawl", "--seeds", "good.csv")).pages).toBe(1);
    for (const rest of ["\tMy blog", `,${site.url()}`]) {
      writeFileSync(join(itsy.folder, "bad.txt"), site.url("/a/") + rest);
      expect((await itsy.run("crawl", "--seeds", "bad.txt")).stderr).toEqual(oneLine("line 1 of.*more than a URL"));
    }
  });

  test("itsy.toml holds sources, takes secrets from the environment, and yields to flags", async () => {
    const site = await startLinkedSite({
      "/a": ({ headers }) => (headers["x-key"] === "hunter22" ? note("a") : { status: 401 }),
      "/b": note("b"),
    });
    const variable = ["$", "{WIKI_KEY}"].join("");
    const itsy = commandIn(
      scratch({
        "itsy.toml": `\ufeff[[source]]\r\nseed = "${site.url()}"\r\nname = "wiki"\r\nexclude = "/b"\r\nheader = ["X-Key: ${variable}"]\r\n`,
      }),
    );
    const crawl = (...flags) =>
      itsy
        .start(["crawl", "--json", ...flags], { env: { WIKI_KEY: "hunter22" } })
        .done.then(({ stdout }) => JSON.parse(stdout));
    expect((await crawl()).sources).toEqual([{ name: "wiki", pages: 2, error: null }]);
    expect((await crawl("--exclude", "/none")).pages).toBe(3);
    expect(await itsy.run("crawl")).toMatchObject({ status: 1, stderr: oneLine("WIKI_KEY") });
    expect([(await itsy.json("status")).pages, readFileSync(itsy.db).includes("hunter22")]).toEqual([3, false]);
    writeFileSync(join(itsy.folder, "itsy.toml"), '[[source]]\nseed = "example.com"\nmax_page = 3\n');
    expect(await itsy.run("crawl")).toMatchObject({ status: 2, stderr: oneLine('"max_page".*"max-pages"') });
  });
});
