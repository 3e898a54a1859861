import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commandIn, newLocation, pathOf, scratch, until } from "../support/itsy.ts";
import { ADMIN, startServer } from "../support/server.ts";
import { filler, hub, manyPages, note, page, startLinkedSite, startSite } from "../support/site.ts";

async function serve(args, { files = {}, env = {}, before = async (_run, _folder) => {} } = {}) {
  const { db, opensearch } = await newLocation();
  const flags = ["--db", db, ...(opensearch ? ["--opensearch", opensearch] : [])];
  const itsy = commandIn(scratch(files));
  await before((...command) => itsy.run(...command, ...flags), itsy.folder);
  // Waiting for several crawls would use up the rate limit.
  const server = await startServer([...args, ...flags, "--rate-limit", 0], { itsy, env });
  const get = async (path) => (await server.admin(path)).json();
  const post = (path, json = undefined) => server.admin(path, { method: "POST", json });
  const edit = (source, json) => server.admin(`sources?source=${source}`, { method: "PATCH", json });
  return { ...server, get, post, edit };
}

test("an edit changes only what may be set from outside, and neither shows nor loses a secret", async () => {
  const site = await startSite({
    "/": ({ headers }) => (headers["x-key"] ? hub("/a") : { status: 401 }),
    "/a": note("assam"),
  });
  const toml = `[[source]]\nseed = "${site.url()}"\nmax-pages = 9\nheader = "X-Key: hunter2"\nuser-agent = "\${AGENT}"\n`;
  const { get, edit, ask, search, settled } = await serve([site.url()], {
    files: { "itsy.toml": toml },
    env: { AGENT: "hunter3" },
    before(run, folder) {
      mkdirSync(join(folder, "notes"));
      writeFileSync(join(folder, "notes", "a.md"), "# Note");
      return run("crawl", "./notes", "--exclude", "*.txt", "--readers", "group:hr");
    },
  });
  await settled();
  expect((await get(`sources?source=${site.url()}`)).options).toMatchObject({
    maxPages: { value: 9, setBy: "file", isEditable: false },
    header: { value: ["X-Key"] },
    exclude: { value: null, isEditable: true },
  });
  expect((await ask(`/admin/source?source=${site.url()}`, { headers: ADMIN })).text).not.toContain("hunter");

  const refusals = [
    [site.url(), { maxPages: 1 }, "is set in itsy.toml"],
    [site.url(), { cookies: "cookies.txt" }, "cookies"],
    [site.url(), { allowPrivate: true }, "allowPrivate"],
    [site.url(), { content: "div[" }, "not a CSS selector"],
    [site.url(), { name: "Notes" }, "already called"],
    ["notes", { exclude: null }, "only from the command line"],
    ["notes", { readers: [] }, "null clears it"],
  ];
  for (const [source, changes, cause] of refusals) expect((await edit(source, changes)).json().error).toContain(cause);
  expect((await edit("notes", { refresh: "02:00" })).json()).toMatchObject({
    options: { refresh: { value: "02:00" }, readers: { value: ["group:hr"] } },
    isRefreshing: false,
  });

  await edit(site.url(), { exclude: ["/a"] });
  await settled();
  expect([(await search("assam")).total, site.requests.at(-1).headers["x-key"]]).toEqual([0, "hunter2"]);
});

test("a crawl gives way to an edit and to a removal, and goes on with its other sources", async () => {
  let isStuck = true;
  const slowly = (word) => () => (isStuck ? new Promise(() => {}) : note(word));
  const [kept, removed] = [
    await startLinkedSite({ "/a": slowly("assam") }),
    await startLinkedSite({ "/b": slowly("bancha") }),
  ];
  const { get, post, edit, admin, search, settled } = await serve([kept.url(), removed.url()]);
  await until(() => kept.hits("/a") === 1 && removed.hits("/b") === 1);
  expect((await edit(kept.url(), { name: "kept" })).status).toBe(200);
  await until(() => kept.hits("/a") === 2 && removed.hits("/b") === 2);
  isStuck = false;
  expect((await admin(`sources?source=${removed.url()}`, { method: "DELETE" })).status).toBe(200);
  await settled();
  expect((await search("assam")).total).toBe(1);

  await post("refresh");
  await until(() => kept.hits("/a") === 4);
  await settled();
  expect((await get("status")).sources).toMatchObject([{ name: "kept", state: "finished" }]);
  expect((await admin("crawl", { method: "DELETE" })).json()).toEqual({ stopped: false });
});

