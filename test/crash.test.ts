import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { open } from "../src/index.ts";
import { collect, commandIn, MAIN, newEngine, until } from "./support/itsy.ts";
import { filler, linksTo, page, randomOf, startSite } from "./support/site.ts";

/** ITSY_KILLS=50 is the long form. */
const KILLS = Number(process.env.ITSY_KILLS ?? 6);
const PAGES = Math.max(300, 25 * KILLS);

/** A tree of pages with a menu. In edition 1 a third have changed, a few leaves are gone, and a few are new. */
function siteOf(edition) {
  const count = PAGES + 20 * edition;
  const route = ({ url }) => {
    const n = Number(url.slice(1));
    if (!(n < count) || (edition === 1 && n > PAGES * 0.9 && n % 4 === 0)) return { status: 404 };
    const children = [1, 2, 3, 4].map((i) => 4 * n + i).filter((child) => child < count);
    const text = filler(n % 3 === 0 ? n + 10_000 * edition : n, 300);
    return page(
      `Page ${filler(n, 1)}`,
      `<div>Every page has this banner</div><p>shared ${text}</p>${linksTo(...children.map((child) => `/${child}`))}`,
    );
  };
  return { "*": route };
}

async function inspect(path, work) {
  const engine = await open(path);
  return work(engine).finally(() => engine.close());
}

const textsOf = async (engine) => (await collect(engine.pages())).map(({ url, title, text }) => [url, title, text]);

async function hitsOf(engine) {
  const results = await Promise.all(
    ["shared", "banner", filler(3, 2), "ka*", `"${filler(7, 2)}"`].map((query) => engine.search(query, { limit: 20 })),
  );
  return results.map(({ total, hits }) => [total, hits.map(({ url, snippet }) => [url, snippet])]);
}

test("kill -9 at any moment of a crawl or a refresh loses nothing", { timeout: 60_000 + 20_000 * KILLS }, async () => {
  const random = randomOf(KILLS);
  const site = await startSite({});
  const itsy = commandIn();
  const calm = await newEngine();
  let killed = 0;
  for (const edition of [0, 1]) {
    Object.assign(site.routes, siteOf(edition));
    await calm.crawl([site.url()]);
    // Once a crawl has ended, the next has nothing to index, and may always end before a late kill.
    let hasEnded = false;
    for (const goal = killed + KILLS / 2; killed < goal; ) {
      // Early kills fall while fetching, and late ones while indexing, merging and ranking.
      const isLate = goal - killed <= KILLS / 6 && !hasEnded;
      const requests = site.requests.length + (isLate ? 2 : (random() * 4 * PAGES) / KILLS);
      const { child, done } = itsy.start(["crawl", site.url()]);
      const isRunning = () => child.exitCode === null;
      await until(() => !isRunning() || site.requests.length >= requests);
      if (isLate) await until(() => !isRunning() || performance.now() - site.requests.at(-1).start > 100);
      await new Promise((resolve) => setTimeout(resolve, random() * (isLate ? 600 : 30)));
      child.kill("SIGKILL");
      if ((await done).status === null) killed++;
      else hasEnded ||= isLate;
      expect((await inspect(itsy.db, (engine) => engine.check())).problems).toEqual([]);
    }
    expect((await itsy.run("crawl")).status).toBe(0);
    expect(await inspect(itsy.db, textsOf)).toEqual(await textsOf(calm));
  }
  expect(await inspect(itsy.db, hitsOf)).toEqual(await hitsOf(calm));
});

test("Ctrl-C leaves what was fetched searchable, and the same command carries on", async () => {
  const site = await startSite(siteOf(0));
  const itsy = commandIn();
  const { child, done } = itsy.start(["crawl", site.url(), "--delay", 5]);
  await until(() => site.requests.length > 60);
  expect(await itsy.run("crawl", site.url())).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^itsy: another crawl is already running.*\n$/),
  });
  site.routes["*"] = () => undefined;
  child.kill("SIGINT");
  expect((await done).status).toBe(130);
  const { pages } = await itsy.json("status");
  expect([pages > 40, (await itsy.json("search", "shared")).total]).toEqual([true, pages]);
  Object.assign(site.routes, siteOf(0));
  expect(await itsy.json("crawl", site.url(), "--delay", 0)).toMatchObject({ pages: PAGES, added: PAGES - pages });
});

// A limit on the size of files stands in for a full disk, which a test cannot make without being root.
test.skipIf(process.platform === "win32")(
  "a write that fails for lack of room is explained, and the same command carries on",
  async () => {
    const site = await startSite(siteOf(0));
    const itsy = commandIn();
    const child = spawn(
      "sh",
      ["-c", 'ulimit -f 2000 && exec "$@"', "sh", process.execPath, MAIN, "crawl", site.url()],
      { cwd: itsy.folder },
    );
    const [stderr, [status]] = await Promise.all([child.stderr.toArray(), once(child, "close")]);
    expect([status, stderr.join("").trim().split("\n").at(-1)]).toEqual([
      1,
      expect.stringMatching(/disk is full.*same command/),
    ]);
    expect([(await itsy.run("check")).status, (await itsy.json("crawl", site.url())).pages]).toEqual([0, PAGES]);
  },
);
