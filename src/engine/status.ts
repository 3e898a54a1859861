import { Boundary } from "../crawl/boundary.ts";
import { type SourceOptions, withDefaults } from "../crawl/options.ts";
import type { Tally } from "../store/reports.ts";
import type { Source } from "../store/sources.ts";
import type { Store } from "../store/store.ts";
import { blockTest } from "../url/glob.ts";
import { standingOptions } from "./remembered.ts";

export interface SourceStatus extends Tally {
  name: string;
  seed: string;
  kind: Source["kind"];
  /** What it takes in. */
  scope: string;
  /** With the defaults. Of a header it has only the name, and a limit that is not set is left out. */
  options: SourceOptions;
  /** The options that were set for it. */
  given: SourceOptions;
  /** An `unfinished` crawl is running, or was stopped and will resume. An `unlisted` source has left `itsy.toml`. */
  state: "new" | "unfinished" | "finished" | "failed" | "unlisted";
  crawledAt: string | null;
  error: string | null;
}

export interface Status extends Tally {
  bytes: number;
  /** Changes to pages that the index has yet to learn. The next crawl or reindex sees to them. */
  unindexed: number;
  blocked: string[];
  /** The first URLs that failed, by cause. No link may lead to a file, so it is in no list of broken links. */
  failures: { url: string; reason: string; detail: string }[];
  sources: SourceStatus[];
}

const MAX_FAILURES = 1000;

export async function statusOf(store: Store): Promise<Status> {
  const sources = await store.sources.list();
  const blocked = await store.pages.blockedPatterns();
  const isBlocked = blockTest(blocked);
  return {
    ...(await store.reports.tally(sources.map(({ id }) => id))),
    bytes: await store.reports.sizeInBytes(),
    unindexed: await store.pages.countChanges(),
    blocked,
    failures: (await store.reports.failed(MAX_FAILURES)).filter(({ url }) => !isBlocked(url)),
    sources: await Promise.all(sources.map((source) => sourceStatus(store, source))),
  };
}

function stateOf({ isUnlisted, startedAt, finishedAt, error }: Source): SourceStatus["state"] {
  if (isUnlisted) return "unlisted";
  if (error !== null) return "failed";
  return startedAt === null ? "new" : finishedAt === null ? "unfinished" : "finished";
}

async function sourceStatus(store: Store, source: Source): Promise<SourceStatus> {
  const { name, seed, kind, finishedAt, error } = source;
  const given = standingOptions(source);
  const inForce = Object.entries(withDefaults(given)).filter(([, value]) => value !== Number.POSITIVE_INFINITY);
  return {
    name,
    seed,
    kind,
    scope: new Boundary(source, given).description,
    options: kind === "web" ? Object.fromEntries(inForce) : given,
    given,
    state: stateOf(source),
    crawledAt: finishedAt === null ? null : new Date(finishedAt).toISOString(),
    error,
    ...(await store.reports.tally([source.id])),
  };
}
