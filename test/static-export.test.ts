import { join } from "node:path";
import { expect, test } from "vitest";
import { contentsOf, hostFolder, openBundle } from "./support/bundle.ts";
import { commandIn, newLocation, scratch } from "./support/itsy.ts";
import { hub, page, startLinkedSite, startSite } from "./support/site.ts";

/** Commands on a new database, and a bundle that is exported from it. */
async function newDatabase() {
  const { db, opensearch } = await newLocation();
  const command = commandIn();
  const run = (...args) => command.run(...args, "--db", db, ...(opensearch ? ["--opensearch", opensearch] : []));
  const bundle = join(command.folder, "bundle");
  const host = await hostFolder(bundle);
  const exported = async (...args) => {
    const { status, stdout, stderr } = await run("export", "static", bundle, ...args);
    expect(status, stderr).toBe(0);
    const index = await openBundle(bundle, host.url());
    const titles = async (query) => (await index.search(query)).hits.map(({ title }) => title).sort();
    return { stdout, index, titles, bytes: contentsOf(bundle) };
  };
  return { run, bundle, exported };
}

const secret = (word, link = "") => page(`Secret ${word}`, `<p>tea ${word}</p>${link}`);

test("a crawled site is exported with its own URLs, less what is blocked", async () => {
  const site = await startLinkedSite({
    "/green": page("Green", '<p>tea</p><img src="/wombat.png" alt="A pot on a table with two cups" width="400">'),
    "/copy": page("Copy", "<p>Elsewhere.</p>", '<link rel="canonical" href="/plans">'),
    "/plans": secret("quokka", '<a href="/green">zebrafish</a>'),
  });
  const { run, exported } = await newDatabase();
  await run("crawl", site.url());
  const whole = await exported();
  expect(await whole.titles("zebrafish")).toEqual(["Green", "Secret quokka"]);
  expect((await whole.index.search("cups", { images: true })).hits).toMatchObject([{ url: site.url("/wombat.png") }]);

  await run("block", site.url("/plans"), site.url("/wombat.png"));
  const { index, bytes } = await exported();
  expect((await index.search("tea")).hits.map(({ url }) => url)).toEqual([site.url("/green")]);
  expect(bytes).not.toMatch(/uokka|brafish|plans|ombat|cups/);
});

test("a source with credentials, or a folder with no address, is exported only by name", async () => {
  const open = await startLinkedSite({ "/green": page("Green", "<p>tea</p>") });
  const wiki = await startLinkedSite({ "/pay": secret("quokka", `<a href="${open.url("/green")}">zebrafish</a>`) });
  const folder = scratch({ "diary.txt": "tea wombat" });
  const { run, bundle, exported } = await newDatabase();
  await run("crawl", wiki.url(), "--name", "wiki", "--header", "Authorization: Bearer numbat");
  expect(await run("export", "static", bundle)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('because it was crawled with credentials; publish it with --source "wiki"'),
  });
  await run("crawl", folder, "--name", "diary");
  await run("crawl", open.url(), "--name", "shop");

  const usual = await exported();
  expect(await usual.titles("tea")).toEqual(["Green"]);
  expect(usual.stdout).toContain("Left out diary, as it is a folder with no --base-url");
  expect(usual.bytes).not.toMatch(new RegExp(`uokka|brafish|ombat|wiki|diary|${wiki.port}/`));

  const named = await exported("--source", "wiki", "--source", "diary");
  expect(await named.titles("tea")).toEqual(["Secret quokka", "diary.txt"]);
  expect((await named.index.search("tea", { facets: true })).facets.source).toEqual({ diary: 1, wiki: 1 });
  expect(named.bytes).not.toContain("numbat");
  expect((await run("export", "static", bundle, "--source", "wiky")).stderr).toContain('did you mean "wiki"');
});

test("credentials that were given for one run keep a source private", async () => {
  const site = await startSite({
    "/": ({ headers }) => (headers.cookie ? secret("quokka") : page("Home", "<p>tea</p>")),
  });
  const { run, bundle } = await newDatabase();
  await run("crawl", site.url());
  await run("crawl", "--header", "Cookie: session=numbat");
  expect((await run("export", "static", bundle)).stderr).toContain("it was crawled with credentials");
});

test("text that was fetched with credentials stays out until a public crawl has replaced it", async () => {
  const forMembers = ({ headers }) => (headers.cookie ? secret("quokka") : publicAnswer);
  let publicAnswer = page("Join", "<p>tea for members</p>");
  const site = await startLinkedSite({ "/club/": forMembers, "/green": page("Green", "<p>tea</p>") });
  const { run, exported } = await newDatabase();
  await run("crawl", site.url(), "--name", "shop");
  await run("crawl", site.url("/club/"), "--name", "club", "--header", "Cookie: session=numbat");
  await run("remove", "club");
  await run("reindex");
  publicAnswer = { status: 503 };
  await run("crawl", "--retries", "0");
  expect((await run("search", "quokka")).stdout).toContain("Secret quokka");
  const kept = await exported("--source", "shop");
  expect(kept.bytes).not.toContain("uokka");
  expect(kept.stdout).toContain("Left out 1 page whose stored text was fetched with credentials");

  publicAnswer = page("Join", "<p>tea for members</p>");
  await run("crawl");
  expect(await (await exported()).titles("tea")).toEqual(["Green", "Join"]);
});

test("where sources overlap, a page is as private as the narrowest that covers it", async () => {
  const site = await startSite({
    "/": hub("/green", "/staff/pay"),
    "/green": page("Green", "<p>tea</p>"),
    "/staff/": hub(),
    "/staff/pay": secret("quokka"),
    "/staff/jobs/": page("Jobs", "<p>tea</p>"),
  });
  const { run, exported } = await newDatabase();
  const config = scratch({
    "itsy.toml": `[[source]]\nseed = "${site.url("/staff/")}"\nheader = "Authorization: Bearer numbat"
      [[source]]\nseed = "${site.url()}"\n[[source]]\nseed = "${site.url("/staff/jobs/")}"`,
  });
  await run("crawl", "--config", join(config, "itsy.toml"));
  expect((await run("search", "quokka")).stdout).toContain("Secret quokka");
  const { titles, bytes } = await exported();
  expect(await titles("tea")).toEqual(["Green", "Jobs"]);
  expect(bytes).not.toContain("uokka");
});
