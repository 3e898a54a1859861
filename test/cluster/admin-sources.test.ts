import { test } from "vitest";
import { newCluster } from "../support/cluster.ts";
import { lookAfterSource } from "../support/owner.ts";
import { startServer } from "../support/server.ts";

test("an owner stops a crawl, brings a page in and accepts a refresh that was held back", async () => {
  const { db, opensearch } = await newCluster();
  await lookAfterSource((await startServer(["--db", db, "--opensearch", opensearch])).url);
});