test("accepting a refresh lets through what was reviewed, and nothing worse", async () => {
  const site = await startLinkedSite(manyPages(30));
  const { get, post, search, settled } = await serve([site.url()]);
  const held = `held-back?source=${site.url()}`;
  const lose = (from, to) => {
    for (let i = from; i < to; i++) delete site.routes[`/p${i}`];
  };
  const pagesAfter = async (path) => {
    await post(path);
    await settled();
    return (await search("shared")).total;
  };
  await settled();
  lose(0, 12);
  expect(await pagesAfter(`refresh?source=${site.url()}`)).toBe(30);
  const { version, pages } = await get(held);
  expect([pages.length, pages[0]]).toEqual([12, { url: site.url("/p0"), change: "removed", detail: "it answers 404" }]);

  lose(12, 25);
  expect(await pagesAfter(`${held}&version=${version}`)).toBe(30);
  expect((await post(`${held}&version=${version}`)).status).toBe(409);
  expect(await pagesAfter(held)).toBe(5);
  expect((await get(held)).error).toContain("no refresh");
});

test("the remedy for a missing page brings it in, and a block's preview has its copies", async () => {
  const [other, twin] = [
    await startSite({ "/x": note("xylem") }, { host: "127.0.0.2" }),
    page("Twin", `<p>${filler(1)}</p>`),
  ];
  const site = await startSite({
    "/docs/": hub("/docs/a", "/docs/twin", "/docs/copy", "/about", other.url("/x")),
    "/docs/a": note("assam", "/docs/deep"),
    "/docs/deep": note("darjeeling"),
    "/docs/twin": twin,
    "/docs/copy": twin,
    "/about": note("about"),
  });
  const { ask, get, post, settled, itsy } = await serve([]);
  await post("sources", { seed: site.url("/docs/"), maxDepth: 1, readers: ["group:hr"] });
  await settled();
  const { pages } = await get(`blocks/preview?pattern=${site.url("/docs/twin")}`);
  expect(pages.map(({ url, isCopy }) => [pathOf(url), isCopy])).toEqual([
    ["/docs/copy", true],
    ["/docs/twin", false],
  ]);
  expect((await post("blocks", { pattern: site.url("/docs/twin") })).json().pages).toBe(2);

  for (const [url, remedy] of [
    [site.url("/docs/copy"), { action: "unblock", patterns: [site.url("/docs/twin")] }],
    [site.url("/docs/deep"), { action: "edit", options: { maxDepth: 2 } }],
    [site.url("/about"), { action: "edit", options: { scope: "host" } }],
    [other.url("/x"), { action: "add", options: { maxDepth: 0, readers: ["group:hr"] } }],
  ]) {
    expect((await post("bring-in", { url })).json(), url).toEqual(remedy);
    await settled();
    expect((await get(`why?url=${url}`)).state, url).toBe("indexed");
  }
  expect((await ask("/admin", { headers: ADMIN })).text).toContain(`1 page · <bdi>${other.url("/x")}</bdi>`);
  expect((await post("bring-in", { url: `file://${itsy.folder}/notes.md` })).status).toBe(400);
});

test("a template's broken link is listed once, and the CSV has it for every page", async () => {
  const paths = Array.from({ length: 21 }, (_, i) => `/p${i}`);
  const pages = paths.map((path, i) => [path, page(path, `<p>${filler(i)}</p><a href="/gone">=Index</a>`)]);
  const site = await startLinkedSite(Object.fromEntries(pages));
  const { get, admin, settled } = await serve([site.url()]);
  await settled();
  const link = { from: site.url("/p0"), title: "/p0", text: "=Index", to: site.url("/gone"), status: "404" };
  expect(await get("broken-links")).toEqual({ total: 1, pages: 1, links: [{ ...link, linkingPages: 21 }] });
  expect((await admin("broken-links?csv=true")).text.match(/,'=Index,/g)).toHaveLength(21);
});
