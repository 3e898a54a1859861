import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { commandIn, found, newEngine, newLocation, pathsIn } from "../support/itsy.ts";
import { hub, manyPages, moved, note, page, robots, startSite } from "../support/site.ts";

const PASSWORD = "hünter2 & +co";
const FIELDS = { user: "robot", password: PASSWORD };
const CONTROLS = '<input name="user"><input type="password" name="password">';

const fieldsOf = async (request) => Object.fromEntries(new URLSearchParams(await text(request)));
const cookieOf = (request, name) => new RegExp(`\\b${name}=(\\w+)`).exec(request.headers.cookie ?? "")?.[1];
const formPage = (controls, action = "/session") =>
  page(
    "Sign in",
    `<form action="/find"><input name="q"></form><form method="post" action="${action}">${controls}<button name="go" value="1">Go</button></form>`,
  );

/** A wiki whose form has a token for one use. A session lasts for `lifetime` pages, and then gets what `shutOut` gives. */
async function startWiki(pages, { lifetime = Number.POSITIVE_INFINITY, shutOut = undefined } = {}) {
  const wiki = { tries: 0, password: PASSWORD, sessions: new Map() };
  let tokens = 0;
  const form = () => ({
    headers: { "set-cookie": `csrf=t${++tokens}; Path=/` },
    body: formPage(`<input type="hidden" name="csrf" value="t${tokens}">${CONTROLS}`),
  });
  const guarded = (body) => (request) => {
    const session = cookieOf(request, "sid");
    if (!(wiki.sessions.get(session) > 0)) return (shutOut ?? (() => moved(`/login?next=${request.url}`)))(form);
    wiki.sessions.set(session, wiki.sessions.get(session) - 1);
    return body;
  };
  const all = { "/": hub(...Object.keys(pages), "/logout"), ...pages };
  const site = await startSite({
    ...Object.fromEntries(Object.entries(all).map(([path, body]) => [path, guarded(body)])),
    "*": (request) => (request.url.startsWith("/login") ? form() : { status: 404 }),
    "/logout": () => {
      wiki.sessions.clear();
      return moved("/login");
    },
    async "/session"(request) {
      const { csrf, user, password, go } = await fieldsOf(request);
      const session = `s${++wiki.tries}`;
      if (csrf !== cookieOf(request, "csrf") || !go) return { status: 403 };
      if (user !== FIELDS.user || password !== wiki.password) return form();
      wiki.sessions.set(session, lifetime);
      return { status: 303, headers: { location: "/", "set-cookie": `sid=${session}; Path=/` } };
    },
  });
  return Object.assign(wiki, site);
}

async function crawlWith(site, login = {}, engine = undefined) {
  const crawler = engine ?? (await newEngine());
  const summary = await crawler.crawl([site.url()], { login: { url: "/login", fields: FIELDS, ...login }, retries: 0 });
  return { engine: crawler, summary, error: summary.sources[0].error };
}

