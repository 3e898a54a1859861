import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { open } from "../../src/index.ts";
import { engines, newCluster } from "../support/cluster.ts";
import { until } from "../support/itsy.ts";
import { filler, manyPages, startLinkedSite } from "../support/site.ts";
import { clusterCommand } from "./support.ts";

const records = (count, word = "tea") =>
  Array.from({ length: count }, (_, i) => ({
    url: `shop:${i}`,
    title: `Item ${i}`,
    text: `${word} ${filler(i)}`,
    language: "en",
  }));

async function opened({ db, opensearch }) {
  const engine = await open(db, { opensearch });
  onTestFinished(() => engine.close());
  return engine;
}

/** Stands in front of the real OpenSearch. `meddle` may answer a request itself, with a status and a body. */
async function startProxy(meddle, tls = undefined) {
  const answer = async (request, response) => {
    const body = await text(request);
    const pass = async (sent = body) => {
      const headers = { "content-type": request.headers["content-type"] ?? "application/json" };
      const real = await fetch(engines.opensearch + request.url, {
        method: request.method,
        headers,
        body: sent || undefined,
      });
      return [real.status, await real.json()];
    };
    const [status, json] = (await meddle(request, body, pass)) ?? (await pass());
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(json));
  };
  const server = tls ? createTlsServer(tls, answer) : createServer(answer);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

describe("bulk indexing", () => {
  test("only the items that failed are sent again, and a request that is too large is halved", async () => {
    const sizes = [];
    const proxy = await startProxy(async ({ url }, body, pass) => {
      if (!url.includes("_bulk")) return undefined;
      const lines = body.trimEnd().split("\n");
      sizes.push(lines.length / 2);
      if (sizes.length <= 2) return [sizes.length === 1 ? 429 : 413, {}];
      if (sizes.length > 3) return undefined;
      const [, { items }] = await pass(`${lines.slice(6).join("\n")}\n`);
      const rejected = { index: { status: 429, error: { type: "rejected_execution_exception" } } };
      return [200, { errors: true, items: [rejected, rejected, rejected, ...items] }];
    });
    const { db, opensearch } = await newCluster();
    await (await opened({ db, opensearch })).search("tea");
    const engine = await opened({ db, opensearch: `http://${proxy}` });
    await engine.put(records(20));
    expect([sizes, (await engine.search("tea")).total]).toEqual([[20, 20, 10, 10, 3], 20]);
  });

  test("what OpenSearch has missed is hidden or found once it is back", async () => {
    let isDown = false;
    const proxy = await startProxy(() => (isDown ? [503, {}] : undefined));
    const itsy = await clusterCommand();
    const engine = await opened({ db: itsy.db, opensearch: `http://${proxy}` });
    await engine.put(records(3));
    isDown = true;
    await expect(engine.put(records(5))).rejects.toThrow(/OpenSearch at 127.0.0.1:\d+ answered 503/);
    await expect(engine.block(["*p:0"])).rejects.toThrow("503");
    await expect(engine.search("tea")).rejects.toMatchObject({ code: "database" });
    isDown = false;
    const urls = async () => (await engine.search("tea")).hits.map(({ url }) => url).sort();
    expect([await urls(), (await engine.status()).unindexed]).toEqual([["shop:1", "shop:2"], 3]);
    itsy.start(["serve", "--port", 0]);
    await until(async () => (await urls()).length === 4);
  });

  test("a crawl needs no OpenSearch, and the first search or --missed indexes it", async () => {
    const [itsy, site] = [await clusterCommand(), await startLinkedSite(manyPages(5))];
    const alone = (...args) => itsy.start(args, { ITSY_OPENSEARCH: "" }).done;
    expect(await alone("crawl", site.url())).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("--opensearch"),
    });
    expect(await alone("search", "shared")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("--opensearch"),
    });
    expect([(await itsy.json("show", site.url())).rank > 0, (await itsy.json("search", "shared")).total]).toEqual([
      true,
      5,
    ]);
    site.routes["/p0"] = "<p>Replaced.</p>";
    await alone("crawl");
    expect((await itsy.json("search", "replaced", "--no-correct")).total).toBe(0);
    await itsy.run("reindex", "--missed");
    expect((await itsy.json("search", "replaced")).total).toBe(1);
  });
});

