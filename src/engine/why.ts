import { ItsyError } from "../base/errors.ts";
import { Boundary } from "../crawl/boundary.ts";
import type { UrlReport } from "../store/reports.ts";
import type { Store } from "../store/store.ts";
import { blockTest } from "../url/glob.ts";
import { linksOf } from "./links.ts";
import { findByUrl, spellingsOf } from "./lookup.ts";
import { standingOptions } from "./remembered.ts";

export interface Why {
  url: string;
  state: UrlReport["state"] | "unknown";
  /** For an indexed page, set if its last fetch went wrong and the stored copy was kept. */
  reason: string | null;
  detail: string;
  /** Up to 20 pages that link to it. */
  linkedFrom: string[];
}

const MAX_REFERRERS = 20;
const DETAILS: Record<string, string> = {
  blocked: 'it is blocked; "itsy unblock" lets it in',
  noindex: "it asks not to be indexed, by a robots meta tag or header; --ignore-robots is for your own site",
  listing: "it is a feed or sitemap: the pages that it lists are indexed, and it is not",
  removed: "its page was removed",
};

export async function whyOf(store: Store, typed: string): Promise<Why> {
  if (spellingsOf(typed).length === 0)
    throw new ItsyError("usage", `"${typed}" is not a URL; give a whole one, such as https://example.com/docs/old`);
  const report = await findByUrl(typed, (url) => store.reports.url(url));
  if (!report) return unknown(store, spellingsOf(typed)[0]);
  const { url, state, reason, foundOn } = report;
  const referrers = new Set<string>();
  for await (const { from } of linksOf(store, (_, to) => to === report.id))
    if (referrers.add(from).size === MAX_REFERRERS) break;
  // A sitemap, a redirect or a noindex page is in no list of links.
  if (referrers.size === 0 && foundOn !== null) referrers.add(foundOn);
  return { url, state, reason, detail: detailOf(report), linkedFrom: [...referrers] };
}

function detailOf({ state, reason, detail }: UrlReport): string {
  if (state === "queued") return 'it waits for its turn; if no crawl is running, "itsy crawl" carries on';
  if (state === "indexed")
    return reason === null ? "it is searchable" : `its stored copy is searchable, though when last asked ${detail}`;
  return DETAILS[reason ?? ""] ?? detail ?? "";
}

async function unknown(store: Store, url: string): Promise<Why> {
  if (blockTest(await store.pages.blockedPatterns())(url))
    return { url, state: "skipped", reason: "blocked", detail: DETAILS.blocked, linkedFrom: [] };
  const sources = await store.sources.list();
  const covering = sources.find((source) => new Boundary(source, standingOptions(source)).covers(url));
  const detail = covering
    ? `${covering.name} would take it, but no page that was read links to it and no sitemap lists it; crawl it as a source of its own`
    : "no link to it was met, and no source's scope takes it in; crawl it, or widen a source with --scope";
  return { url, state: "unknown", reason: null, detail, linkedFrom: [] };
}