describe("a sign-in form", () => {
  test("is sent once, with its token and its button, and no link signs the crawler out", async () => {
    const wiki = await startWiki({ "/vpn": note("wireguard") });
    const { engine, error } = await crawlWith(wiki);
    expect([error, wiki.tries, wiki.hits("/logout")]).toEqual([null, 1, 0]);
    expect(await pathsIn(engine)).toEqual(["/", "/vpn"]);
  });

  test.each([
    ["a redirect", undefined],
    ["the form itself", (form) => form()],
    ["401", () => ({ status: 401 })],
    ["403", () => ({ status: 403 })],
    ["404", () => ({ status: 404 })],
  ])("is sent again when an ended session gets %s, and no page is lost", async (_, shutOut) => {
    const wiki = await startWiki(manyPages(60), { lifetime: 20, shutOut });
    const { engine, error, summary } = await crawlWith(wiki);
    expect([error, summary.pages, summary.failed]).toEqual([null, 61, 0]);
    expect(await found(engine, "shared")).toHaveLength(60);
    expect(wiki.tries).toBeGreaterThan(2);
    expect(wiki.tries).toBeLessThan(8);
    expect((await crawlWith(wiki, {}, engine)).summary).toMatchObject({ pages: 61, removed: 0, updated: 0 });
  });

  test("is not sent again for pages that are forbidden or missing", async () => {
    const refused = Array.from({ length: 20 }, (_, i) => [`/x${i}`, { status: i % 2 ? 403 : 404 }]);
    const wiki = await startWiki({ ...manyPages(3), ...Object.fromEntries(refused) });
    const { summary } = await crawlWith(wiki);
    expect([summary.pages, summary.failed, wiki.tries]).toEqual([4, 20, 1]);
  });

  test("is tried once with a wrong password, and the pages stay", async () => {
    const wiki = await startWiki(manyPages(20));
    const { engine } = await crawlWith(wiki);
    wiki.password = "changed";
    const { error, summary } = await crawlWith(wiki, {}, engine);
    expect(error).toContain(`signing in at ${wiki.url("/login")} failed: the site shows the form again`);
    expect([summary.pages, wiki.tries]).toEqual([21, 2]);
  });

  test("that fails in mid-crawl fails the source, and the pages stay", async () => {
    const wiki = await startWiki(manyPages(40), { lifetime: 15 });
    const { engine } = await crawlWith(wiki);
    const [submit, before] = [wiki.routes["/session"], wiki.tries];
    wiki.routes["/session"] = (request) => submit(request).finally(() => (wiki.password = "changed"));
    const { error, summary } = await crawlWith(wiki, {}, engine);
    expect(error).toContain("signing in again");
    expect([summary.pages, wiki.tries - before]).toEqual([41, 2]);
  });

  test("opens a robots.txt that is behind it, and the private part of an open site", async () => {
    const wiki = await startWiki({
      "/a": note("a"),
      "/b": note("b"),
      "/robots.txt": robots("User-agent: *", "Disallow: /b"),
    });
    wiki.routes["/"] = hub("/a", "/b");
    expect(await pathsIn((await crawlWith(wiki)).engine)).toEqual(["/", "/a"]);
  });

  test.each([
    ["a misspelt field", { fields: { user: "robot", pasword: "x" } }, 'has no field "pasword", but has user, password'],
    ["a page without one", { url: "/nothing" }, "/nothing answers 404"],
  ])("is not sent with %s", async (_, login, cause) => {
    const wiki = await startWiki({});
    expect((await crawlWith(wiki, login)).error).toContain(cause);
    expect(wiki.tries).toBe(0);
  });

  test("may ask for the user and the password in turn", async () => {
    const wiki = await startWiki({ "/vpn": note("wireguard") });
    wiki.routes["/login"] = formPage('<input name="user">', "/next");
    wiki.routes["/next"] = async (request) => ({
      headers: { "set-cookie": "csrf=t0" },
      body: formPage(
        `<input type="hidden" name="csrf" value="t0"><input type="hidden" name="user" value="${(await fieldsOf(request)).user}"><input type="password" name="password">`,
      ),
    });
    expect(await pathsIn((await crawlWith(wiki)).engine)).toEqual(["/", "/vpn"]);
  });

  test("may be at a sign-in service, which sends the crawler back", async () => {
    const service = await startSite({}, { host: "127.0.0.2" });
    const wiki = await startWiki({ "/vpn": note("wireguard") }, { shutOut: () => moved(service.url("/auth?state=7")) });
    service.routes["/auth?state=7"] = async (request) => {
      if (request.method === "GET") return formPage(CONTROLS, "");
      return (await fieldsOf(request)).password === PASSWORD ? moved(wiki.url("/back?code=9")) : { status: 401 };
    };
    wiki.routes["/back?code=9"] = () => {
      wiki.sessions.set("s0", 100);
      return { status: 302, headers: { location: "/", "set-cookie": "sid=s0; Path=/" } };
    };
    expect(await pathsIn((await crawlWith(wiki, { url: service.url("/auth") })).engine)).toEqual(["/", "/vpn"]);
  });

  test.each(["its action", "a redirect"])("is not sent to another site by %s", async (way) => {
    const [wiki, other] = [await startWiki({}), await startSite({ "*": hub() })];
    if (way === "its action") wiki.routes["/login"] = formPage(CONTROLS, other.url("/take"));
    else wiki.routes["/session"] = moved(other.url("/take"), 307);
    expect((await crawlWith(wiki)).error).toContain(`it leads to ${other.url("")}`);
    expect(other.requests).toEqual([]);
  });
});

test("a password is not stored or shown, and a crawl without it says so and keeps the pages", async () => {
  const [wiki, itsy, { db, opensearch = "" }] = [await startWiki(manyPages(2)), commandIn(), await newLocation()];
  wiki.password = "tr0ub4dor";
  const env = { ITSY_DB: opensearch ? db : itsy.db, ITSY_OPENSEARCH: opensearch };
  const run = (args, more = {}) => itsy.start(args, { env: { ...env, ...more } }).done;
  const configure = (login) =>
    writeFileSync(join(itsy.folder, "itsy.toml"), `[[source]]\nseed = "${wiki.url()}"\n${login}\n`);
  configure(`login = { url = "/login?key=\${SECRET}", fields = { user = "robot", password = "\${SECRET}" } }`);
  const runs = [
    await run(["crawl"], { SECRET: wiki.password }),
    await run(["status"]),
    await run(["status", "--json"]),
  ];
  expect(runs.map(({ status }) => status)).toEqual([0, 0, 0]);
  expect(runs[1].stdout).toMatch(/login +\/login\n/);
  expect((await run(["crawl"])).stderr).toContain("needs the environment variable SECRET");

  configure(`login = { url = "/login", fields = "${wiki.password}" }`);
  runs.push(await run(["crawl"]));
  expect(runs[3].stderr).toContain("login in [[source]] number 1 must be as in");
  rmSync(join(itsy.folder, "itsy.toml"));
  const elsewhere = await commandIn().start(["crawl"], { env }).done;
  expect([elsewhere.status, elsewhere.stderr]).toEqual([1, expect.stringContaining("fields that are never stored")]);
  expect(JSON.parse((await run(["status", "--json"])).stdout).pages).toBe(3);

  const files = readdirSync(itsy.folder).map((name) => readFileSync(join(itsy.folder, name), "latin1"));
  expect(JSON.stringify([runs, files])).not.toContain(wiki.password);
});