describe("reindex", () => {
  const indexesOf = async (db) => {
    const [{ name }] = await engines.query(db, "SELECT name FROM itsy.search_index");
    return Object.keys(await (await fetch(`${engines.opensearch}/${name}-*`)).json());
  };

  test("leaves no gap in searches, keeps what is put meanwhile, and deletes the old index", async () => {
    const location = await newCluster();
    const [reader, writer] = [await opened(location), await opened(location)];
    await writer.put(records(600));
    const before = await indexesOf(location.db);
    let isDone = false;
    const reindexed = writer.reindex().finally(() => {
      isDone = true;
    });
    const totals = new Set();
    let puts = 0;
    while (!isDone) {
      totals
        .add((await reader.search("tea")).total)
        .add(await (await opened(location)).search("tea").then(({ total }) => total));
      await reader.put([{ url: `late:${puts++}`, title: "", text: "latecomer" }]);
    }
    await reindexed;
    expect([...totals, (await reader.search("latecomer")).total, await reader.check()]).toEqual([
      600,
      puts,
      { ok: true, problems: [] },
    ]);
    const after = await indexesOf(location.db);
    expect([after.length, after[0] === before[0]]).toEqual([1, false]);
  });

  test("an index that has been deleted is built again from the pages", async () => {
    const location = await newCluster();
    const engine = await opened(location);
    await engine.put(records(10));
    await engine.search("tea");
    await engines.dropIndexes(location.db);
    await engine.put(records(11).slice(10));
    expect((await engine.search("tea")).total).toBe(11);
  });

  test("an index that a late deletion has made under the alias's name is replaced", async () => {
    const location = await newCluster();
    await (await opened(location)).put(records(10));
    const [index] = await indexesOf(location.db);
    await engines.dropIndexes(location.db);
    await fetch(`${engines.opensearch}/${index.replace(/-v.*/, "")}`, { method: "PUT" });
    expect((await (await opened(location)).search("tea")).total).toBe(10);
  });

  test("an older release's index is replaced, and a newer one's is left alone", async () => {
    const location = await newCluster();
    await (await opened(location)).put(records(10));
    const alias = (await indexesOf(location.db))[0].replace(/-v.*/, "");
    const searchOver = async (release) => {
      await engines.dropIndexes(location.db);
      await fetch(`${engines.opensearch}/${alias}-${release}-0000`, {
        method: "PUT",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ aliases: { [alias]: {} } }),
      });
      return (await opened(location)).search("tea");
    };
    expect([(await searchOver("v1.1")).total, (await indexesOf(location.db)).length]).toEqual([10, 1]);
    await expect(searchOver("v999.1")).rejects.toThrow("a newer itsy");
  });
});

test("TLS and credentials work, and no password is in any message", async () => {
  const [itsy, site] = [await clusterCommand(), await startLinkedSite(manyPages(3))];
  const authorization = `Basic ${Buffer.from(`reader:${engines.password}`).toString("base64")}`;
  const tls = { cert: readFileSync(engines.certificate), key: readFileSync(engines.key) };
  const proxy = await startProxy(
    ({ headers }) => (headers.authorization === authorization ? undefined : [401, {}]),
    tls,
  );
  const password = encodeURIComponent(engines.password);
  const secure = {
    ITSY_DB: `${itsy.db}?sslmode=verify-full&sslrootcert=${engines.certificate}`,
    ITSY_OPENSEARCH: `https://reader:${password}@${proxy}`,
    NODE_EXTRA_CA_CERTS: engines.certificate,
  };
  expect((await itsy.start(["crawl", site.url()], secure).done).status).toBe(0);
  expect((await itsy.start(["search", "shared"], secure).done).stdout).toContain("/p1");

  const wrong = [
    [{ ITSY_OPENSEARCH: `https://reader:word-wrong@${proxy}` }, "user and password"],
    [{ NODE_EXTRA_CA_CERTS: "" }, "NODE_EXTRA_CA_CERTS"],
    [{ ITSY_OPENSEARCH: `reader:${password}@${proxy}` }, "is not a URL"],
    [{ ITSY_DB: itsy.db.replace(password, "word-wrong") }, "password authentication failed"],
    [{ ITSY_DB: `${itsy.db}?sslmode=verify-full`, NODE_EXTRA_CA_CERTS: "" }, "sslrootcert"],
    [{ ITSY_DB: `${itsy.db}_none` }, "createdb"],
    [{ ITSY_DB: itsy.db.replace(password, "1/word-wrong") }, "%2F"],
    [{ ITSY_DB: itsy.db.replace(password, "1/word-wrong=") }, "%2F"],
    [{ ITSY_DB: itsy.db.replace("postgres:", "postgers:") }, "postgres:// URL"],
    [{ ITSY_DB: `jdbc:${itsy.db}` }, "postgres:// URL"],
    [{ ITSY_DB: "host=127.0.0.1 password=word-wrong" }, "postgres:// URL"],
  ];
  for (const [env, cause] of wrong) {
    const { status, stdout, stderr } = await itsy.start(["crawl", "--verbose"], { ...secure, ...env }).done;
    expect([status > 0, stderr.split("\n")[0]]).toEqual([true, expect.stringContaining(cause)]);
    for (const secret of [engines.password, password, "word-wrong", authorization.slice(6)])
      expect(stdout + stderr).not.toContain(secret);
  }
});
