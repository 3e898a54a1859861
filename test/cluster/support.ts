import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { engines, newCluster } from "../support/cluster.ts";
import { commandIn } from "../support/itsy.ts";
import { filler, linksTo, page, startSite } from "../support/site.ts";

/** The command, with a new cluster in its environment. */
export async function clusterCommand() {
  const location = await newCluster();
  const command = commandIn();
  const start = (args, env = {}) =>
    command.start(args, { env: { ITSY_DB: location.db, ITSY_OPENSEARCH: location.opensearch, ...env } });
  const run = (...args) => start(args).done;
  return {
    ...location,
    folder: command.folder,
    start,
    run,
    json: async (...args) => JSON.parse((await run(...args, "--json")).stdout),
    query: (text, values = []) => engines.query(location.db, text, values),
    /** Sites see its name in a header, which every worker has a value of its own for. */
    worker: (name, ...args) => start(["crawl", ...args, "--header", `X-Worker: ${name}`, "--json"]),
    seeds(sites) {
      writeFileSync(join(command.folder, "seeds.txt"), sites.map((site) => site.url()).join("\n"));
      return ["--seeds", "seeds.txt"];
    },
  };
}

/** Each has an address of its own, and `pages` pages that link on within it and to the next site. */
export async function startHosts(count, pages, latencyMs = 0) {
  const sites = [];
  for (let host = 0; host < count; host++) {
    const answer = async ({ url }) => {
      const number = Number(url.slice(1));
      await sleep(latencyMs);
      if (!(number < pages)) return { status: 404 };
      const own = [1, 2, 3].map((step) => 3 * number + step).filter((next) => next < pages);
      const next = sites[(host + 1) % count].url(number > 0 ? `/${number}` : "/");
      return page(
        `Page ${host} ${number}`,
        `<p>everywhere ${filler(host * 1000 + number)}</p>${linksTo(...own.map((i) => `/${i}`), next)}`,
      );
    };
    sites.push(await startSite({ "*": answer }, { host: `127.0.0.${host + 2}` }));
  }
  return sites;
}

export const workerOf = ({ headers }) => headers["x-worker"];
export const requestsTo = (sites) => sites.flatMap(({ requests }) => requests);

/** The pairs of requests that came closer together than `delayMs`. */
export function hastyPairs({ requests, gaps }, delayMs) {
  return gaps().flatMap((gap, i) => (gap < delayMs ? [[requests[i], requests[i + 1]]] : []));
}

/** The summaries of workers that have all ended well. */
export async function summariesOf(workers) {
  const results = await Promise.all(workers.map(({ done }) => done));
  const failed = results.find(({ status }) => status !== 0);
  if (failed) throw new Error(`a worker ended with ${failed.status}: ${failed.stderr}`);
  return results.map(({ stdout }) => JSON.parse(stdout));
}
