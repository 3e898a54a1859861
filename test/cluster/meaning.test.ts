import { expect, test } from "vitest";
import { newCluster } from "../support/cluster.ts";
import { startEmbedder } from "../support/embedder.ts";
import { commandIn, scratch } from "../support/itsy.ts";

test("a file moves to a cluster with its vectors", async () => {
  const [embedder, itsy, { db, opensearch }] = [await startEmbedder(), commandIn(), await newCluster()];
  await itsy.run("crawl", scratch({ "a.txt": "A month of holiday.", "b.txt": "Use the garage." }), ...embedder.flags);
  embedder.texts.length = 0;
  expect((await itsy.run("export", "cluster", "--to", db, "--opensearch", opensearch)).status).toBe(0);
  const { hits } = await itsy.json("search", "vacation", "--db", db, "--opensearch", opensearch);
  expect([hits.map(({ snippet }) => snippet), embedder.texts]).toEqual([["A month of holiday."], ["vacation"]]);
});
