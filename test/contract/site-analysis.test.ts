import { expect, onTestFinished, test, vi } from "vitest";
import { IN_BOILERPLATE, NOFOLLOW } from "../../src/document/link-flags.ts";
import { encodeLinkTexts } from "../../src/document/links.ts";
import { SiteAnalyser } from "../../src/indexing/site-analyser.ts";
import { analyseWhileCrawling } from "../../src/ingest/live-analyser.ts";
import { TUNING } from "../../src/search/tuning.ts";
import { byDialect, sql } from "../../src/storage/sql.ts";
import { at, content, miss, newTestBackend, visit } from "../support/backend.ts";
import { referenceRanks } from "../support/page-rank.js";
import { filler } from "../support/site.ts";

const NEVER = new AbortController().signal;
const TEXTS = ["next", "home", "tea", "Grüße", "the long way round"];

function randomOf(seed) {
  let state = seed;
  return (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * count);
  };
}

/** Pages on many hosts, whose links lead to pages, to chains and loops of redirects, and nowhere. */
function generatedWeb(seed, count) {
  const random = randomOf(seed);
  const urls = Array.from({ length: count }, (_, i) => `https://h${i % 3 === 0 ? 0 : i}.example/${i}`);
  const moved = Array.from({ length: 12 }, (_, i) => `https://h0.example/moved/${i}`);
  const anyUrl = () => (random(5) > 0 ? urls[random(1 + random(count))] : (moved[random(14)] ?? at("/missing")));
  const pages = urls.map((url, i) => {
    const targets = new Set(random(8) === 0 ? [] : [urls[1], urls[2], ...Array.from({ length: random(8) }, anyUrl)]);
    const links = [...targets].map((target, place) => {
      const inMenu = place === 0 || random(3) === 0;
      const texts = new Set([place < 2 ? `front ${place}` : TEXTS[random(5)], `page ${random(2) * i}`]);
      return { target, inMenu, isFollowed: random(20) > 0, texts: [...texts] };
    });
    return { url, links };
  });
  return { pages, redirects: new Map(moved.map((url) => [url, random(2) ? anyUrl() : moved[random(12)]])) };
}

/** What the analysis must give each page, worked out plainly. */
function reference({ pages, redirects }) {
  const { damping, menuWeight, maxTargets, maxUnits, maxUnitsPerHost, unitsPerDoubling, maxTexts } = TUNING.links;
  const hosts = pages.map(({ url }) => new URL(url).host);
  const nodeOf = (url, hops = 0) =>
    redirects.has(url) && hops < 20
      ? nodeOf(redirects.get(url), hops + 1)
      : pages.findIndex((page) => page.url === url);
  const edges = pages
    .flatMap(({ links }, from) => links.map((link) => ({ ...link, from, to: nodeOf(link.target) })))
    .filter(({ from, to, isFollowed }) => isFollowed && to >= 0 && to !== from);
  const forEachEdge = (add) => {
    for (const { from, to, inMenu } of edges) add(from, to, inMenu ? menuWeight : 1);
  };
  const weightOf = (node, text) => {
    const named = edges.filter(({ to, texts }) => hosts[to] === hosts[node] && texts.includes(text));
    const reach = new Set(named.map(({ to }) => to)).size;
    const votes = new Map();
    for (const { from, to, inMenu } of named)
      if (to === node && reach <= (inMenu ? maxTargets.inMenu : maxTargets.inText))
        votes.set(hosts[from], (votes.get(hosts[from]) ?? 0) + (inMenu ? menuWeight : 1));
    const units = [...votes.values()].map((vote) => Math.min(maxUnitsPerHost, unitsPerDoubling * Math.log2(1 + vote)));
    return units.length === 0 ? 0 : Math.min(maxUnits, Math.max(1, Math.round(units.reduce((a, b) => a + b))));
  };
  const ranks = referenceRanks(pages.length, damping, forEachEdge, 1e-10);
  return pages.map(({ url }, node) => {
    const texts = new Set(edges.flatMap(({ to, texts }) => (to === node ? texts : [])));
    const anchors = Array.from(texts, (text) => [text, weightOf(node, text)]).filter(([, weight]) => weight > 0);
    anchors.sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1));
    return { url, rank: expect.closeTo(ranks[node], 6), anchors: anchors.slice(0, maxTexts) };
  });
}

/** The later half of the pages get ids past 2^33. */
async function stored(web) {
  const backend = await newTestBackend();
  const { store } = backend;
  const source = await backend.addSource("one");
  const blank = await content("/", "tea");
  const withLinks = (links) => {
    const flags = links.map(({ inMenu, isFollowed }) => (inMenu ? IN_BOILERPLATE : 0) | (isFollowed ? 0 : NOFOLLOW));
    const lines = links.map(({ inMenu, texts }) => texts.map((text) => (inMenu ? ` ${text}` : text)).join("\t"));
    const urls = links.map(({ target }) => target);
    return { ...blank, version: { ...blank.version, links: { urls, flags }, linkTexts: encodeLinkTexts(lines) } };
  };
  const commit = (visits) => store.crawl.commit(visits, [], { final: true });
  await commit(web.pages.slice(0, web.pages.length / 2).map(({ url }) => visit(source, url, blank)));
  const skipIds = byDialect(
    sql`UPDATE sqlite_sequence SET seq = ${2 ** 33} WHERE name = 'urls'`,
    sql`SELECT setval('urls_id_seq', ${2 ** 33})`,
  );
  await store.db.change("none", skipIds);
  await commit([
    ...web.pages.map(({ url, links }) => visit(source, url, withLinks(links))),
    ...Array.from(web.redirects, ([url, redirect]) => visit(source, url, miss(301, { kind: "skipped", redirect }))),
  ]);
  const signals = new Map();
  const index = {
    logsLinkSignals: backend.index.logsLinkSignals,
    async setLinkSignals(read) {
      for await (const pages of read()) for (const page of pages) signals.set(page.id, page);
    },
  };
  const results = () =>
    Promise.all(
      web.pages.map(async ({ url }) => {
        const { id, rank } = await store.pages.get(url);
        return { url, rank, anchors: signals.get(id)?.anchors };
      }),
    );
  const analyser = (partitionPages) => new SiteAnalyser(store, index, partitionPages);
  const leftovers = () =>
    store.db.value(sql`SELECT (SELECT count(*) FROM analysis_blocks) + (SELECT count(*) FROM analysis_tasks)`);
  return { ...backend, source, analyser, results, leftovers };
}

