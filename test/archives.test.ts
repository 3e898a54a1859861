import { createReadStream, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { WARCParser } from "warcio";
import { collect, commandIn, found, newEngine, pathsIn, scratch } from "./support/itsy.ts";
import { moved, note, page, startSite, typed } from "./support/site.ts";

function record(type, path, block, fields = {}) {
  const all = {
    "WARC-Type": type,
    "WARC-Target-URI": path.startsWith("/") ? `<https://example.com${path}>` : path,
    "WARC-Date": "2024-01-01T00:00:00Z",
    "Content-Type": "application/http; msgtype=response",
    ...fields,
    "Content-Length": Buffer.byteLength(block),
  };
  const head = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  return Buffer.concat([`WARC/1.0\r\n${head.join("")}\r\n`, block, "\r\n\r\n"].map((part) => Buffer.from(part)));
}

function response(path, body, { status = 200, headers = "Content-Type: text/html", ...fields } = {}) {
  const head = Buffer.from(`HTTP/1.1 ${status} X\r\n${headers}\r\n\r\n`);
  return record("response", path, Buffer.concat([head, Buffer.from(body)]), fields);
}

const packed = (records) => Buffer.concat(records.map((one) => gzipSync(one)));

async function imported(bytes, options = {}) {
  const [engine, file] = [await newEngine(), join(scratch({ "a.warc.gz": bytes }), "a.warc.gz")];
  const summary = await engine.crawl([file], options);
  return { engine, file, summary, error: summary.sources[0].error };
}

describe("reading", () => {
  test("bodies come out of their chunks and codings, and what is no page stays out", async () => {
    const html = "Content-Type: text/html\r\n";
    const zipped = gzipSync(note("tea"));
    const chunked = Buffer.concat([
      Buffer.from(`${zipped.length.toString(16)}\r\n`),
      zipped,
      Buffer.from("\r\n0\r\n\r\n"),
    ]);
    const { engine, summary } = await imported(
      packed([
        record("warcinfo", "", "software: x", { "Content-Type": "application/warc-fields" }),
        record("request", "/chunked", "GET / HTTP/1.1\r\n\r\n"),
        response("/chunked", chunked, { headers: `${html}Transfer-Encoding: Chunked\r\nContent-Encoding: gzip` }),
        response("/brotli", brotliCompressSync(note("tea")), { headers: `${html}Content-Encoding: br` }),
        response("/unpacked", note("tea"), { headers: `${html}Content-Encoding: gzip\r\nTransfer-Encoding: chunked` }),
        record("response", "/lf", `HTTP/1.0 200 OK\ncontent-type:\n text/html\n\n${note("tea")}`),
        record("resource", "/resource", "tea", { "Content-Type": "text/plain" }),
        record("revisit", "/copy", "", { "WARC-Refers-To-Target-URI": "https://example.com/brotli" }),
        record("response", "dns:example.com", "tea", { "Content-Type": "text/dns" }),
        response("/robots.txt", "# tea", { headers: "Content-Type: text/plain" }),
        response("/a.css", "tea {}", { headers: "Content-Type: text/css" }),
        response("/missing", note("tea"), { status: 404 }),
        response("/bomb", gzipSync(Buffer.alloc(1e6)), { headers: `${html}Content-Encoding: gzip` }),
        response("/large", Buffer.alloc(200_000)),
      ]),
      { maxBytes: 100_000 },
    );
    expect(await pathsIn(engine)).toEqual(["/brotli", "/chunked", "/copy", "/lf", "/resource", "/unpacked"]);
    for (const { text } of await collect(engine.pages())) expect(text).toBe("tea");
    expect([summary.failed, (await engine.status()).failed]).toEqual([3, { "too-large": 2, "http-status": 1 }]);
  });

  test("the latest good capture counts, wherever it stands", async () => {
    const at = (year) => ({ "WARC-Date": `${year}-01-01T00:00:00Z` });
    const { engine, file } = await imported(
      Buffer.concat([
        response("/a", note("black"), at(2020)),
        response("/a", note("green"), at(2022)),
        response("/a", note("white"), at(2021)),
        response("/a", "", { status: 404, ...at(2023) }),
      ]),
    );
    const expected = { text: "green", fetchedAt: "2022-01-01T00:00:00.000Z" };
    expect(await engine.show("https://example.com/a")).toMatchObject(expected);
    expect(await engine.crawl([file])).toMatchObject({ pages: 1, updated: 0, unchanged: 1 });
  });

  test.each([
    ["packed", packed],
    ["plain", Buffer.concat],
  ])("a %s archive that is cut anywhere gives up its whole records, and removes nothing", async (_, join) => {
    const records = ["a", "b", "c"].map((word) => response(`/${word}`, note(word)));
    const [whole, start] = [join(records), join(records.slice(0, 2)).length];
    for (const end of [start + 3, start + 40, start + 190, whole.length - 30]) {
      const { engine, error } = await imported(whole.subarray(0, end));
      expect(await pathsIn(engine)).toEqual(["/a", "/b"]);
      expect(error).toContain("at record 3, after https://example.com/b");
    }
    const { engine, file } = await imported(whole);
    writeFileSync(file, whole.subarray(0, start + 40));
    expect((await engine.crawl()).pages).toBe(3);
    writeFileSync(file, whole.subarray(0, start));
    expect((await engine.crawl()).removed).toBe(1);
  });

  test("damage, and what is no archive, are named", async () => {
    const damaged = packed([response("/a", note("a ".repeat(50_000))), response("/b", note("b"))]);
    damaged.fill(0xff, damaged.length - 60, damaged.length - 20);
    expect((await imported(damaged)).error).toContain("damaged");
    expect((await imported("x".repeat(1e6))).error).toContain("no whole WARC file");
  });

  test("globs and --max-pages hold", async () => {
    const records = ["a", "b", "c", "d"].map((word) => response(`/${word}`, note(word)));
    const { engine } = await imported(packed(records), { exclude: ["/a"], maxPages: 2 });
    expect([await pathsIn(engine), (await engine.crawl()).unchanged]).toEqual([["/b", "/c"], 2]);
  });

  test("a record with a file's URL gives no path", async () => {
    const url = `file://${join(scratch({ "a.txt": "secret" }), "a.txt")}`;
    const { engine } = await imported(record("resource", url, "tea", { "Content-Type": "text/plain" }));
    expect([await found(engine, "tea"), await engine.fileOf(url)]).toEqual([[url], null]);
  });
});

describe("writing", () => {
  async function crawled() {
    const site = await startSite({
      "/": page("Home", '<a href="/old">brewing</a><a href="/hid">x</a><img src="a.png">'),
      "/old": moved("/new", 301),
      "/new": typed("text/html", gzipSync(note("sencha")), { "content-encoding": "gzip", "set-cookie": "id=hunter22" }),
      "/hid": note("blocked"),
      "/a.png": typed("image/png", "png"),
    });
    const itsy = commandIn();
    await itsy.run("crawl", site.url(), "--assets");
    await itsy.run("block", "/hid");
    return { site, itsy };
  }

  test("another reader gets each response, with its digest and without cookies", async () => {
    const { site, itsy } = await crawled();
    await itsy.run("export", "warc", "a.warc");
    const seen = [];
    for await (const one of new WARCParser(createReadStream(join(itsy.folder, "a.warc")))) {
      expect(one.warcHeaders.statusline).toBe("WARC/1.1");
      if (one.warcType === "warcinfo") continue;
      expect(one.warcPayloadDigest).toMatch(/^sha1:[A-Z2-7]{32}$/);
      seen.push([one.warcTargetURI, one.httpHeaders.statusCode, await one.contentText()]);
    }
    expect(seen).toEqual([
      [site.url(), 200, site.routes["/"]],
      [site.url("/a.png"), 200, "png"],
      [site.url("/new"), 200, note("sencha")],
      [site.url("/old"), 301, ""],
    ]);
    expect(readFileSync(join(itsy.folder, "a.warc"), "latin1")).not.toContain("hunter22");
  });

  test("pages, redirects, assets and a folder's files come back", async () => {
    const { site, itsy } = await crawled();
    await itsy.run("crawl", scratch({ "notes.md": "# Matcha" }));
    await itsy.run("export", "warc", "a.warc.gz");
    const copy = commandIn();
    expect((await copy.json("crawl", join(itsy.folder, "a.warc.gz"), "--assets")).pages).toBe(3);
    expect((await copy.json("search", "brewing")).hits.map(({ url }) => url)).toContain(site.url("/new"));
    expect((await copy.json("search", "matcha")).hits[0].type).toBe("md");
    expect((await copy.json("export", "mirror", "copy")).files).toBe(3);
  });

  test("an export replaces neither a database nor, if it fails, a good file", async () => {
    const itsy = commandIn(scratch({ "a.jsonl": '{"url": "shop:1", "text": "tea"}', "good.warc": "good" }));
    await itsy.run("crawl", "a.jsonl");
    await itsy.run("backup", "backup.db");
    for (const [what, file] of [
      ["warc", "itsy.db"],
      ["sqlite", "./itsy.db-wal"],
      ["sqlite", "backup.db"],
      ["sqlite", "a.jsonl"],
      ["warc", "."],
    ])
      expect(await itsy.run("export", what, file)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining("another file"),
      });
    expect((await itsy.run("export", "warc", "good.warc")).status).toBe(1);
    expect(readFileSync(join(itsy.folder, "good.warc"), "utf8")).toBe("good");
    expect(readdirSync(itsy.folder).filter((name) => name.includes("partial"))).toEqual([]);
  });
});
