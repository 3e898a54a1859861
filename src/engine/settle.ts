import { trim } from "../crawl/narrow.ts";
import { judgeRefresh, type Verdict } from "./refresh-guard.ts";
import { lastingLimitsOf } from "./remembered.ts";
import type { Chosen, Run } from "./run.ts";

const WALLED = { reason: "wall", detail: "it shows a login form or a notice" };

export async function verdictOn(
  { backend }: Run,
  { profile: { source }, force, error, seedWall }: Chosen,
  mayEmpty = false,
): Promise<Verdict & { isComplete: boolean }> {
  const staged = await backend.store.crawl.staged(source.id);
  const context = { kind: source.kind, force, mayEmpty, seedWall: error === null ? null : seedWall };
  return { ...judgeRefresh(staged, context), isComplete: staged.unvisited === 0 };
}

/** Sources may share pages, so every harmful refresh is taken back before any other is made final. Returns the ids of those. */
export async function settle(run: Run, able: readonly Chosen[], mayEmpty = false): Promise<number[]> {
  const { meter } = run;
  const { crawl, pages } = run.backend.store;
  const verdicts: Verdict[] = [];
  for (const chosen of able) verdicts.push(await verdictOn(run, chosen, mayEmpty));
  const release = async (source: number, urls: readonly string[]): Promise<number> =>
    urls.length === 0
      ? 0
      : crawl.release(
          source,
          urls.map((url) => ({ url, refusal: WALLED })),
        );
  const takenBack: number[] = [];
  for (const [i, chosen] of able.entries()) {
    const { error, isRejected, kept, strays, removed } = verdicts[i];
    const { id } = chosen.profile.source;
    if (error) chosen.error = chosen.error ? `${chosen.error}; also ${error}` : error;
    if (kept.length > 0) await crawl.keep(kept);
    meter.correct(id, { updated: -kept.filter(({ isChanged }) => isChanged).length });
    if (isRejected) {
      await crawl.takeBack(id);
      takenBack.push(id);
      meter.discount(id);
      await markFinished(run, chosen);
    } else {
      meter.correct(id, { added: -(await release(id, strays)) });
      meter.removed += await release(id, removed);
    }
  }
  for (const { profile } of able.filter(({ profile }) => profile.source.finishedAt === null)) {
    const { id } = profile.source;
    meter.removed += (await crawl.finish(id)) + (await trim(crawl, id, lastingLimitsOf(profile).maxPages));
  }
  await pages.updateVisibility();
  return takenBack;
}

export async function markFinished({ backend }: Run, { profile, error }: Chosen): Promise<void> {
  profile.update(await backend.store.sources.save({ ...profile.source, finishedAt: Date.now(), error }));
}
