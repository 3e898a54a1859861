import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { commandIn, newEngine, scratch, until } from "./support/itsy.ts";
import { ADMIN, serveSite, startServer } from "./support/server.ts";
import { hub, manyPages, note, page, startLinkedSite, startSite } from "./support/site.ts";

const TEAS = {
  "/sencha": page("Sencha", '<p>A green tea from Japan.</p><h2 id="brewing">Brewing</h2><p>Use cooler water.</p>'),
  "/assam": page("Assam", "<p>A black tea from India.</p>"),
};
const FORM = { "content-type": "application/x-www-form-urlencoded" };

async function signIn({ ask }, role, token) {
  const { headers } = await ask("/sign-in", { method: "POST", headers: FORM, body: `role=${role}&token=${token}` });
  return { cookie: headers["set-cookie"][0].split(";")[0] };
}

describe("serving", () => {
  test("pages can be found while their site is still being crawled", async () => {
    let release: (html: string) => void = () => {};
    const site = await startLinkedSite({ ...TEAS, "/slow": () => new Promise((resolve) => (release = resolve)) });
    const { ask, search, settled } = await startServer([site.url()]);
    await until(async () => (await search("sencha")).total > 0);
    expect((await ask("/?q=oolong")).text).toMatch(/crawl is under way|Reading the first pages/);
    release(note("oolong"));
    await settled();
    expect((await search("oolong")).total).toBe(1);
  });

  test("an empty server says how to fill it, and sees what another process commits", async () => {
    const { ask, search, itsy } = await startServer();
    expect((await ask("/")).text).toContain("Nothing is indexed yet");
    const site = await startLinkedSite(TEAS);
    await itsy.run("crawl", site.url());
    expect((await search("japan")).hits).toEqual((await itsy.json("search", "japan")).hits);
    await itsy.run("block", site.url("/sencha"));
    expect((await search("japan")).total).toBe(0);
  });

  test("--refresh crawls again by itself", async () => {
    const { site, search } = await serveSite(TEAS, ["--refresh", "1s", "--rate-limit", 0]);
    site.routes["/assam"] = note("malty");
    await until(async () => (await search("malty")).total === 1);
    expect((await search("india")).total).toBe(0);
  });

  test("a backup is taken and brought back under a running server", async () => {
    const { site, itsy, search } = await serveSite(TEAS);
    expect((await itsy.run("backup", "copy.db")).status).toBe(0);
    await itsy.run("remove", site.url());
    expect((await search("tea")).total).toBe(0);
    expect((await itsy.run("restore", "copy.db")).status).toBe(0);
    expect((await search("tea")).total).toBe(2);
  });

  test("SIGTERM finishes a request in flight, and is no failure", async () => {
    const { url, child, done, ask } = await serveSite(TEAS);
    const socket = connect(Number(new URL(url).port), "127.0.0.1");
    await once(socket, "connect");
    socket.write("GET /api/search?q=japan HTTP/1.1\r\nHost: localhost\r\n");
    await ask("/healthz");
    child.kill("SIGTERM");
    await until(() =>
      ask("/healthz").then(
        () => false,
        () => true,
      ),
    );
    socket.write("\r\n");
    expect(await text(socket)).toMatch(/^HTTP\/1.1 200.*"Sencha"/s);
    expect((await done).status).toBe(0);
  });

  test("a port that is in use is named", async () => {
    const { port } = await startSite({});
    const { status, stderr } = await commandIn().run("serve", "--port", port);
    expect([status, stderr]).toEqual([1, expect.stringContaining(`port ${port} is in use`)]);
  });
});

