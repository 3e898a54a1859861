import { describe, expect, onTestFinished, test, vi } from "vitest";
import { sql } from "../src/storage/sql.ts";
import { startEmbedder } from "./support/embedder.ts";
import { crawlSite, pathOf, ranked } from "./support/itsy.ts";
import { filler, page } from "./support/site.ts";

const section = (id, text) => `<h2 id="${id}">Part ${id}</h2><p>${text} ${filler(id, 60)}.</p>`;
const rules = (last) => page("Rules", section(1, "Wear shoes.") + section(2, "Be kind.") + section(3, last));
const HANDBOOK = {
  "/rules": rules("Everyone has a month of holiday."),
  "/costs": page("Costs", "<p>Keep each receipt, and we pay you back.</p>"),
  "/cars": page("Cars", "<p>Use the garage under the building.</p>"),
};

async function embedded(routes = HANDBOOK) {
  const embedder = await startEmbedder();
  return { embedder, ...(await crawlSite(routes, embedder.options())) };
}

const countVectors = async (engine) =>
  (await engine.database.openExisting()).store.db.value(sql`SELECT count(*) FROM vectors`);

describe("a search by meaning", () => {
  test("finds a page that has none of the words, opens at its passage, and keeps totals true", async () => {
    const { site, engine, summary } = await embedded();
    expect(summary.embedding).toMatchObject({ model: "toy", passages: 6, error: null });
    const { hits, total, facets } = await engine.search("vacation", { facets: true });
    expect(hits).toMatchObject([{ matched: "meaning", section: { url: site.url("/rules#3") } }]);
    expect(hits[0].snippet).toContain("month of holiday");
    expect([total, facets.type]).toEqual([1, { html: 1 }]);
    const elsewhere = await engine.search("vacation", { facets: true, filter: "filetype:pdf", correct: false });
    expect([elsewhere.total, elsewhere.facets.type]).toEqual([0, { html: 1 }]);

    const matched = async (query) => (await engine.search(query)).hits.map((hit) => [pathOf(hit.url), hit.matched]);
    expect(await matched("shoes refund")).toEqual(
      expect.arrayContaining([
        ["/rules", "words"],
        ["/costs", "meaning"],
      ]),
    );
    expect(await matched("garage")).toEqual([["/cars", "both"]]);
    expect([await ranked(engine, "vacation", { meaning: false }), await ranked(engine, "xqzvk")]).toEqual([[], []]);
    expect((await engine.ask("How long is a vacation?")).citations[0].quote).toContain("month of holiday");
    expect((await engine.ask("How long is a vacation?", { meaning: false })).citations).toEqual([]);
  });

  test("obeys phrases, exclusions, filters and blocks", async () => {
    const { site, engine } = await embedded();
    for (const query of [
      '"vacation"',
      "vacation -shoes",
      "vacation inurl:cars",
      'vacation "pay you"',
      "(vacation -shoes) OR (vacation inurl:cars)",
    ])
      expect(await ranked(engine, query), query).not.toContain("/rules");
    expect(await ranked(engine, "vacation", { match: "all" })).toEqual([]);
    expect(await ranked(engine, "vacation refund", { filter: "inurl:costs" })).toEqual(["/costs"]);
    await engine.block([site.url("/rules")]);
    expect(await ranked(engine, "vacation")).toEqual([]);
    await engine.unblock([site.url("/rules")]);
    expect(await ranked(engine, "vacation")).toEqual(["/rules"]);
  });

  test("corrects a slip, but not a word that means something", async () => {
    const { engine } = await embedded({ ...HANDBOOK, "/jobs": page("Jobs", "<p>Ask about a vocation.</p>") });
    expect(await engine.search("vacation", { meaning: false })).toMatchObject({ correction: "vocation" });
    expect(await engine.search("vacation")).toMatchObject({ correction: null, hits: [{ title: "Rules" }] });
    expect(await engine.search("garrage")).toMatchObject({
      corrected: true,
      hits: [{ title: "Cars", matched: "both" }],
    });
  });

  test("is paged without a gap or a repeat", async () => {
    const pages = Array.from({ length: 25 }, (_, i) => [
      `/p${i}`,
      page(`Page ${i}`, `<p>${i % 2 ? "holiday" : "vacation"} ${filler(i)}</p>`),
    ]);
    const { engine } = await embedded(Object.fromEntries(pages));
    const all = await ranked(engine, "vacation");
    const paged = await Promise.all([0, 10, 20].map((offset) => ranked(engine, "vacation", { offset, limit: 10 })));
    expect([paged.flat(), new Set(all).size, (await engine.search("vacation")).total]).toEqual([all, 25, 25]);
  });
});

