// A page's link signals are a document of their own in OpenSearch, which a search joins with that of its text.
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { MAX_ANCHOR_MATCHES } from "../../src/cluster/opensearch/anchor-matches.ts";
import { OpenSearchClient } from "../../src/cluster/opensearch/client.ts";
import { loadConfig } from "../../src/config/config-file.ts";
import { Engine } from "../../src/engine.ts";
import { toRequest } from "../../src/search/request.ts";
import { at, newTestBackend } from "../support/backend.ts";
import { engines, newCluster } from "../support/cluster.ts";
import { collect, found, pathOf, scratch } from "../support/itsy.ts";
import { filler, page, startSite } from "../support/site.ts";

const pagesOf = (count, pathOfPage, textOf) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [pathOfPage(i), textOf(i)]));

async function indexed(pages, { inFile = false, shards = 1 } = {}) {
  const backend = await newTestBackend({ inFile });
  const { store, index, indexer } = backend;
  if (shards > 1) await useShards(backend.location.db, shards);
  const source = await backend.addSource("one");
  await index.startRebuildIfNeeded(false);
  await backend.put(source, pages);
  await indexer.analyse();
  const publish = () => indexer.catchUp().then(() => index.optimize(false));
  const save = async (signalsOf) => {
    const all = (await collect(store.pages.all())).flat();
    await index.setLinkSignals(async function* () {
      yield all.map(({ id, url }) => ({ id, popularity: 0, anchors: [], ...signalsOf(url) }));
    });
  };
  const search = (query, options = {}) => index.search(toRequest(query, { correct: false, ...options }, {}));
  const paths = async (...args) => (await search(...args)).hits.map(({ url }) => pathOf(url));
  return { ...backend, source, publish, save, rank: (signalsOf) => save(signalsOf).then(publish), search, paths };
}

async function useShards(db, number_of_shards) {
  const [{ name }] = await engines.query(db, "SELECT name FROM itsy.search_index");
  const template = `${engines.opensearch}/_index_template/${name}`;
  const body = JSON.stringify({ index_patterns: [`${name}-*`], template: { settings: { number_of_shards } } });
  await fetch(template, { method: "PUT", headers: { "content-type": "application/json" }, body });
  onTestFinished(() => fetch(template, { method: "DELETE" }));
}

