import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { engines, expireLeases } from "../support/cluster.ts";
import { startEmbedder } from "../support/embedder.ts";
import { MAIN, newCommand, until } from "../support/itsy.ts";
import { filler, note, page, startLinkedSite } from "../support/site.ts";

test("words are searchable first, each page's first text comes next, and a kill loses no stored vector", async () => {
  const parts = (seed) => [0, 1, 2].map((i) => `<h2 id="s${i}">Part ${i}</h2><p>${filler(3 * seed + i)}</p>`).join("");
  const pages = Array.from({ length: 100 }, (_, i) => [`/p${i}`, page(`Page ${i}`, parts(i))]);
  const leave = page("Leave", "<p>Everyone has a month of holiday.</p>");
  const site = await startLinkedSite({ ...Object.fromEntries(pages), "/leave": leave });
  const [embedder, itsy] = [await startEmbedder(), await newCommand()];
  embedder.before = (texts) => (texts.some((text) => /Part [12]/.test(text)) ? new Promise(() => {}) : undefined);
  const { child, done } = itsy.start(["crawl", site.url(), ...embedder.flags]);
  await until(async () => {
    if (child.exitCode !== null) throw new Error(`the crawl has ended: ${(await done).stderr}`);
    return (await itsy.run("status")).stdout.includes("102 passages by toy; 100 pages to go");
  });
  // A cluster's index gets the vectors at the end of each pass.
  const hits = async () => (await itsy.json("search", "vacation")).hits;
  if (engines) await until(async () => (await hits()).length > 0);
  expect(await hits()).toMatchObject([{ title: "Leave" }]);
  expect((await itsy.json("search", "part")).total).toBe(100);
  child.kill("SIGKILL");
  await done;
  await expireLeases(itsy.db);

  embedder.before = () => undefined;
  expect((await itsy.run("reindex", "--missed")).stdout).toContain("302 passages searchable by meaning: 200 newly");
  const passages = embedder.texts.filter((text) => text.startsWith("Page"));
  expect([passages.length, new Set(passages).size]).toEqual([300, 300]);
});

test("itsy mcp follows [search], and still ends with its input", async () => {
  const [site, itsy] = [await startLinkedSite({ "/vpn": note("vpn"), "/help": note("help") }), await newCommand()];
  await itsy.run("crawl", site.url());
  const child = spawn(process.execPath, [MAIN, "mcp"], { cwd: itsy.folder, env: itsy.env });
  onTestFinished(() => void child.kill("SIGKILL"));
  const lines = createInterface(child.stdout);
  let id = 0;
  const call = async (method, params) => {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`);
    return (await once(lines, "line"))[0];
  };
  const clientInfo = { name: "test", version: "1" };
  await call("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  const search = () => call("tools/call", { name: "search", arguments: { query: "vpn" } });
  expect(await search()).not.toContain(site.url("/help"));
  writeFileSync(join(itsy.folder, "itsy.toml"), `[search]\npins = { vpn = "${site.url("/help")}" }\n`);
  await until(async () => (await search()).includes(site.url("/help")));
  child.stdin.end();
  expect(await once(child, "close")).toEqual([0, null]);
});
