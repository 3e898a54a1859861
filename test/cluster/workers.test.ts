import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { until } from "../support/itsy.ts";
import { hub, manyPages, moved, note, robots, startLinkedSite, startSite } from "../support/site.ts";
import { clusterCommand, hastyPairs, requestsTo, startHosts, summariesOf, workerOf } from "./support.ts";

const THREE = ["a", "b", "c"];
const pageRequests = (sites) => requestsTo(sites).filter(({ status }) => status === 200);

test("three workers share the hosts, fetch each page once, and agree on the end", async () => {
  const [itsy, sites] = [await clusterCommand(), await startHosts(12, 25)];
  const summaries = await summariesOf(THREE.map((name) => itsy.worker(name, ...itsy.seeds(sites), "--delay", 200)));
  const shared = summaries.map(({ pages, failed, skipped, sources }) => ({ pages, failed, skipped, sources }));
  expect(shared).toEqual(THREE.map(() => ({ ...shared[0], pages: 300, failed: 0 })));
  expect(summaries.map(({ added }) => added).reduce((a, b) => a + b)).toBe(300);
  expect(Math.min(...summaries.map(({ added }) => added))).toBeGreaterThan(30);
  expect([pageRequests(sites).length, sites.flatMap((site) => hastyPairs(site, 200))]).toEqual([300, []]);
  expect((await itsy.json("search", "everywhere")).total).toBe(300);
  expect(await itsy.query("SELECT round(sum(rank)::numeric, 6)::float8 AS sum FROM itsy.pages")).toEqual([{ sum: 1 }]);
  expect(await itsy.query("SELECT FROM itsy.workers")).toEqual([]);
});

test("--max-pages and --max-depth are exact, though each worker sees only some hosts", async () => {
  const sites = await startHosts(9, 40, 20);
  const home = await startSite({ "/": hub(...sites.map((site) => site.url())) });
  const crawl = async (...limit) => {
    const itsy = await clusterCommand();
    const flags = [home.url(), "--scope", "web", "--allow-private", "--delay", 150, ...limit];
    return (await summariesOf(THREE.map((name) => itsy.worker(name, ...flags)))).map(({ pages }) => pages);
  };
  expect(await crawl("--max-pages", 137)).toEqual([137, 137, 137]);
  expect(pageRequests([home, ...sites]).length).toBe(137);
  // The home page, and on each site its own, three below that and nine below those.
  expect(await crawl("--max-depth", 3)).toEqual([118, 118, 118]);
});

test("a worker joins with no source, takes over from one that is stopped, and keeps the crawl's own flags", async () => {
  const [itsy, sites] = [await clusterCommand(), await startHosts(4, 25)];
  const finished = await startSite({ "/": note("done") });
  await itsy.run("crawl", finished.url());
  const first = itsy.worker("first", ...itsy.seeds(sites), "--delay", 300);
  await until(() => pageRequests(sites).length > 8);
  const second = itsy.worker("second");
  await until(() => requestsTo(sites).some((request) => workerOf(request) === "second"));
  first.child.kill("SIGINT");
  expect((await first.done).status).toBe(130);
  const [summary] = await summariesOf([second]);
  expect((await second.done).stderr).toMatch(/Joining the crawl of 4 sources.*only the changes that it made/s);
  expect([summary.pages, summary.sources.length, finished.hits("/")]).toEqual([101, 4, 1]);
  expect(sites.flatMap((site) => hastyPairs(site, 300))).toEqual([]);
});

test("a source that is added, or narrowed, during a crawl holds for every worker", async () => {
  const [itsy, [slow, late]] = [await clusterCommand(), await startHosts(2, 40)];
  const first = itsy.start(["crawl", slow.url(), "--delay", 150, "--json"]);
  await until(() => slow.hits("/2") > 0);
  const second = itsy.start(["crawl", slow.url(), late.url(), "--exclude", "/2*", "--delay", 150, "--json"]);
  const [one, other] = await summariesOf([first, second]);
  expect([one.pages, one.sources]).toEqual([other.pages, other.sources]);
  const urls = (await itsy.run("export", "urls")).stdout.trim().split("\n");
  expect([urls.filter((url) => /\d\/2\d*$/.test(url)), urls.includes(late.url("/39")), hastyPairs(slow, 150)]).toEqual([
    [],
    true,
    [],
  ]);
});

test("a worker that lacks a source's header leaves that source to the others", async () => {
  const [itsy, [locked, open]] = [await clusterCommand(), await startHosts(2, 20)];
  const holder = itsy.worker("holder", locked.url(), "--delay", 200);
  await until(() => locked.hits("/") > 0);
  const stranger = itsy.start(["crawl", open.url(), "--json"]);
  expect((await summariesOf([holder, stranger])).map(({ pages }) => pages)).toEqual([40, 40]);
  expect(new Set(locked.requests.map(workerOf))).toEqual(new Set(["holder"]));
  expect(JSON.stringify(await itsy.query("SELECT * FROM itsy.sources, itsy.agenda"))).not.toContain("holder");
});