describe("the API", () => {
  test("takes a search's flags as parameters, and suggests", async () => {
    const { ask, search } = await serveSite(TEAS);
    expect((await search("tea", { limit: "1", offset: "1" })).hits).toHaveLength(1);
    expect((await search("tea", { filter: "india" })).hits[0].title).toBe("Assam");
    expect((await search("japn", { correct: "false" })).total).toBe(0);
    expect((await search("green jap", { prefix: "true", match: "all" })).total).toBe(1);
    expect((await ask("/api/suggest?q=green+j")).json()).toEqual({ suggestions: ["green japan"] });
  });

  test("refuses what is past a limit, and names the limit", async () => {
    const { ask, admin } = await startServer();
    const refusals = [
      await ask("/api/search"),
      await ask("/api/search?q=a&q=b"),
      await ask("/api/search?q=a&match=some"),
      await ask(`/api/search?q=${"%E8%8C%B6".repeat(4097)}`),
      await ask("/api/search?q=a&offset=995"),
      await admin("blocks", { method: "POST", json: { pattern: "x".repeat(70_000) } }),
      await ask("/api/nothing"),
    ];
    expect(refusals.map(({ status, json }) => `${status} ${json().error}`)).toEqual(
      [/^400 q: /, /^400 q: .*once/, /^400 match: /, /^400 .*4096/, /^400 .*1000/, /^413 .*65536/, /^404 /].map(
        (pattern) => expect.stringMatching(pattern),
      ),
    );
  });

  test("limits each client's rate, and believes only a trusted proxy about who that is", async () => {
    const statuses = async (args) => {
      const { ask } = await startServer(["--rate-limit", 2, ...args]);
      const all: number[] = [];
      for (const client of ["10.0.0.1", "10.0.0.1", "10.0.0.1", "10.0.0.2"])
        all.push((await ask("/api/search?q=a", { headers: { "x-forwarded-for": client } })).status);
      return [...all, (await ask("/healthz")).status];
    };
    expect(await statuses([])).toEqual([200, 200, 429, 429, 200]);
    expect(await statuses(["--trust-proxy", "127.0.0.1"])).toEqual([200, 200, 429, 200, 200]);
  });

  test("describes itself to programs, browsers and Prometheus", async () => {
    const { url, ask } = await serveSite(TEAS, ["--title", "Tea & cake"]);
    const { paths } = (await ask("/openapi.json")).json();
    expect(paths["/api/search"].get.parameters.map(({ name }) => name)).toContain("filter");
    expect((await ask("/opensearch.xml")).text).toContain(`<ShortName>Tea &amp; cake</ShortName>`);
    expect((await ask("/opensearch.xml")).text).toContain(`template="${url}/?q={searchTerms}"`);
    await until(async () => /^itsy_pages 3$/m.test((await ask("/metrics")).text));
    expect((await ask("/metrics")).text).toContain('itsy_http_requests_total{route="/opensearch.xml",status="200"} 2');
    expect(gzipSync((await ask("/widget.js")).text).length).toBeLessThan(15_000);
  });
});

