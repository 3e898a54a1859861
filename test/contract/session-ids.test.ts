import { describe, expect, test } from "vitest";
import { zip } from "../support/documents.ts";
import { found, newEngine, pathsIn } from "../support/itsy.ts";
import { filler, hub, linksTo, moved, page, sitemap, startSite, typed } from "../support/site.ts";

const ITEMS = Array.from({ length: 15 }, (_, i) => `item${i}`);

/** Each visit to the home page starts a session, whose id stays in the links from there. */
async function startShop({ footer = (_session) => "", expired = undefined } = {}) {
  let sessions = 0;
  const idOf = (number) => `9f3c2a7b${number}e`;
  return startSite({
    "/": () => hub(`/shop/${idOf(++sessions)}/item0`),
    "*": ({ url }) => {
      const [, , session, item] = url.split("/");
      if (expired && session !== idOf(sessions)) return expired;
      return page(item, `<p>stock ${filler(ITEMS.indexOf(item))} ${footer(session)}</p>${linksTo(...ITEMS)}`);
    },
  });
}

describe("a site with session ids in its paths", () => {
  let clock = 0;
  test.each([
    ["stay valid", {}],
    ["are printed on its pages", { footer: (session) => `Session ${session}` }],
    ["are printed with the time", { footer: (session) => `Session ${session}, at 12:${++clock}` }],
    ["expire", { expired: { status: 404 } }],
    ["expire with a redirect", { expired: moved("/") }],
  ])("that %s keeps the pages of its latest session alone", async (_, behaviour) => {
    const [site, engine] = [await startShop(behaviour), await newEngine()];
    await engine.crawl([site.url()]);
    for (let refresh = 0; refresh < 3; refresh++) {
      const summary = await engine.crawl();
      expect(summary).toMatchObject({ pages: 16, added: 15, removed: 15, sources: [{ error: null }] });
    }
    expect((await pathsIn(engine)).filter((path) => !path.includes("b4e/"))).toEqual(["/"]);
    expect(await found(engine, "stock")).toHaveLength(15);
    expect((await engine.check()).problems).toEqual([]);
  });
});

test("a page with a random address stays if it is listed, or if its text is its own", async () => {
  const invoice = (amount) => page("Invoice", `<p>Amount due: ${amount}</p>`);
  const old = { "/bill/a1b2c3d4e5": invoice(12), "/bill/f6a7b8c9d0": invoice(13), "/bill/0listed999": invoice(14) };
  const site = await startSite({ "/": hub(...Object.keys(old)), ...old, "/bill/e1e2e3e4e5": invoice(14) });
  site.routes["/sitemap.xml"] = sitemap(site.url("/bill/0listed999"));
  const engine = await newEngine();
  await engine.crawl([site.url()]);
  site.routes["/"] = hub("/bill/e1e2e3e4e5");
  expect(await engine.crawl()).toMatchObject({ pages: 5, added: 1, removed: 0 });
  site.routes["/"] = hub("/bill/9new9new9n");
  site.routes["/bill/9new9new9n"] = invoice(15);
  expect(await engine.crawl()).toMatchObject({ pages: 5, added: 1, removed: 1 });
  expect(await engine.why(site.url("/bill/e1e2e3e4e5"))).toMatchObject({ reason: "trap" });
});

test("the same file in two numbered archives is no session's copy", async () => {
  const release = () => typed("application/zip", zip({ "notes.txt": "tea" }));
  const site = await startSite({ "/": hub("/1.zip", "/2.zip"), "/1.zip": release(), "/2.zip": release() });
  const engine = await newEngine();
  await engine.crawl([site.url()]);
  Object.assign(site.routes, { "/": hub("/1.zip", "/2.zip", "/news"), "/news": page("News", "news") });
  expect(await engine.crawl()).toMatchObject({ pages: 6, added: 1, removed: 0 });
});
