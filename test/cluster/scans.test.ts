import { expect, test } from "vitest";
import { ClusterConnection } from "../../src/cluster/cluster.ts";
import { engines, newCluster } from "../support/cluster.ts";
import { until } from "../support/itsy.ts";

const PAGES = 60_000;

test("a scan of all pages reads each URL about once", async () => {
  const { db } = await newCluster();
  const cluster = new ClusterConnection(db);
  const { store } = await cluster.open(() => {});
  await engines.query(
    db,
    `INSERT INTO itsy.urls (id, url, first_seen) SELECT id, 'shop:' || id, 0 FROM generate_series(1, ${PAGES}) AS id;
     INSERT INTO itsy.pages (id) SELECT id FROM itsy.urls; ANALYZE`,
  );
  let seen = 0;
  for await (const batch of store.analysis.pages()) seen += batch.length;
  await cluster.close();
  // A connection reports what it has read when it closes, at the latest.
  const read = async () =>
    Number((await engines.query(db, "SELECT idx_tup_fetch AS n FROM pg_stat_user_tables WHERE relname = 'urls'"))[0].n);
  await until(async () => (await read()) >= PAGES);
  expect([seen, (await read()) < 2 * PAGES]).toEqual([PAGES, true]);
});