describe("the page", () => {
  test("links to sections, pages through all hits, and shows the stored text", async () => {
    const { site, ask } = await serveSite({ ...TEAS, ...manyPages(25) });
    expect((await ask("/?q=cooler")).text).toContain(`href="${site.url("/sencha#brewing")}"`);
    const titles: string[] = [];
    for (const number of [1, 2, 3]) {
      const html = (await ask(`/?q=shared&page=${number}`)).text;
      titles.push(...Array.from(html.matchAll(/>(Page \d+)<\/a>/g), ([, title]) => title));
      expect(html.includes('rel="next"')).toBe(number < 3);
    }
    expect([titles.length, new Set(titles).size]).toEqual([25, 25]);
    expect((await ask(`/copy?url=${site.url("/sencha")}`)).text).toContain("Use cooler water.");
    expect((await ask(`/copy?url=${site.url("/none")}`)).status).toBe(404);
  });

  test("crawled and typed text stays text", async () => {
    const markup = '"><script>alert(1)</script>';
    const itsy = commandIn();
    const engine = await newEngine({}, itsy.db);
    await engine.put([{ url: `javascript:alert(1)//${markup}`, title: markup, text: `tea ${markup}` }]);
    const { ask } = await startServer([], { itsy });
    const typed = encodeURIComponent(markup);
    const paths = [`/?q=tea+${typed}`, `/?q=tea&site=${typed}`, `/copy?url=javascript:alert(1)//${typed}`];
    for (const path of [...paths, "/admin/searches", `/admin/pages?url=${typed}`]) {
      const { text: html, headers } = await ask(path, { headers: ADMIN });
      expect(html, path).not.toMatch(/<script>alert|href="javascript:/);
      expect(headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';/);
    }
  });

  test("works under a path prefix, whether or not the proxy takes it off", async () => {
    const { ask } = await serveSite(TEAS, ["--public-url", "https://example.com/find"]);
    for (const path of ["/find/?q=tea", "/find?q=tea", "/?q=tea"]) {
      const html = (await ask(path, { headers: { host: "example.com" } })).text;
      const own = Array.from(html.matchAll(/(?:href|src|action)="(?!http)([^"]*)/g), ([, link]) => link);
      expect([html.includes("Sencha"), own.filter((link) => !link.startsWith("/find/"))]).toEqual([true, []]);
    }
    expect((await ask("/opensearch.xml")).text).toContain("https://example.com/find/?q=");
  });

  test("takes its name and colour from itsy.toml", async () => {
    const itsy = commandIn(scratch({ "itsy.toml": '[serve]\ntitle = "Tea room"\ncolor = "#7c3aed"\n' }));
    expect((await (await startServer([], { itsy })).ask("/")).text).toMatch(/<title>Tea room<.*--brand:#7c3aed/s);
  });
});

describe("a folder", () => {
  const linkIn = ({ text: html }) => `/${/class="open" href="\.\/([^"]*)/.exec(html)[1]}`;

  test("its hits open, with no script of theirs, and no other file does", async () => {
    const folder = scratch({
      "a 100% #1.html": page("Sencha", "<p>steamed</p><script>alert(1)</script>"),
      "guide.md": "# Guide\n\nHello.\n\n## Brewing\n\n| Tea | Water |\n| - | - |\n| Gyokuro | lukewarm |\n",
      "pot.bin": "\0\x01",
      ".secret.txt": "hidden",
    });
    const { ask, settled, itsy } = await startServer([folder]);
    await settled();
    const link = linkIn(await ask("/?q=steamed"));
    const { text: html, headers } = await ask(link);
    expect([html.includes("steamed"), headers["content-security-policy"]]).toEqual([
      true,
      expect.stringMatching(/^sandbox; /),
    ]);
    expect((await ask(linkIn(await ask("/?q=pot")))).headers["content-disposition"]).toBe("attachment");
    const [copy, fragment] = linkIn(await ask("/?q=lukewarm")).split("#");
    expect((await ask(copy)).text).toMatch(new RegExp(`id="${fragment}".*<td>.*lukewarm`, "s"));

    const secret = `${folder}/.secret.txt`;
    await (await newEngine({}, itsy.db)).put([{ url: `file://${secret}`, title: "Claim", text: "mine" }]);
    for (const path of [`/file${secret}`, `${link}/../.secret.txt`, `/file${itsy.db}`, `/file${folder}/`])
      expect((await ask(path)).status, path).toBe(404);
    await itsy.run("block", join(folder, "a 100% #1.html"));
    expect((await ask(link)).status).toBe(404);
  });

  test("--watch follows it while the server takes other crawls", async () => {
    const folder = scratch({ "a.txt": "sencha" });
    const { search, admin, settled } = await startServer([folder, "--watch"]);
    await settled();
    writeFileSync(join(folder, "b.txt"), "hojicha");
    await until(async () => (await search("hojicha")).total === 1);
    await admin("sources", { method: "POST", json: { seed: (await startLinkedSite(TEAS)).url() } });
    await settled();
    expect((await admin("crawl")).json().last.error).toBeNull();
    expect((await search("india")).total).toBe(1);
  });
});

describe("access", () => {
  test("only known hosts are answered, and only named origins may read", async () => {
    const { ask } = await startServer(["--allow-host", "search.test", "--cors", "https://docs.test"]);
    const statusFor = async (host) => (await ask("/api/search?q=a", { headers: { host } })).status;
    expect(await Promise.all(["localhost:1", "SEARCH.test", "other.test"].map(statusFor))).toEqual([200, 200, 403]);
    const allowed = async (path, origin) =>
      (await ask(path, { headers: { origin, ...ADMIN } })).headers["access-control-allow-origin"];
    expect(await allowed("/api/search?q=a", "https://docs.test")).toBe("https://docs.test");
    expect(await allowed("/api/search?q=a", "https://other.test")).toBeUndefined();
    expect(await allowed("/api/admin/crawl", "https://docs.test")).toBeUndefined();
  });

  test("an address beyond loopback needs a token or --public", async () => {
    const { status, stderr } = await commandIn().start(["serve", "--host", "0.0.0.0"], {
      env: { ITSY_ACCESS_TOKEN: "" },
    }).done;
    expect([status, stderr]).toEqual([2, expect.stringMatching(/ITSY_ACCESS_TOKEN.*--public/)]);
  });

  test("the owner's view is shut without its token", async () => {
    const shut = await startServer([], { env: { ITSY_ADMIN_TOKEN: "" } });
    expect((await shut.ask("/api/admin/status", { headers: { authorization: "Bearer " } })).status).toBe(403);
    const { ask } = await startServer([], { env: { ITSY_ACCESS_TOKEN: "visitor" } });
    for (const path of ["/admin", "/admin/searches", "/api/admin/status", "/api/%61dmin/status", "/api/admin/x"])
      expect((await ask(path, { headers: { authorization: "Bearer visitor" } })).status, path).toBe(401);
  });

  test("with an access token, a header or a sign-in lets a visitor in", async () => {
    const { ask } = await serveSite(TEAS, [], { env: { ITSY_ACCESS_TOKEN: "visitor" } });
    for (const path of ["/?q=tea", "/api/search?q=tea", "/api/suggest?q=t", "/copy?url=x", "/metrics"])
      expect((await ask(path)).status, path).toBe(401);
    expect((await ask("/api/search?q=tea", { headers: { authorization: "Bearer visitor" } })).json().total).toBe(2);

    const signIn = (token, next) =>
      ask("/sign-in", { method: "POST", headers: FORM, body: `role=visitor&token=${token}&next=${next}` });
    expect((await signIn("wrong", "")).status).toBe(401);
    const { headers } = await signIn("visitor", "/other.test");
    expect(headers.location).toBe("./");
    const cookie = headers["set-cookie"][0].split(";")[0];
    expect((await ask("/?q=tea", { headers: { cookie } })).text).toContain("Sencha");
    expect((await ask("/admin", { headers: { cookie: cookie.replace("visitor", "owner") } })).status).toBe(401);
  });

  test.each([
    ["visitor", "visitor", "/?q=tea"],
    ["owner", "owner-token", "/admin"],
  ])("a %s's session outlives the server, and ends at sign-out", async (role, token, path) => {
    const env = { ITSY_ACCESS_TOKEN: "visitor" };
    const first = await serveSite(TEAS, [], { env });
    const headers = await signIn(first, role, token);
    const second = await startServer([], { env, itsy: first.itsy });
    const shown = await second.ask(path, { headers });
    expect([shown.status, shown.headers["cache-control"]]).toEqual([200, "no-store"]);
    expect(shown.text).toContain("Sign out");
    await second.ask("/sign-out", { method: "POST", headers });
    for (const { ask } of [first, second]) expect((await ask(path, { headers })).status).toBe(401);
  });

  test("a widget's key is given only to a named site, opens only the search, and ends with its session", async () => {
    const args = ["--cors", "https://docs.test", "--cors", "*"];
    const server = await serveSite(TEAS, args, { env: { ITSY_ACCESS_TOKEN: "visitor" } });
    const headers = await signIn(server, "owner", "owner-token");
    const connect = (origin) => server.ask(`/widget/connect?origin=${origin}`, { headers });
    for (const origin of ["https://other.test", "*"]) expect((await connect(origin)).status).toBe(403);
    const [, key] = /data-key="(.*?)"/.exec((await connect("https://docs.test")).text);
    const statusOf = async (path) => (await server.ask(path, { headers: { authorization: `Bearer ${key}` } })).status;
    const paths = ["/api/search?q=tea", "/copy?url=x", "/api/admin/status"];
    expect(await Promise.all(paths.map(statusOf))).toEqual([200, 401, 401]);
    await server.ask("/sign-out", { method: "POST", headers });
    expect(await statusOf(paths[0])).toBe(401);
  });

  test("another site cannot submit the owner's forms", async () => {
    const { ask } = await startServer();
    const headers = { ...FORM, ...(await signIn({ ask }, "owner", "owner-token")), origin: "https://other.test" };
    expect((await ask("/admin/block", { method: "POST", headers, body: "pattern=/**" })).status).toBe(403);
  });
});

describe("the owner", () => {
  test("adds, refreshes and removes a source, blocks a page, and learns what is broken", async () => {
    const site = await startSite({ ...TEAS, "/": hub("/sencha", "/assam", "/gone") });
    const { admin, search, settled } = await startServer();
    expect((await admin("sources", { method: "POST", json: { seed: site.url(), name: "teas" } })).status).toBe(202);
    await settled();
    expect((await admin("status")).json()).toMatchObject({ pages: 3, failed: { "http-status": 1 } });
    expect((await admin("health")).json().brokenLinks).toMatchObject([{ from: site.url(), to: site.url("/gone") }]);

    await admin("blocks", { method: "POST", json: { pattern: site.url("/assam") } });
    expect((await search("tea")).total).toBe(1);
    expect((await admin(`why?url=${site.url("/assam")}`)).json().reason).toBe("blocked");
    await admin(`blocks?pattern=${site.url("/assam")}`, { method: "DELETE" });
    expect((await search("tea")).total).toBe(2);

    site.routes["/gone"] = note("returned");
    await admin("refresh?source=teas", { method: "POST" });
    await settled();
    expect((await search("returned")).total).toBe(1);
    expect((await admin("sources?source=teas", { method: "DELETE" })).json().removed).toBe(4);
  });

  test("is told when a block hides nothing, and when a lifted one is still covered", async () => {
    const { ask, site } = await serveSite(TEAS);
    const post = (action, pattern) =>
      ask(`/admin/${action}`, { method: "POST", headers: { ...FORM, ...ADMIN }, body: `pattern=${pattern}` });
    expect((await post("block", "/nowhere/**")).headers.location).toContain("unmatched");
    expect((await post("block", site.url("/assam"))).headers.location).toContain("blocked");
    await post("block", "/ass*");
    expect((await post("unblock", site.url("/assam"))).text).toContain("the block of /ass* hides it");
  });

  test.each(["its arguments", "itsy.toml"])("does not get back a removed source of %s", async (place) => {
    const [kept, removed] = [await startLinkedSite(TEAS), await startSite({ "/": note("rooibos") })];
    const seeds = [kept.url(), removed.url()];
    const toml = seeds.map((seed) => `[[source]]\nseed = "${seed}"\n`).join("");
    const itsy = commandIn(scratch(place === "itsy.toml" ? { "itsy.toml": toml } : {}));
    const { admin, search, settled } = await startServer(place === "itsy.toml" ? [] : seeds, { itsy });
    await until(async () => (await search("rooibos")).total === 1);
    await settled();
    await admin(`sources?source=${removed.url()}`, { method: "DELETE" });
    kept.routes["/assam"] = note("malty");
    await admin("refresh", { method: "POST" });
    await until(async () => (await search("malty")).total === 1);
    await settled();
    expect((await admin("status")).json().sources).toHaveLength(1);
  });

  test("refreshes a source that was added with a password, or is told why not", async () => {
    let text = "before";
    const site = await startSite({ "/": ({ headers }) => (headers.authorization ? note(text) : { status: 401 }) });
    const { admin, search, settled, itsy } = await startServer();
    await admin("sources", { method: "POST", json: { seed: site.url().replace("//", "//ann:secret@"), name: "wiki" } });
    await settled();
    text = "after";
    await admin("refresh?source=wiki", { method: "POST" });
    await settled();
    expect((await search("after")).total).toBe(1);

    const restarted = await startServer([], { itsy });
    await restarted.admin("refresh?source=wiki", { method: "POST" });
    await restarted.settled();
    expect((await restarted.admin("status")).json().sources).toMatchObject([{ state: "failed", pages: 1 }]);
  });

  test("cannot reach this machine's files through the server", async () => {
    const { admin, itsy, settled } = await startServer();
    writeFileSync(join(itsy.folder, "notes.jsonl"), '{"url": "note:1", "title": "Note", "text": "private"}\n');
    for (const seed of [itsy.folder, ".", "notes.jsonl", "../", `file://${itsy.folder}`])
      expect((await admin("sources", { method: "POST", json: { seed } })).status, seed).toBe(400);
    const withFile = { seed: "http://127.0.0.1:9/", cookies: "cookies.txt" };
    expect((await admin("sources", { method: "POST", json: withFile })).status).toBe(400);
    await settled();
    expect((await admin("status")).json().sources).toEqual([]);
  });
});
