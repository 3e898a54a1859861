import { trim } from "../crawl/narrow.ts";
import { isStandIn, STAND_INS } from "../crawl/seed.ts";
import { objectionTo } from "./guard.ts";
import type { Chosen, Run } from "./run.ts";

/** Sources may share pages, so every harmful refresh is taken back before any other is made final. Returns the ids of those. */
export async function settle(run: Run, able: readonly Chosen[]): Promise<number[]> {
  const { meter } = run;
  const { crawl } = run.backend.store;
  // Where a redirect leads is known only now, and a login form or a notice need not have a telling address.
  for (const { profile, seedWall, error } of able.filter(({ force }) => !force)) {
    if (profile.source.kind === "web")
      await crawl.spareRedirected(profile.source.id, STAND_INS, error !== null && isStandIn(seedWall));
  }
  const objections = await Promise.all(
    able.map(async ({ profile }) => objectionTo(await crawl.damage(profile.source.id))),
  );
  const takenBack: number[] = [];
  for (const [i, chosen] of able.entries()) {
    if (objections[i] === null || chosen.force) continue;
    await crawl.takeBack(chosen.profile.source.id);
    takenBack.push(chosen.profile.source.id);
    meter.discount(chosen.profile.source.id);
    chosen.error = chosen.error ? `${chosen.error}; also ${objections[i]}` : objections[i];
    await markFinished(run, chosen);
  }
  for (const chosen of able.filter(({ profile }) => profile.source.finishedAt === null)) {
    const { source, options } = chosen.profile;
    meter.removed += (await crawl.finish(source.id)) + (await trim(crawl, source.id, options.maxPages));
  }
  return takenBack;
}

export async function markFinished({ backend }: Run, { profile, error }: Chosen): Promise<void> {
  profile.update(await backend.store.sources.save({ ...profile.source, finishedAt: Date.now(), error }));
}
