import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdioTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OldHttpTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { commandIn, MAIN, newEngine } from "./support/itsy.ts";
import { says, startModel } from "./support/model.ts";
import { serveSite, startServer } from "./support/server.ts";
import { filler, page, startLinkedSite } from "./support/site.ts";
import { QUESTION, QUOTE, TEAS } from "./support/teas.ts";

const GUIDE = page(
  "Tea guide",
  `<h1>Tea guide</h1><p>All about the leaf. ${filler(1)}.</p>
  <h2 id="brewing">Brewing</h2><ol><li>Warm the pot</li><li>Pour cooler water</li></ol>
  <h3 id="times">Times</h3><table><tr><th>Tea</th><th>Minutes</th></tr><tr><td>Sencha</td><td>2</td></tr></table>
  <pre>kettle --timer 120\n  --quiet</pre>
  <h2 id="api">API</h2><dl><dt id="Pot">class Pot</dt><dd><p>Holds water.</p><dl><dt id="Pot.pour">pour()</dt><dd>Empties it.</dd></dl></dd>
  <dt id="Cup">class Cup</dt><dd>Holds less.</dd></dl>`,
);
const CHAPTERS = Array.from({ length: 30 }, (_, i) => `<h2 id="c${i}">Chapter ${i}</h2><p>${filler(i, 250)}.</p>`);
const SITE = { "/guide": GUIDE, "/book": page("The tea book", CHAPTERS.join("")) };
const PING = { jsonrpc: "2.0", id: 1, method: "ping" };

