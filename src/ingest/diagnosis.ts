// Why a crawl ended empty, or nearly so.

import { counted } from "../base/format.ts";
import type { ResolvedSource } from "../sources/resolved-source.ts";
import { cureFor } from "../sources/web/seed.ts";
import type { Store } from "../storage/store.ts";
import { hostnameOf, hostOf } from "../url/parts.ts";
import { domainOf } from "../url/scope.ts";
import { looksLikeLogin } from "../url/shape.ts";
import type { JobSource } from "./crawl-job.ts";

/** A source with no more pages than this is worth explaining. */
const NEARLY_EMPTY = 3;

const CURES: readonly [reason: string, cure: string][] = [
  ["robots", "robots.txt forbids them; --ignore-robots is for your own site"],
  ["noindex", "they are marked noindex, by a robots meta tag or header; --ignore-robots is for your own site"],
  ["nofollow", "the links to them are marked nofollow; --ignore-robots is for your own site"],
  ["excluded", "--include or --exclude leaves them out; --reset forgets both"],
  ["ignored", 'they are hidden, or an ignore file names them; "itsy why" with a path says which'],
  ["symlink", "they are symbolic links; --follow-symlinks follows those"],
  ["private-address", "they are on private addresses; --allow-private allows them"],
  ["blocked", 'they are blocked; "itsy unblock" lets them in'],
];

/** Returns the error of a source that has no page. One that has suspiciously few gets a notice. */
export async function explainFewPages(
  store: Store,
  job: JobSource,
  pages: number,
  notify?: (message: string) => void,
): Promise<string | null> {
  const { source, options } = job.resolved;
  if (pages > 0 && (source.kind === "folder" || pages > NEARLY_EMPTY || pages >= options.maxPages)) return null;
  const cause = await diagnose(store, job);
  if (pages === 0) return `no page was found: ${cause ?? `${source.seed} holds or lists none`}`;
  if (cause) notify?.(`${source.name}: only ${counted(pages, "page")}: ${cause}`);
  return null;
}

/** The likeliest cause, with its cure, or null if the site may simply be small. */
async function diagnose(store: Store, { resolved, seedInterstitial }: JobSource): Promise<string | null> {
  const { source, options } = resolved;
  if (seedInterstitial) return cureFor(seedInterstitial, resolved);
  const { skipped, failed, pages } = await store.reports.counts([source.id]);
  const urls = (count: number): string => (count === 1 ? "1 URL" : `${count} URLs`);
  for (const [reason, cure] of CURES) if (skipped[reason]) return `${urls(skipped[reason])} skipped: ${cure}`;

  const [reason] = Object.keys(failed);
  const report = reason && failed[reason] > pages ? await store.reports.example(source.id, reason) : null;
  if (report) {
    const interstitial = report.status === 401 ? "login" : report.status === 403 ? "bot-check" : null;
    return `${urls(failed[reason])} failed, such as ${report.url}: ${report.detail}${interstitial ? `; ${cureFor(interstitial, resolved)}` : ""}`;
  }
  if (skipped.redirect) {
    const { redirect } = (await store.reports.example(source.id, "redirect")) ?? {};
    if (redirect && looksLikeLogin(redirect)) return `its pages redirect to ${redirect}; ${cureFor("login", resolved)}`;
  }
  return skipped["out-of-scope"] && options.maxDepth > 0 ? widerScope(store, resolved, skipped["out-of-scope"]) : null;
}

async function widerScope(store: Store, { source, crawlScope }: ResolvedSource, count: number): Promise<string> {
  const home = source.root ?? source.seed;
  let scope = "web";
  for await (const entries of store.crawl.entries(source.id)) {
    for (const { url } of entries.filter(({ refusal }) => refusal === "out-of-scope")) {
      if (hostOf(url) === hostOf(home)) scope = "host";
      else if (scope === "web" && domainOf(hostnameOf(url)) === domainOf(hostnameOf(home))) scope = "domain";
    }
  }
  return `${count === 1 ? "1 link leads" : `${count} links lead`} out of its scope, ${crawlScope.description}; --scope ${scope} follows them`;
}