/** The function gives the documents that were sent since it was last called. */
function watchBulk() {
  const spy = vi.spyOn(OpenSearchClient.prototype, "request");
  onTestFinished(() => spy.mockRestore());
  return () => {
    const bulks = spy.mock.calls.splice(0).filter(([, path]) => path.startsWith("_bulk"));
    const lines = bulks.flatMap(([, , body]) => body.map((line) => Buffer.from(line).toString()));
    const documents = lines.filter((line) => !/^\{"(?:index|delete)":/.test(line));
    const texts = documents.filter((line) => JSON.parse(line).text).length;
    return { texts, links: documents.length - texts, bytes: lines.join("").length };
  };
}

test("new ranks and anchor text send no text, and those that have not changed send nothing", async () => {
  const sent = watchBulk();
  const { source, put, publish, rank, paths } = await indexed(
    pagesOf(
      30,
      (i) => `/${i}`,
      (i) => filler(i, 1000),
    ),
  );
  const first = sent();
  expect(first).toMatchObject({ texts: 30, links: 0 });

  const signalsOf = (url) => ({ popularity: 0.5, anchors: [[url === at("/7") ? "kettles" : "more", 2]] });
  await rank(signalsOf);
  const ranks = sent();
  expect([ranks.texts, ranks.links, ranks.bytes < first.bytes / 10]).toEqual([0, 30, true]);
  await rank(signalsOf);
  expect(sent().bytes).toBe(0);
  await rank((url) => ({ ...signalsOf(url), ...(url === at("/7") && { popularity: 1 }) }));
  expect([sent(), await paths("kettle")]).toMatchObject([{ texts: 0, links: 1 }, ["/7"]]);

  // Pages of quite another length change the averages, and no other page is weighed again for that.
  await put(
    source,
    pagesOf(
      300,
      (i) => `/short/${i}`,
      (i) => `short ${i}`,
    ),
  );
  await publish();
  await rank((url) => (url.includes("short") ? {} : signalsOf(url)));
  expect(sent()).toMatchObject({ texts: 300, links: 1 });
});

test("a change of text and one of links both arrive, in either order", async () => {
  const { source, put, save, publish, paths } = await indexed({ "/a": "early", "/b": "early" });
  await put(source, { "/a": "late tea" });
  await save(() => ({ anchors: [["kettles", 2]] }));
  await put(source, { "/b": "late coffee" });
  await publish();
  expect([await paths("early"), await paths("late kettles", { match: "all" })]).toEqual([[], ["/a", "/b"]]);
});

test("anchor text goes with its page or its links, and outlives a lost index", async () => {
  const backend = await indexed({ "/a": "tea", "/b": "coffee", "/c": "cocoa" });
  const { store, index, indexer, source, put, rank, publish, paths } = backend;
  const called = () => ({ anchors: [["kettles", 2]] });
  await rank(called);
  await store.blocks.set(at("/a"), true);
  await publish();
  expect(await paths("kettles")).toEqual(["/b", "/c"]);
  await store.blocks.set(at("/a"), false);
  await engines.dropIndexes(backend.location.db);
  await publish();
  await indexer.catchUp().then(() => index.endRebuild());
  expect(await paths("kettles")).toEqual(["/a", "/b", "/c"]);

  // The index never hears that this page was gone.
  await store.pages.delete([at("/b")]);
  await put(source, { "/b": "coffee again" });
  await rank((url) => (url === at("/c") ? called() : {}));
  expect([await paths("kettles"), await index.check()]).toEqual([["/c"], []]);

  await backend.save(called);
  await store.changes.markIndexed(await store.changes.after(0, 1e6));
  expect(await index.check()).toEqual([expect.stringContaining("2 pages lack their link signals")]);
});

test("on several shards, link signals lift pages from far down to where a file has them", async () => {
  const pages = {
    ...pagesOf(
      400,
      (i) => `/${i}`,
      (i) => `tea tea ${i % 2 ? "green" : "black"} ${filler(i, 20)}`,
    ),
    "/z/popular": `tea tea ${filler(1000, 24)}`,
    "/z/called": `tea ${filler(1001, 40)}`,
    "/z/unnamed": `green ${filler(1002, 20)}`,
    "https://b.example/unnamed": `black ${filler(1003, 20)}`,
  };
  const signalsOf = (url) =>
    url.endsWith("popular") ? { popularity: 1 } : /called|unnamed/.test(url) ? { anchors: [["teas", 12]] } : {};
  const [cluster, file] = [await indexed(pages, { shards: 3 }), await indexed(pages, { inFile: true })];
  const answersOf = async ({ rank, search }) => {
    await rank(signalsOf);
    const answers = [];
    for (const query of ["tea", "tea -green", "tea site:b.example", "tea site:/z/", "green tea", "site:example.com"]) {
      for (const match of ["auto", "all"]) {
        const { total, facets, hits } = await search(query, { match, facets: true, limit: 4 });
        answers.push([query, total, facets, hits.map(({ url, score }) => [url, score.toPrecision(5)])]);
      }
    }
    return answers;
  };
  expect(await answersOf(cluster)).toEqual(await answersOf(file));
  expect(await cluster.paths("tea", { limit: 4 })).toEqual(expect.arrayContaining(["/z/popular", "/z/called"]));
  const pagesOfHits = await Promise.all([0, 90, 180].map((offset) => cluster.paths("tea", { offset, limit: 90 })));
  expect(new Set(pagesOfHits.flat()).size).toBe(270);
});

test("among more anchor text and popular pages than are listed, the best are found and a filter's total is exact", async () => {
  const count = MAX_ANCHOR_MATCHES + 50;
  const { rank, search, paths } = await indexed({
    ...pagesOf(
      count,
      (i) => `/${i}`,
      (i) => `item${i}`,
    ),
    ...pagesOf(
      120,
      (i) => `/tea/${i}`,
      (i) => `tea tea tea tea tea other${i}`,
    ),
    ...pagesOf(
      3,
      (i) => `https://b.example/${i}`,
      (i) => `other${i}`,
    ),
    "/tea/z": "tea tea tea tea tea last",
  });
  await rank((url) => {
    if (url.includes("b.example")) return { anchors: [["here", url.endsWith("2") ? 16 : 1]] };
    if (url.includes("tea")) return url.endsWith("z") ? { popularity: 0.5 } : {};
    return { popularity: 1, anchors: [["here", 1]] };
  });
  expect(await search("here", { facets: true, limit: 1 })).toMatchObject({
    totalIsExact: false,
    hits: [{ url: "https://b.example/2" }],
  });
  expect(await search("here site:b.example")).toMatchObject({ total: 3, totalIsExact: true });
  expect(await paths("tea", { limit: 1 })).toEqual(["/tea/z"]);
});

test("pages with ids past 2^32 are found, and hidden, as any others", async () => {
  const link = (path, text) => `<p>See the <a href="${path}">${text}</a> for all the details that there are.</p>`;
  const site = await startSite({
    "/": page("Home", `<p>tea</p>${link("/menu", "lunch")}${link("/hr/", "staff")}`),
    "/menu": page("Menu", "<p>tea and soup</p>"),
    "/hr/": page("Personnel", `<p>tea</p>${link("/menu", "redundancies")}`),
  });
  const location = await newCluster();
  const folder = scratch({ "itsy.toml": '[[restrict]]\nmatch = "/hr/**"\nreaders = ["group:hr"]\n' });
  const engine = new Engine({ location, config: await loadConfig(join(folder, "itsy.toml")), notify: () => {} });
  onTestFinished(() => engine.close());
  await engine.put([{ url: "shop:1", title: "Pot", text: "tea" }]);
  await engines.query(location.db, "SELECT setval('itsy.urls_id_seq', $1)", [2 ** 32 + 2 ** 31 - 2]);
  await engine.crawl(site.url());
  const [staff, guest] = [{ as: ["group:hr"] }, { as: ["user:bo"] }];
  const answersFor = (visitor) =>
    Promise.all(["tea", "lunch", "redundancies"].map((word) => found(engine, word, visitor)));
  expect(await answersFor(staff)).toEqual([
    ["/", "/hr/", "/menu", "shop:1"],
    ["/", "/menu"],
    ["/hr/", "/menu"],
  ]);
  expect(await answersFor(guest)).toEqual([["/", "/menu", "shop:1"], ["/", "/menu"], []]);
});

test("a page that goes and comes back has lost its anchor text", async () => {
  const { store, index, source, put, publish, rank, paths } = await indexed({ "/a": "tea", "/b": "coffee" });
  await rank(() => ({ anchors: [["zebra", 2]] }));
  await store.pages.delete([at("/b")]);
  await put(source, { "/b": "coffee again" });
  await publish();
  expect([await paths("zebra"), await paths("coffee"), await index.check()]).toEqual([["/a"], ["/b"], []]);
});
