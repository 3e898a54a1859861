import { existsSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SearchLog } from "../../src/storage/sqlite/search-log.ts";
import { expectText, newTab, openAndAwaitFocus } from "../support/browser.ts";
import { commandIn, until } from "../support/itsy.ts";
import { expectLogged, openAndReturn, press, retype } from "../support/searches.ts";
import { startServer } from "../support/server.ts";
import { startSite } from "../support/site.ts";
import { clusterCommand } from "./support.ts";

const DAY_MS = 86_400_000;
/** Their keys are long, so that one answer's do not fit in one notification. */
const BEDS = Array.from({ length: 40 }, (_, i) => ({ url: `bed:${i}:${"x".repeat(300)}`, title: `Bed ${i}` }));
const HERBS = [{ url: "herb:basil", title: "Basil" }, ...BEDS];

/** A load balancer that hands each request to the next server. */
function startBalancer(servers) {
  let turn = 0;
  const forward = (incoming, response) =>
    new Promise((resolve) => {
      const { url: path, method, headers } = incoming;
      const outgoing = request(servers[turn++ % servers.length].url, { path, method, headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode, answer.headers)).on("close", resolve),
      );
      incoming.pipe(outgoing.on("error", () => resolve(void response.destroy())));
    });
  return startSite({ "*": forward });
}

test("servers share one log, whichever of them each keystroke and click reaches", async () => {
  const itsy = await clusterCommand();
  const records = HERBS.map((record) => JSON.stringify({ ...record, text: `Sow ${record.title} in May.` }));
  writeFileSync(join(itsy.folder, "herbs.jsonl"), records.join("\n"));
  await itsy.run("crawl", "herbs.jsonl");
  expect((await itsy.json("report")).searches).toBe(0);

  const upgraded = commandIn();
  const ownFile = join(upgraded.folder, "itsy.searches.db");
  const log = new SearchLog(ownFile);
  const figures = { hits: 0, tookMs: 2, clicked: [] };
  log.write(["earlier", "expired"].map((query, id) => ({ id, query, at: Date.now() - id * 400 * DAY_MS, ...figures })));
  log.close();
  const env = { ITSY_DB: itsy.db, ITSY_OPENSEARCH: itsy.opensearch };
  const servers = await Promise.all([startServer([], { env, itsy: upgraded }), startServer([], { env })]);
  const [balancer, tab] = await Promise.all([startBalancer(servers), newTab()]);
  for (const server of servers) await expectLogged(server, { earlier: [1, 0] });
  await until(() => !existsSync(ownFile));
  await expect.poll(() => itsy.query("SELECT query FROM itsy.searches")).toEqual([{ query: "earlier" }]);

  await openAndAwaitFocus(tab, balancer.url());
  await press(tab, ..."quince");
  await retype(tab, "basilk");
  await press(tab, "Backspace", "Enter");
  await tab.reload();
  await expectText(tab, ".hit", "Basil");
  await openAndReturn(tab, ".open");
  const logged = { earlier: [1, 0], quince: [1, 0], basil: [1, 1] };
  for (const server of servers) await expectLogged(server, logged);

  // Both lose their connections, and the log cannot be written. Then the server that answered is gone.
  const listeners = "FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'SELECT pg_notify%'";
  await itsy.query(`SELECT pg_terminate_backend(pid, 5000) ${listeners}`);
  await itsy.query("ALTER TABLE itsy.searches ADD CONSTRAINT full_disk CHECK (false) NOT VALID");
  for (const { admin } of servers) await admin("report");
  const { headers, json } = await servers[0].ask("/api/search?q=bed&limit=40");
  await servers[0].admin("report");
  await itsy.query("ALTER TABLE itsy.searches DROP CONSTRAINT full_disk");
  await expectLogged(servers[1], { ...logged, bed: [1, 0] });
  servers[0].child.kill("SIGTERM");
  expect(await servers[0].done).toMatchObject({ status: 0, stderr: expect.stringContaining("not being recorded") });
  await servers[1].ask(`/api/click?id=${headers["itsy-search-id"]}&hit=30`, { method: "POST" });
  await expectLogged(servers[1], { ...logged, bed: [1, 1] });

  const report = await itsy.json("report");
  expect(report).toMatchObject({
    searches: 4,
    clickThrough: 0.5,
    withoutHits: 2,
    noHits: [{ query: "earlier" }, { query: "quince" }],
    noClick: [],
    topPages: [json().hits[30].url, "herb:basil"].map((url) => ({ url, clicks: 1 })),
  });
  expect(report.days.reduce((sum, { searches }) => sum + searches, 0)).toBe(4);
  const [row] = await itsy.query("SELECT * FROM itsy.searches");
  expect(Object.keys(row)).toEqual(["id", "at", "query", "hits", "took_ms", "clicked", "revision"]);
});