test("a host is lent for a seed that leads to it, and its Crawl-delay still holds", async () => {
  const itsy = await clusterCommand();
  const busy = await startLinkedSite(
    { ...manyPages(12), "/robots.txt": robots("User-agent: *", "Crawl-delay: 0.4") },
    { host: "127.0.0.2" },
  );
  busy.routes["/moved/"] = note("arrived");
  const old = await startSite({ "/": moved(busy.url("/moved/"), 301) }, { host: "127.0.0.3" });
  const seeds = itsy.seeds([busy, old]);
  const summaries = await summariesOf(["a", "b"].map((name) => itsy.worker(name, ...seeds, "--concurrency", 1)));
  expect([summaries[0].pages, hastyPairs(busy, 400)]).toEqual([14, []]);
});

test("redirects that go on for ever between two hosts end", async () => {
  const itsy = await clusterCommand();
  const sites = [];
  for (const i of [0, 1]) {
    const onward = ({ url }) => moved(sites[1 - i].url(`/hop${Number(url.slice(4)) + 1}`));
    sites.push(await startSite({ "/": note(`home${i}`, "/hop0"), "*": onward }, { host: `127.0.0.${i + 2}` }));
  }
  const flags = [...itsy.seeds(sites), "--scope", "web", "--delay", 100];
  const [summary] = await summariesOf(["a", "b"].map((name) => itsy.worker(name, ...flags)));
  expect([summary.pages, summary.failed > 0, requestsTo(sites).length < 80]).toEqual([2, true, true]);
});

test("a file that all workers name is read once, and other commands wait for no crawl to run", async () => {
  const [itsy, sites] = [await clusterCommand(), await startHosts(1, 20)];
  writeFileSync(join(itsy.folder, "teas.jsonl"), JSON.stringify({ url: "shop:1", title: "Sencha", text: "green" }));
  // The page that links to /19 is held back until the other commands have run.
  let isBlocked = false;
  sites[0].routes["/6"] = (request) => until(() => isBlocked).then(() => sites[0].routes["*"](request));
  const workers = THREE.map((name) => itsy.worker(name, "teas.jsonl", sites[0].url(), "--delay", 300));
  await until(() => sites[0].hits("/1") > 0);
  expect(await itsy.run("reindex")).toMatchObject({ status: 1, stderr: expect.stringContaining("a crawl is running") });
  expect((await itsy.run("block", "/19")).status).toBe(0);
  isBlocked = true;
  const summaries = await summariesOf(workers);
  expect([summaries[0].pages, summaries.reduce((sum, { added, unchanged }) => sum + added + unchanged, 0)]).toEqual([
    20, 20,
  ]);
});

test("a file that has changed is read again by a worker that names it during the crawl", async () => {
  const [itsy, [site]] = [await clusterCommand(), await startHosts(1, 20)];
  const write = (...titles) =>
    writeFileSync(
      join(itsy.folder, "teas.jsonl"),
      titles.map((title) => JSON.stringify({ url: `shop:${title}`, title, text: "leaf" })).join("\n"),
    );
  write("assam", "bancha", "ceylon");
  const first = itsy.worker("first", "teas.jsonl", site.url(), "--delay", 300);
  await until(() => site.hits("/1") > 0);
  write("assam", "bancha", "dragonwell");
  await summariesOf([first, itsy.worker("second", "teas.jsonl")]);
  const { hits } = await itsy.json("search", "leaf");
  expect(hits.map(({ title }) => title).sort()).toEqual(["assam", "bancha", "dragonwell"]);
});

test("a worker that takes a host over asks the seed for its cookie first", async () => {
  const itsy = await clusterCommand();
  const paths = Array.from({ length: 16 }, (_, i) => `/p${i}`);
  const inside = (body) => (request) =>
    request.headers.cookie === `session=${workerOf(request)}` ? body : { status: 403 };
  const site = await startSite({
    "/": (request) => ({ status: 302, headers: { location: "/hub", "set-cookie": `session=${workerOf(request)}` } }),
    "/hub": inside(hub(...paths)),
    ...Object.fromEntries(paths.map((path) => [path, inside(note(path))])),
  });
  const first = itsy.worker("first", site.url(), "--delay", 300);
  await until(() => site.hits("/p1") > 0);
  first.child.kill("SIGSTOP");
  const second = itsy.worker("second");
  await until(async () => (await itsy.query("SELECT FROM itsy.workers WHERE is_on_shift")).length === 2);
  first.child.kill("SIGINT");
  first.child.kill("SIGCONT");
  expect([(await summariesOf([second]))[0].pages, site.hits("/"), hastyPairs(site, 300)]).toEqual([17, 2, []]);
});

test("a host that asks to be left alone for ages stops no worker", async () => {
  const [itsy, [good]] = [await clusterCommand(), await startHosts(1, 10)];
  const bad = await startLinkedSite({ "/busy": { status: 429, headers: { "retry-after": "9".repeat(30) } } });
  const { stdout } = await itsy.worker("only", bad.url(), good.url(), "--delay", 100).done;
  expect(JSON.parse(stdout).sources).toMatchObject([{ error: expect.stringContaining("Retry-After") }, { pages: 10 }]);
});
