import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import Database from "#sqlite";
import { Credentials } from "../src/sources/web/net/credentials.ts";
import { commandIn, scratch } from "./support/itsy.ts";
import { note, startSite, typed } from "./support/site.ts";

test("a host-only cookie in a file goes to that host alone", () => {
  const lines = [
    "example.com\tFALSE\t/\tFALSE\t0\tapex\t1",
    "#HttpOnly_.example.com\tTRUE\t/\tFALSE\t0\tshared\t2",
    "wiki.example.com\tFALSE\t/\tFALSE\t0\twiki\t3",
  ];
  const file = join(scratch({ "cookies.txt": lines.join("\n") }), "cookies.txt");
  const sentTo = (url) => new Credentials(url, [], file).headersFor(url).cookie;
  expect(["https://example.com/", "https://wiki.example.com/", "https://a.wiki.example.com/"].map(sentTo)).toEqual([
    "apex=1; shared=2",
    "shared=2; wiki=3",
    "shared=2",
  ]);
});

test("a header that may hold a token is not stored, and is not exported if it was", async () => {
  const secrets = { "x-csrf-token": "hunter22", "authentication-info": "nextnonce=hunter22", "x-own": "hunter22" };
  const site = await startSite({ "/": typed("text/html", note("tea"), { ...secrets, etag: '"v1"' }) });
  const itsy = commandIn();
  await itsy.run("crawl", site.url());
  const db = new Database(itsy.db);
  expect(db.prepare("SELECT headers FROM versions").pluck().all().join()).not.toContain("hunter22");
  db.prepare("UPDATE versions SET headers = json_patch(headers, ?)").run(JSON.stringify(secrets));
  db.close();
  await itsy.run("export", "warc", "a.warc");
  const archive = readFileSync(join(itsy.folder, "a.warc"), "latin1");
  expect(archive).toContain('etag: "v1"');
  expect(archive).not.toContain("hunter22");
});
