// The memory that each pass of site analysis holds when it has read its last page.
//   node --expose-gc site-analysis.js POSTGRES_URL
import { setTimeout as sleep } from "node:timers/promises";
import { ClusterConnection } from "../../dist/cluster/cluster.js";
import { readLinkGraph } from "../../dist/indexing/graph/link-graph.js";
import { SiteTemplates } from "../../dist/indexing/templates.js";

/** The web's hosts are mostly small, and then every page is in its host's sample. That is the worst case. */
const PAGES_PER_HOST = 50;

/** Buffers are freed some time after a collection. */
async function used() {
  for (let round = 0; round < 3; round++) await sleep(100, gc());
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return { heap: heapUsed, buffers: arrayBuffers };
}

async function heldBy(pass, batches) {
  const before = await used();
  let after;
  async function* measured() {
    yield* batches;
    after = await used();
  }
  await pass(measured());
  return { heap: after.heap - before.heap, buffers: after.buffers - before.buffers };
}

async function* onSmallHosts(batches) {
  for await (const batch of batches)
    yield batch.map((page) => ({ ...page, url: `https://${Math.floor(page.id / PAGES_PER_HOST)}.example/` }));
}

const cluster = new ClusterConnection(process.argv[2]);
const { analysis } = (await cluster.open(console.error)).store;
let links = 0;
for await (const batch of analysis.links()) for (const { targets } of batch) links += targets.length;
const templates = await heldBy((batches) => SiteTemplates.learn(batches, true), onSmallHosts(analysis.blocks()));
const graph = await heldBy(
  (batches) =>
    readLinkGraph({ pages: () => analysis.pages(), redirects: () => analysis.redirects(), links: () => batches }),
  analysis.links(),
);
console.log(JSON.stringify({ links, graph, templates }));
await cluster.close();
