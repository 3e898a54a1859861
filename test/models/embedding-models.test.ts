// The real models, as users get them: from the hub into the usual cache, or from a folder.
import { cpSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { DEFAULT_EMBED_MODEL, DEFAULT_RERANK_MODEL } from "../../src/config/defaults.ts";
import { cosine } from "../../src/index/vectors/format.ts";
import { findModel } from "../../src/models/model-files.ts";
import { openCrossEncoder, openEncoder } from "../../src/models/open.ts";
import { runtimePath } from "../../src/models/runtime.ts";
import { commandIn, crawlSite, ranked, scratch } from "../support/itsy.ts";
import { page, startLinkedSite } from "../support/site.ts";

const loading = { notify() {}, signal: new AbortController().signal };
const HANDBOOK = {
  "/sick": page("Illness", "<p>If you are too unwell to work, tell your manager before nine in the morning.</p>"),
  "/guests": page("Wireless network", "<p>Guests join the network Harbour. Its password changes every Monday.</p>"),
  "/bikes": page("Bicycles", "<p>There are forty racks and two showers in the basement.</p>"),
  "/de": `<html lang="de"><title>Kantine</title><p>Das Mittagessen wird täglich von zwölf bis zwei Uhr serviert.</p>`,
};

async function vectorsBy(model, texts, role) {
  const encoder = await openEncoder({ model }, "queries", loading);
  return encoder.embed(texts, role).finally(() => encoder.close());
}

test("the default models find and answer in other words, and know when nothing does", async () => {
  const { engine, summary } = await crawlSite(HANDBOOK, { embed: true });
  // The German page is left to words.
  expect(summary.embedding).toMatchObject({ passages: 4, error: null });
  expect((await engine.search("calling in sick")).hits[0].title).toBe("Illness");
  expect((await engine.search("wifi login")).hits).toMatchObject([{ title: "Wireless network", matched: "meaning" }]);
  expect([await ranked(engine, "volcanic eruptions"), await ranked(engine, "Mittagessen")]).toEqual([[], ["/de"]]);
  expect((await engine.ask("What do I do when I am sick?")).citations[0].quote).toContain("tell your manager");
  expect((await engine.ask("How many moons does Jupiter have?")).citations).toEqual([]);
});

test("a multilingual model finds a page across languages", async () => {
  const embedModel = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
  const { engine } = await crawlSite(HANDBOOK, { embedModel });
  expect([(await ranked(engine, "lunch hours"))[0], (await ranked(engine, "велосипед"))[0]]).toEqual(["/de", "/bikes"]);
});

test("models in folders need no hub", async () => {
  const copyOf = async (name) => {
    const folder = scratch();
    cpSync(dirname((await findModel(name, loading)).tokenizerPath), folder, { recursive: true, dereference: true });
    return folder;
  };
  const flags = [
    "--embed-model",
    await copyOf(DEFAULT_EMBED_MODEL),
    "--rerank-model",
    await copyOf(DEFAULT_RERANK_MODEL),
  ];
  await runtimePath(loading);
  const [site, itsy] = [await startLinkedSite(HANDBOOK), commandIn()];
  const run = (...args) => itsy.start(args, { env: { HF_HUB_OFFLINE: "1", HF_HUB_CACHE: scratch() } }).done;
  expect((await run("crawl", site.url(), ...flags)).status).toBe(0);
  expect(await run("ask", "What do I do when I am sick?")).toMatchObject({
    stdout: expect.stringContaining("tell your manager"),
    stderr: "",
  });
});

test("the graph that is built from a model's weights agrees with its published ONNX export", async () => {
  const texts = ["How do I stop a query?", `Tea > Brewing: ${"Warm the pot, and let the leaves unfurl. ".repeat(60)}`];
  const own = await vectorsBy(DEFAULT_EMBED_MODEL, texts, "passage");
  const exported = await vectorsBy("Xenova/all-MiniLM-L6-v2", texts, "passage");
  for (const [i, vector] of own.entries()) expect(cosine(vector, exported[i])).toBeGreaterThan(0.97);
});

test("the cross-encoder parts an answer from a passage on the same subject", async () => {
  const model = await openCrossEncoder(DEFAULT_RERANK_MODEL, loading);
  const passages = ["Green tea steeps for two minutes.", "Green tea is grown on hills in Japan."];
  const [answer, other] = await model.score("How long does green tea steep?", passages).finally(() => model.close());
  expect(answer - other).toBeGreaterThan(5);
});
