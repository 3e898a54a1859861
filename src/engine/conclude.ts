// The end of a crawl: how each source has fared.
import { sumOfCounts } from "../base/numbers.ts";
import { diagnose, NEARLY_EMPTY } from "../crawl/diagnosis.ts";
import type { Backend } from "./backend.ts";
import type { CrawlSummary } from "./crawl-types.ts";
import type { Chosen, Run } from "./run.ts";
import { markFinished } from "./settle.ts";

/** The part of a summary that is the same for all who took part. */
export type Conclusion = Pick<CrawlSummary, "pages" | "failed" | "skipped" | "sources">;

/** Marks the sources as finished, each with its error if it has one. */
export async function conclude(run: Run, chosen: readonly Chosen[]): Promise<Conclusion> {
  const { backend, request } = run;
  const { store } = backend;
  const sources: CrawlSummary["sources"] = [];
  for (const one of chosen) {
    const { source, options, fault } = one.profile;
    const { pages } = await store.reports.tally([source.id]);
    const isSuspiciouslySmall = source.kind !== "folder" && pages <= NEARLY_EMPTY && pages < options.maxPages;
    if (one.error === null && (pages === 0 || isSuspiciouslySmall)) {
      const cause = await diagnose(store, one.profile, one.seedWall);
      if (pages === 0) one.error = `no page was found: ${cause ?? `${source.seed} holds or lists none`}`;
      else if (cause) request.onNotice?.(`${source.name}: only ${pages === 1 ? "1 page" : `${pages} pages`}: ${cause}`);
    }
    if (fault === null) await markFinished(run, one);
    sources.push({ name: source.name, pages, error: one.error });
  }
  const { failed, skipped } = await store.reports.tally(
    chosen.filter(({ profile }) => profile.fault === null).map(({ profile }) => profile.source.id),
  );
  return { pages: await store.pages.count(), failed: sumOfCounts(failed), skipped, sources };
}

export function summarise(
  { request, meter, badLines }: Run,
  { pages, failed, skipped, sources }: Conclusion,
): CrawlSummary {
  const { changes, removed, seconds } = meter;
  const unread = request.badOutlines.map(({ name, error }) => ({ name, pages: 0, error }));
  return { pages, ...changes, removed, failed: failed + badLines, skipped, seconds, sources: [...sources, ...unread] };
}

export async function emptySummary({ store }: Backend): Promise<CrawlSummary> {
  const counts = { added: 0, updated: 0, unchanged: 0, removed: 0, failed: 0, seconds: 0 };
  return { pages: await store.pages.count(), ...counts, skipped: {}, sources: [] };
}