describe("embedding", () => {
  test("takes each text once, and leaves no vector of text that has gone", async () => {
    const { site, engine, embedder } = await embedded({ ...HANDBOOK, "/print": HANDBOOK["/costs"] });
    expect(embedder.texts.filter((text) => text.includes("receipt"))).toHaveLength(1);
    const before = await countVectors(engine);
    embedder.texts.length = 0;
    site.routes["/rules"] = rules("Start the wireguard client.");
    await engine.crawl();
    const passages = embedder.texts.filter((text) => text.includes(":"));
    expect(passages).toEqual([expect.stringContaining("Rules > Part 3: Start the wireguard client.")]);
    expect([await ranked(engine, "vacation"), await ranked(engine, "tunnel")]).toEqual([[], ["/rules"]]);
    expect(await countVectors(engine)).toBe(before);

    await engine.put([{ url: "note:1", title: "Note", text: "A holiday is due." }]);
    expect([await ranked(engine, "vacation"), await countVectors(engine)]).toEqual([["note:1"], before + 1]);
    await engine.delete(["note:1"]);
    expect([await ranked(engine, "vacation"), await countVectors(engine)]).toEqual([[], before]);
    await engine.remove(site.url());
    expect(await countVectors(engine)).toBe(0);
  });

  test("leaves words working while its server is down, and catches up later", async () => {
    const embedder = await startEmbedder();
    embedder.before = () => ({ status: 401, body: "the key sk-secret is wrong" });
    const { engine, summary } = await crawlSite(HANDBOOK, embedder.options());
    expect(summary.embedding.error).toMatch(
      /^the embeddings server .* refused the key \(HTTP 401\); check ITSY_EMBED_KEY$/,
    );
    expect(await ranked(engine, "receipt")).toEqual(["/costs"]);
    embedder.before = () => undefined;
    await engine.crawl();
    expect(await ranked(engine, "refund")).toEqual(["/costs"]);
    embedder.stop();
    expect(await engine.search("receipt")).toMatchObject({ total: 1, notice: expect.stringContaining("words alone") });
  });

  test("sends a key only to a server that was named while that key was set", async () => {
    onTestFinished(() => vi.unstubAllEnvs());
    vi.stubEnv("ITSY_EMBED_KEY", "theirs");
    const { site, engine, embedder } = await embedded();
    const keysSent = () => [...new Set(embedder.requests.splice(0).map(({ headers }) => headers.authorization))];
    expect(keysSent()).toEqual(["Bearer theirs"]);

    vi.stubEnv("ITSY_EMBED_KEY", "mine");
    embedder.before = () => embedder.requests.at(-1).headers.authorization !== "Bearer mine" && { status: 401 };
    site.routes["/cars"] = page("Cars", "<p>The garage is full.</p>");
    expect((await engine.crawl()).embedding.error).toContain("itsy reindex --missed --embed-url");
    expect([await ranked(engine, "vacation"), keysSent()]).toEqual([[], [undefined]]);

    const { embedding } = await engine.reindex({ missed: true, embedUrl: embedder.url("/v1") });
    expect(embedding).toMatchObject({ embedded: 1, error: null });
    expect([await ranked(engine, "vacation"), keysSent()]).toEqual([["/rules"], ["Bearer mine"]]);
  });

  test("goes on past a text that its server refuses, and a refused query spoils no other", async () => {
    const embedder = await startEmbedder();
    embedder.before = (texts) => texts.some((text) => text.includes("garage")) && { status: 400 };
    const { engine, summary, notices } = await crawlSite(HANDBOOK, embedder.options());
    expect([summary.embedding.error, notices.at(-1)]).toEqual([null, expect.stringContaining("refused 1 passage,")]);
    expect([await ranked(engine, "garage"), await ranked(engine, "refund")]).toEqual([["/cars"], ["/costs"]]);
  });

  test("notices another model under the same name", async () => {
    const { site, engine, embedder } = await embedded();
    embedder.swapsModel = true;
    site.routes["/cars"] = page("Cars", "<p>The garage is full.</p>");
    expect((await engine.crawl()).embedding).toMatchObject({ passages: 6, embedded: 6 });
    expect(await ranked(engine, "vacation")).toEqual(["/rules"]);
  });

  test("starts anew for another model once that answers, and can be stopped", async () => {
    const { engine, embedder } = await embedded();
    embedder.before = (texts) => texts.length > 1 && { status: 404 };
    expect((await engine.reindex(embedder.options("misspelt"))).embedding.error).toContain("HTTP 404");
    expect([await ranked(engine, "refund"), (await engine.status()).embedding.model]).toEqual([["/costs"], "toy"]);
    embedder.before = () => undefined;
    expect((await engine.reindex(embedder.options("other"))).embedding).toMatchObject({ passages: 6, embedded: 6 });
    expect([await ranked(engine, "vacation"), await countVectors(engine)]).toEqual([["/rules"], 6]);
    await engine.reindex({ embed: false });
    expect([await ranked(engine, "vacation"), await countVectors(engine)]).toEqual([[], 0]);
    expect([await ranked(engine, "holiday"), (await engine.check()).problems]).toEqual([["/rules"], []]);
  });
});