const INFO = { name: "test", version: "1" };
const NEW_SDK = {
  version: "2026-07-28",
  // Pinned, so that it cannot fall back to the older protocol unnoticed.
  newClient: () => new Client(INFO, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
  Stdio: StdioClientTransport,
  Http: StreamableHTTPClientTransport,
};
const OLD_SDK = {
  version: "2025-11-25",
  newClient: () => new OldClient(INFO),
  Stdio: OldStdioTransport,
  Http: OldHttpTransport,
};

async function connect(sdk, transport) {
  const client = sdk.newClient();
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = async (name, args) => {
    const { content, isError = false } = await client.callTool({ name, arguments: args });
    return { text: content[0].text, isError };
  };
  return { client, call };
}

function connectTo({ db }, sdk = NEW_SDK) {
  return connect(sdk, new sdk.Stdio({ command: process.execPath, args: [MAIN, "mcp", "--db", db] }));
}

async function overStdio(sdk, routes = SITE) {
  const [site, itsy] = [await startLinkedSite(routes), commandIn()];
  await itsy.run("crawl", site.url(), "--name", "teas");
  return { site, itsy, ...(await connectTo(itsy, sdk)) };
}

async function overHttp(sdk, routes = SITE, args = []) {
  const server = await serveSite(routes, ["--name", "teas", ...args], { env: { ITSY_ACCESS_TOKEN: "guest" } });
  const requestInit = { headers: { authorization: "Bearer guest" } };
  return { ...server, ...(await connect(sdk, new sdk.Http(new URL("/mcp", server.url), { requestInit }))) };
}

const bodyOf = ({ text }) => text.split("\n---\n\n")[1];

describe.each(
  [NEW_SDK, OLD_SDK].flatMap((sdk) => [
    [sdk.version, "stdio", (routes) => overStdio(sdk, routes)],
    [sdk.version, "HTTP", (routes) => overHttp(sdk, routes)],
  ]),
)("a client of %s over %s", (_version, _transport, start) => {
  test("gets the passages for a question, or is told that there are none", async () => {
    const { site, itsy, call } = await start(TEAS);
    const { text } = await call("passages", { question: QUESTION });
    const { passages } = await itsy.json("ask", QUESTION);
    expect(text.match(/^http.*/gm)).toEqual(passages.map(({ url }) => url));
    expect(text).toContain(`\n${site.url("/green#brewing")}\n> `);
    expect(text).toContain(QUOTE);
    for (const args of [{ question: "Who tuned the xylophone?" }, { question: QUESTION, filter: "inurl:nowhere" }])
      expect(await call("passages", args)).toEqual({ isError: false, text: expect.stringMatching(/^Nothing/) });
    expect(await call("passages", { question: " " })).toEqual({
      isError: true,
      text: expect.stringContaining("give a question"),
    });
  });

  test("lists the tools, searches, and reads a hit's section, a term and a page", async () => {
    const { site, client, call } = await start();
    expect((await client.listTools()).tools).toMatchObject([
      { name: "search", description: expect.stringContaining("teas"), annotations: { readOnlyHint: true } },
      { name: "passages", inputSchema: { required: ["question"] }, annotations: { readOnlyHint: true } },
      { name: "read", inputSchema: { required: ["url"] }, annotations: { readOnlyHint: true } },
    ]);
    const section = site.url("/guide#brewing");
    expect((await call("search", { query: "cooler water" })).text).toContain(`1. Tea guide > Brewing\n${section}\n`);
    expect((await call("search", { query: "tea", limit: 1 })).text).toContain("search again with offset 1");
    expect((await call("search", { query: "tea", limit: 1, offset: 1 })).text).toMatch(/^2\. /m);
    expect((await call("search", { query: "xylophone" })).text).toContain("No page matches");

    const body = async (url) => bodyOf(await call("read", { url }));
    expect(await body(section)).toBe(
      "## Brewing\n\n1. Warm the pot\n2. Pour cooler water\n\n### Times\n\n| Tea | Minutes |\n| --- | --- |\n| Sencha | 2 |\n\n```\nkettle --timer 120\n  --quiet\n```",
    );
    expect(await body(site.url("/guide#Pot"))).toBe("**class Pot**\n\nHolds water.\n\n**pour()**\n\nEmpties it.");
    expect(await body(site.url("/guide"))).toMatch(/^# Tea guide\n.*Holds less\.$/s);
    expect((await call("read", { url: site.url("/guide#gone") })).text).toMatch(/no section of that name.*Holds less/s);
  });

  test("reads a long page in parts, and nothing that is not in the index", async () => {
    const { site, itsy, call } = await start();
    const url = site.url("/book");
    const { text: first } = await call("read", { url });
    expect(first).toContain("Part 1 of 4.");
    expect(first).toContain("- Part 4: Chapter 29 (#c29)");
    let whole = "";
    for (const part of [1, 2, 3, 4]) whole += (await call("read", { url, part })).text;
    expect(whole.match(/^## .*/gm)).toEqual(CHAPTERS.map((_, i) => `## Chapter ${i}`));

    const { length } = site.requests;
    await itsy.run("block", site.url("/guide"));
    for (const [name, args, message] of [
      ["read", { url, part: 5 }, "has 4 parts"],
      ["read", { url: site.url("/other") }, "not in the index"],
      ["read", { url: site.url("/guide") }, "not in the index"],
      ["read", { url: itsy.db }, "not in the index"],
      ["read", {}, "url"],
      ["search", { query: " " }, "empty"],
      ["search", { query: "a".repeat(5000) }, "limit of 4096"],
      ["search", { query: "tea", limit: 500 }, "limit"],
    ])
      expect(await call(name, args)).toEqual({ isError: true, text: expect.stringContaining(message) });
    expect(site.requests).toHaveLength(length);
  });
});

test("passages count as questions, and never go to the model", async () => {
  const model = await startModel(says("Two [1]."));
  const { call, ask } = await overHttp(NEW_SDK, TEAS, ["--ask-limit", "2", ...model.flags]);
  const passages = () => call("passages", { question: QUESTION });
  for (let i = 0; i < 2; i++) expect((await passages()).text).toContain(QUOTE);
  expect(await passages()).toEqual({ isError: true, text: expect.stringContaining("2 questions a minute") });
  const headers = { authorization: "Bearer guest" };
  expect((await ask("/api/ask", { method: "POST", json: { question: QUESTION }, headers })).status).toBe(429);
  expect((await call("search", { query: "tea" })).isError).toBe(false);
  expect(model.calls).toEqual([]);
});

test("read keeps links where they stood, less those to blocked pages", async () => {
  const links = page(
    "Links",
    `<nav><a href="/book">Pots</a></nav><main><h1 id="top"><a href="#top">Links</a></h1><p>${filler(2)}.</p><h2 id="all">All</h2>
    <p>Not here, but <a href="guide#times">here</a> and <a href="/book"><b>here</b>
      too</a><script>here()</script>, or <a href="#top">above</a>.</p>
    <p>Look!<a href="/a_(b)">x](y) *z*</a> [fake](/guide) <a href="javascript:go()">run</a> <a href="mailto:a@b.test">mail</a></p>
    <p>It is 10<sup>3</sup> times <a href="/secret">private</a>, unlike <a href="/book">Pots</a>.</p>
    <table><tr><th>Tea</th><th>See</th></tr><tr><td>Sencha</td><td><a href="/guide">a|b</a></td></tr></table>
    <pre><a href="/guide">kettle</a></pre></main>`,
  );
  const { site, itsy, call } = await overStdio(NEW_SDK, {
    ...SITE,
    "/links": links,
    "/secret": page("Secret", filler(3)),
  });
  const read = async () => bodyOf(await call("read", { url: site.url("/links#all") }));
  expect(await read()).toContain(`[private](${site.url("/secret")})`);
  await itsy.run("block", site.url("/secret"));
  expect((await read()).split("\n\n")).toEqual([
    "## All",
    `Not here, but [here](${site.url("/guide#times")}) and [here too](${site.url("/book")}), or [above](${site.url("/links#top")}).`,
    `Look\\![x\\](y) \\*z\\*](<${site.url("/a_(b)")}>) \\[fake](/guide) run mail`,
    `It is 10^3 times private, unlike [Pots](${site.url("/book")}).`,
    `| Tea | See |\n| --- | --- |\n| Sencha | [a\\|b](${site.url("/guide")}) |`,
    "```\nkettle\n```",
  ]);
});

test("a folder's pages link only to files that are indexed, and keep their links when the files have gone", async () => {
  const itsy = commandIn();
  const folder = join(itsy.folder, "notes");
  mkdirSync(folder);
  const urlOf = (name) => pathToFileURL(join(folder, name)).href;
  writeFileSync(
    join(folder, "a.html"),
    page("A", '<p>See <a href="b.md#pots">the pots</a> and <a href="../key.txt">a key</a>.</p>'),
  );
  writeFileSync(join(folder, "b.md"), "Teapots, [Tea](a.html), [this](https://a.test/1) or [this](https://a.test/2).");
  await itsy.run("crawl", folder);
  const { call } = await connectTo(itsy);
  const read = async (name) => bodyOf(await call("read", { url: urlOf(name) }));
  expect(await read("a.html")).toContain(`See [the pots](${urlOf("b.md")}#pots) and a key.`);
  expect(await read("b.md")).toBe(`Teapots, [Tea](${urlOf("a.html")}), this or this.`);
  rmSync(folder, { recursive: true });
  expect(await read("a.html")).toContain(`See [the pots](${urlOf("b.md")}) and a key.`);
});

test("a folder's URL and that of its index.html stand for each other, but not in a deletion", async () => {
  const itsy = commandIn();
  const paths = ["a/", "b/index.html", "c/", "c/index.html"];
  const engine = await newEngine({}, itsy.db);
  await engine.put(paths.map((path) => ({ url: `https://tea.test/${path}`, title: "Tea", text: `At ${path}` })));
  await engine.delete(["https://tea.test/b/"]);
  const { call } = await connectTo(itsy);
  for (const [typed, stored] of [
    ["a/index.html", "a/"],
    ["b/#top", "b/index.html"],
    ["c/", "c/"],
    ["c/index.html", "c/index.html"],
  ])
    expect(bodyOf(await call("read", { url: `https://tea.test/${typed}` }))).toBe(`At ${stored}`);
  for (const typed of ["a/other.html", "b/?page=2"])
    expect((await call("read", { url: `https://tea.test/${typed}` })).isError).toBe(true);
  expect((await itsy.run("show", "tea.test/b/")).stdout).toContain("At b/index.html");
});

test("on stdio, a bad line is skipped and all that was asked is answered before the end", async () => {
  const itsy = commandIn();
  expect(await itsy.run("mcp")).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("itsy.db") });
  await (await newEngine({}, itsy.db)).put([{ url: "shop:42#a", title: "Sencha", text: "A green tea" }]);
  const call = { ...PING, method: "tools/call", params: { name: "read", arguments: { url: "shop:42#a" } } };
  const { status, stdout, stderr } = await itsy.start(["mcp"], { input: `hello\n{}\n${JSON.stringify(call)}\n` }).done;
  expect(JSON.parse(stdout).result.content[0].text).toBe("Title: Sencha\nURL: shop:42#a\n\n---\n\nA green tea");
  expect([status, stderr]).toEqual([0, "itsy: a line on stdin is no JSON-RPC message, and was skipped\n"]);
});

test("over HTTP, the server's guards hold", async () => {
  const args = ["--cors", "https://docs.example.com"];
  const { ask, url } = await serveSite(SITE, args, { env: { ITSY_ACCESS_TOKEN: "guest" } });
  const usual = { authorization: "Bearer guest", accept: "application/json, text/event-stream" };
  for (const [status, headers, more = {}] of [
    [200, {}],
    [200, { origin: url }],
    [200, { origin: "https://docs.example.com" }],
    [202, {}, { json: { jsonrpc: "2.0", method: "notifications/initialized" } }],
    [401, { authorization: "Bearer wrong" }],
    [403, { origin: "https://other.example" }],
    [403, { origin: "null" }],
    [403, { host: "other.example" }],
    [405, {}, { method: "GET", json: undefined }],
    [405, {}, { method: "DELETE", json: undefined }],
    [406, { accept: "text/plain" }],
    [413, {}, { json: { ...PING, params: { padding: "a".repeat(70_000) } } }],
    [400, { "mcp-protocol-version": "1999-01-01" }],
    [400, {}, { json: [PING, PING] }],
    [400, {}, { json: { hello: 1 } }],
    [400, {}, { body: "{" }],
  ]) {
    const response = await ask("/mcp", { method: "POST", json: PING, headers: { ...usual, ...headers }, ...more });
    expect(response.status, JSON.stringify([headers, response.text])).toBe(status);
  }
});

test("over HTTP, the guards hold for a message of 2026-07-28, and no stream is left open", async () => {
  const itsy = commandIn();
  await (await newEngine({}, itsy.db)).put([{ url: "shop:42", title: "Sencha", text: "A green tea" }]);
  const { ask } = await startServer(["--rate-limit", "10"], { itsy, env: { ITSY_ACCESS_TOKEN: "guest" } });
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": NEW_SDK.version,
    "io.modelcontextprotocol/clientInfo": INFO,
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const messageOf = (method, params = {}) => ({ ...PING, method, params: { ...params, _meta } });
  const list = messageOf("tools/list");
  const usual = { authorization: "Bearer guest", "mcp-protocol-version": NEW_SDK.version, "mcp-method": "tools/list" };
  const post = (headers = {}, json = list) => ask("/mcp", { method: "POST", json, headers: { ...usual, ...headers } });
  for (const [status, headers, json] of [
    [200, {}],
    [401, { authorization: "Bearer wrong" }],
    [403, { origin: "https://other.example" }],
    [403, { host: "other.example" }],
    [413, {}, messageOf("tools/list", { padding: "a".repeat(70_000) })],
    [400, {}, [list, list]],
    [400, { "mcp-method": "tools/call" }],
  ])
    expect((await post(headers, json)).status, JSON.stringify(headers)).toBe(status);
  const listen = messageOf("subscriptions/listen", { notifications: { toolsListChanged: true } });
  expect((await post({ "mcp-method": listen.method }, listen)).json().error.message).toMatch(/limit/);
  for (let i = 0; i < 10; i++) await post();
  expect((await post()).status).toBe(429);
});
