import { join } from "node:path";
import { expect, test } from "vitest";
import { open } from "../../src/index.ts";
import { hostFolder, openBundle } from "../support/bundle.ts";
import { commandIn, newLocation, pathOf, ranked, scratch } from "../support/itsy.ts";
import { ADMIN, startServer } from "../support/server.ts";
import { filler, page, startLinkedSite } from "../support/site.ts";

const PAGES = {
  "/leave": page("Annual leave", `<p>Annual leave is thirty days a year.</p><p>${filler(1)}</p>`),
  "/vpn": page("VPN", `<p>The vpn needs a key.</p><p>${filler(2)}</p>`),
  "/blog/vpn": page("News", `<p>We have a new vpn.</p><p>${filler(3)}</p>`),
  "/help": page("Help desk", `<p>${filler(4)}</p>`),
};
const SYNONYM = { kind: "synonym", words: ["holiday", "annual leave"] };
const BOOST = { kind: "boost", glob: "/blog/**", factor: 100 };

async function intranet(tomlOf = (_site) => "") {
  const [site, { db, opensearch }] = [await startLinkedSite(PAGES), await newLocation()];
  const itsy = commandIn(scratch({ "itsy.toml": tomlOf(site) }));
  const flags = ["--db", db, ...(opensearch ? ["--opensearch", opensearch] : [])];
  const server = await startServer([site.url(), ...flags], { itsy });
  await server.settled();
  const add = (json) => server.admin("curations", { method: "POST", json });
  const paths = async (q) => (await server.search(q)).hits.map(({ url }) => pathOf(url));
  return { ...server, site, db, opensearch, flags, add, paths };
}

test("a stored synonym, pin or boost holds from the next search in every process, and in a backup", async () => {
  const { site, db, opensearch, flags, itsy, admin, add, paths } = await intranet();
  const engine = await open(db, { opensearch });
  try {
    expect([await ranked(engine, "holiday"), await paths("vpn")]).toEqual([[], ["/vpn", "/blog/vpn"]]);
    const preview = (
      await admin("curations/preview", { method: "POST", json: { q: "holiday", curation: SYNONYM } })
    ).json();
    expect([preview.before.total, preview.after.total, await paths("holiday")]).toEqual([0, 1, []]);

    const pin = { kind: "pin", query: "printer", url: site.url("/help#top") };
    const [synonym, ...others] = await Promise.all([SYNONYM, BOOST, pin].map(add));
    expect(others.map(({ status }) => status)).toEqual([201, 201]);
    const expected = [["/leave"], ["/blog/vpn", "/vpn"], ["/help"]];
    const queries = ["holiday", "vpn", "Printers"];
    expect(await Promise.all(queries.map(paths))).toEqual(expected);
    expect(await Promise.all(queries.map((q) => ranked(engine, q)))).toEqual(expected);
    expect((await itsy.json("search", "holiday", ...flags)).total).toBe(1);
    expect(JSON.stringify(await engine.ask("How many days of holiday?"))).toContain("thirty days");

    const bundle = join(itsy.folder, "bundle");
    await itsy.run("export", "static", bundle, ...flags);
    const exported = await openBundle(bundle, (await hostFolder(bundle)).url());
    expect(await Promise.all(queries.map((q) => ranked(exported, q)))).toEqual(expected);

    const backup = join(scratch(), "backup.db");
    // A cluster is backed up with pg_dump.
    if (!opensearch) await engine.backup(backup);
    await admin(`curations?id=${synonym.json().id}`, { method: "DELETE" });
    expect([await paths("holiday"), await ranked(engine, "holiday")]).toEqual([[], []]);
    if (opensearch) return;
    await itsy.run("restore", backup, ...flags);
    expect([await paths("holiday"), await ranked(engine, "holiday")]).toEqual([["/leave"], ["/leave"]]);
  } finally {
    await engine.close();
  }
});

test("a stored one wins over the file's for the same words or glob, and what could never hold is refused", async () => {
  const { site, admin, ask, add, paths } = await intranet(
    ({ url }) => `[search]\npins = { "VPN key" = "${url("/leave")}" }\nboost = { "/blog/**" = 100 }`,
  );
  expect([(await paths("vpn key"))[0], (await paths("vpn"))[0]]).toEqual(["/leave", "/blog/vpn"]);
  await add({ kind: "pin", query: "vpn  Key", url: site.url("/vpn") });
  await add({ kind: "pin", query: "vpn key", url: site.url("/help") });
  await add({ ...BOOST, factor: 0.5 });
  expect([(await paths("vpn key"))[0], (await paths("vpn"))[0]]).toEqual(["/help", "/vpn"]);

  for (const [curation, cause] of [
    [{ kind: "synonym", words: ["tea", "Tea"] }, "two different words"],
    [{ kind: "synonym", words: ["tea", "?"] }, "has no word in it"],
    [{ kind: "pin", query: "tea", url: site.url("/nowhere") }, "is not in the index"],
    [{ kind: "pin", query: "tea filetype:pdf", url: site.url("/vpn") }, "words alone"],
    [{ ...BOOST, factor: 0 }, "above 0"],
    [{ kind: "ban" }, "synonym, pin or boost"],
  ])
    expect((await add(curation)).json().error).toContain(cause);
  expect((await admin("curations?id=0", { method: "DELETE" })).status).toBe(404);
  expect((await admin("curations")).json().curations).toMatchObject([
    { kind: "boost", origin: "database" },
    { kind: "pin", origin: "database", url: site.url("/help") },
    { kind: "pin", origin: "config", overridden: true },
    { kind: "boost", origin: "config", overridden: true },
  ]);

  const { text } = await ask("/admin/tuning?q=%3Cb%3Etea&kind=synonym&words=%3Cb%3Etea,%3Ci%3Echai", {
    headers: ADMIN,
  });
  expect([text.includes("&lt;i&gt;chai"), /<[bi]>/.test(text)]).toEqual([true, false]);
});
