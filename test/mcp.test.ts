import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { commandIn, MAIN, newEngine } from "./support/itsy.ts";
import { serveSite } from "./support/server.ts";
import { filler, page, startLinkedSite } from "./support/site.ts";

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

async function connect(transport) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = async (name, args) => {
    const { content, isError = false } = await client.callTool({ name, arguments: args });
    return { text: content[0].text, isError };
  };
  return { client, call };
}

async function crawled() {
  const [site, itsy] = [await startLinkedSite(SITE), commandIn()];
  await itsy.run("crawl", site.url(), "--name", "teas");
  return { site, itsy };
}

const CLIENTS = {
  async stdio() {
    const { site, itsy } = await crawled();
    return {
      site,
      itsy,
      ...(await connect(new StdioClientTransport({ command: process.execPath, args: [MAIN, "mcp", "--db", itsy.db] }))),
    };
  },
  async HTTP() {
    const { site, itsy, url } = await serveSite(SITE, ["--name", "teas"], { env: { ITSY_ACCESS_TOKEN: "guest" } });
    const requestInit = { headers: { authorization: "Bearer guest" } };
    return { site, itsy, ...(await connect(new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit }))) };
  },
};

describe.each(Object.entries(CLIENTS))("the SDK's client over %s", (_, start) => {
  test("lists the tools, searches, and reads a hit's section, a term and a page", async () => {
    const { site, client, call } = await start();
    expect((await client.listTools()).tools).toMatchObject([
      { name: "search", description: expect.stringContaining("teas"), annotations: { readOnlyHint: true } },
      { name: "read", inputSchema: { required: ["url"] }, annotations: { readOnlyHint: true } },
    ]);
    const section = site.url("/guide#brewing");
    expect((await call("search", { query: "cooler water" })).text).toContain(`1. Tea guide > Brewing\n${section}\n`);
    expect((await call("search", { query: "tea", limit: 1 })).text).toContain("search again with offset 1");
    expect((await call("search", { query: "tea", limit: 1, offset: 1 })).text).toMatch(/^2\. /m);
    expect((await call("search", { query: "xylophone" })).text).toContain("No page matches");

    const body = async (url) => (await call("read", { url })).text.split("\n---\n\n")[1];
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

test("on stdio, a bad line is skipped and all that was asked is answered before the end", async () => {
  const itsy = commandIn();
  expect(await itsy.run("mcp")).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("itsy.db") });
  await (await newEngine({}, itsy.db)).put([{ url: "shop:42#a", title: "Sencha", text: "A green tea" }]);
  const call = { ...PING, method: "tools/call", params: { name: "read", arguments: { url: "shop:42#a" } } };
  const { status, stdout, stderr } = await itsy.start(["mcp"], { input: `hello\n${JSON.stringify(call)}\n` }).done;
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