const run = (signal = NEVER) => ({ signal, indexText: async () => {} });

/** Calls `interrupt` as the links of the second partition are asked for. */
function onSecondPartition(store, interrupt) {
  const links = store.analysis.links.bind(store.analysis);
  const spy = vi.spyOn(store.analysis, "links").mockImplementation(async function* (range) {
    if (spy.mock.calls.length === 2) await interrupt();
    yield* links(range);
  });
  return spy;
}

test.each([
  [1, 150, 1000],
  [2, 400, 300],
  [3, 30, 3],
])(
  "ranks and anchor text equal the plain reference (seed %i, %i pages, %i to a partition)",
  async (seed, count, size) => {
    const web = generatedWeb(seed, count);
    const { analyser, results, leftovers } = await stored(web);
    await analyser(size).analyse(run());
    expect(await results()).toEqual(reference(web));
    expect(await leftovers()).toBe(0);
  },
);

test("a pass that is stopped resumes, and two processes share the rest", async () => {
  const web = generatedWeb(4, 60);
  const { store, analyser, results, leftovers } = await stored(web);
  const stop = new AbortController();
  const links = onSecondPartition(store, () => stop.abort(new Error("stopped")));
  await expect(analyser(20).analyse(run(stop.signal))).rejects.toThrow("stopped");
  await Promise.all([analyser(20).analyse(run()), analyser(20).help(run())]);
  const [first, ...others] = links.mock.calls.map(([{ start }]) => start);
  expect([first, others.length, others.includes(first)]).toEqual([0, 3, false]);
  expect(await results()).toEqual(reference(web));
  const { current, analysed } = await store.analysis.editions();
  expect([analysed, await leftovers()]).toEqual([current, 0]);
});

test("the task of a process that has gone silent passes to another, and its late work counts for nothing", async () => {
  const web = generatedWeb(5, 60);
  const { store, analyser, results, leftovers } = await stored(web);
  onSecondPartition(store, async () => {
    await store.db.change("none", sql`UPDATE analysis_tasks SET until = 0`);
    await analyser(20).help(run());
  });
  await analyser(20).analyse(run());
  expect(await results()).toEqual(reference(web));
  expect(await leftovers()).toBe(0);
});

test("a crawl's provisional pass gives way to the final one, which sees the later pages", async () => {
  const web = generatedWeb(6, 60);
  const { store, source, put, analyser, results } = await stored(web);
  let final = Promise.resolve();
  onSecondPartition(store, async () => {
    await put(source, { "/later": "tea" });
    web.pages.push({ url: at("/later"), links: [] });
    final = analyser(20).analyse(run());
    await expect.poll(async () => (await store.passes.last()).state).toBe("cancelled");
  });
  await analyser(20).analyseProvisionally(run());
  await final;
  expect(await results()).toEqual(reference(web));
});

test("a crawl that has run for a minute ranks its pages as it goes", async () => {
  const web = generatedWeb(7, 60);
  const backend = await stored(web);
  await backend.index.startRebuildIfNeeded(false);
  const crawling = new AbortController();
  const countPages = vi.fn().mockReturnValueOnce(0).mockReturnValue(web.pages.length);
  const analysing = analyseWhileCrawling({ backend, countPages, onTemplates() {} }, crawling.signal);
  const now = performance.now.bind(performance);
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now() + 60_000);
  onTestFinished(() => clock.mockRestore());
  const ranks = (pages) => pages.map(({ rank }) => rank);
  await expect.poll(async () => ranks(await backend.results()), { timeout: 60_000 }).toEqual(ranks(reference(web)));
  crawling.abort();
  await analysing;
});

test("a template is learnt across partitions, and a later page gets it as it is indexed", async () => {
  const { store, index, indexer, addSource, put } = await newTestBackend();
  const source = await addSource("one");
  const text = (number) => `${filler(number)}</p><div>Copyright by the guild of tea merchants</div><p>`;
  const pagesOn = (host, count) => Array.from({ length: count }, (_, i) => `https://${host}.example/${i}`);
  const urls = [...pagesOn("large", 7), ...pagesOn("small", 2)];
  await index.startRebuildIfNeeded(false);
  await put(source, Object.fromEntries(urls.map((url, i) => [url, text(i)])));
  await new SiteAnalyser(store, index, 2).analyse({ signal: NEVER, indexText: () => indexer.catchUp() });
  await put(source, { "https://large.example/later": text(99) });
  await indexer.catchUp();
  const hidden = async (url) => (await store.pages.get(url)).template.length > 0;
  expect(await Promise.all([...urls, "https://large.example/later"].map(hidden))).toEqual([
    ...urls.map((url) => url.includes("large")),
    true,
  ]);
});
