import type { Seed } from "../../sources/seeds.ts";
import type { Context } from "../context.ts";
import type { CrawlOrder } from "../jobs/tasks.ts";
import type { SourceChanges } from "./changes.ts";

/** Hides the sources that have left the configuration file, and queues the crawls of new and changed ones. */
export async function followSources(
  { engine, jobs, crawls, onError }: Pick<Context, "engine" | "jobs" | "crawls" | "onError">,
  { added, changed, left }: SourceChanges,
  flags: CrawlOrder["flags"],
): Promise<void> {
  const relist = async (): Promise<void> => {
    for (const notice of await jobs.run("relist", null)) engine.database.notify(notice);
  };
  // A crawl that names a hidden source would bring it back.
  const withoutLeft = (order: CrawlOrder): CrawlOrder =>
    order.sources.length === 0
      ? order
      : { ...order, flags: { ...order.flags, except: [...(order.flags.except ?? []), ...left] } };
  if (left.length > 0) await crawls.interrupt(relist, withoutLeft).catch(onError);
  // One that is listed again is shown at once, and not only when its turn to be crawled has come.
  else if (added.length > 0) await relist().catch(onError);

  // A changed source that the owner has removed stays removed.
  const stored = new Set((await engine.reader.overview()).sources.map(({ seed }) => seed));
  const wanted = [...added, ...changed.filter(({ seed }) => stored.has(seed))];
  const sites = wanted.filter(({ kind }) => kind === "web");
  // A folder that is missing would fail the others in its crawl.
  for (const seeds of [sites, ...wanted.filter(({ kind }) => kind !== "web").map((seed) => [seed])])
    if (seeds.length > 0) void crawls.add({ sources: seeds.map(asTyped), flags });
}

/** A bare domain is also tried without TLS. */
function asTyped({ seed, isBareDomain }: Seed): string {
  return isBareDomain ? seed.replace(/^https?:\/\//, "") : seed;
}
