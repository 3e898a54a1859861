import type { PageRule } from "../access/rule.ts";
import { refuseUsage } from "../base/errors.ts";
import { counted } from "../base/format.ts";
import { StoredDocument } from "../document/stored-document.ts";
import { describeUnreadPages } from "../formats/ocr/scan-document.ts";
import { FolderUrls } from "../sources/folder/folder.ts";
import { findByUrl, spellingsOf } from "../sources/lookup.ts";
import { storedOptions } from "../sources/remembered-options.ts";
import { CrawlScope } from "../sources/scope.ts";
import type { UrlReport } from "../storage/reports.ts";
import type { Source } from "../storage/sources.ts";
import type { Store } from "../storage/store.ts";
import { containersOf } from "../url/members.ts";
import { linksOf } from "./links.ts";

export interface Why {
  url: string;
  state: UrlReport["state"] | "unknown";
  /** For an indexed page, set if its last fetch went wrong and the stored copy was kept, or if it is `nameOnly`. */
  reason: string | null;
  detail: string;
  /** Whether only the file's name is searchable. `detail` then has the cause. */
  nameOnly: boolean;
  /** Up to 20 pages that link to it. */
  linkedFrom: string[];
  /** The rules that hold for an indexed page, each of which must admit a visitor. With none it is open to all. */
  rules?: PageRule[];
}

const MAX_REFERRERS = 20;
const DETAILS: Record<string, string> = {
  blocked: 'it is blocked, or has the text of a page that is; "itsy unblock" lets it in',
  unlisted: "its source is no longer in the configuration file; list it again to bring it back",
  pending: 'the refresh that found it has not ended; if no crawl is running, "itsy crawl" carries on',
  noindex: "it asks not to be indexed, by a robots meta tag or header; --ignore-robots is for your own site",
  listing: "it is a feed or sitemap: the pages that it lists are indexed, and it is not",
  asset: "it is kept for mirrors and archives, and is no page to search",
  removed: "its page was removed",
};

export async function whyOf(store: Store, typed: string): Promise<Why> {
  const [likeliest] = await spellingsOf(store, typed);
  if (likeliest === undefined)
    refuseUsage(
      `"${typed}" is not a URL, nor a path in a crawled folder; give a whole one, such as https://example.com/docs/old`,
    );
  const report = await findByUrl(store, typed, (url) => store.reports.url(url));
  if (!report) return { ...(await unknown(store, likeliest)), nameOnly: false };
  const { url, state, reason, foundOn } = report;
  const referrers = new Set<string>();
  for await (const { from } of linksOf(store, (_, to) => to === report.id))
    if (referrers.add(from).size === MAX_REFERRERS) break;
  // A sitemap, a redirect or a noindex page is in no list of links.
  if (referrers.size === 0 && foundOn !== null) referrers.add(foundOn);
  const why = { url, state, reason, detail: detailOf(report), nameOnly: false, linkedFrom: [...referrers] };
  const page = await store.pages.get(url);
  const { nameOnly: cause, scan, isContainer } = page ? new StoredDocument(page.document).head : {};
  if (isContainer && reason === null) {
    const { length } = await store.members.within([url]);
    return { ...why, detail: `it is an archive or a mailbox, whose members make ${counted(length, "page")}` };
  }
  if (!cause) return scan ? { ...why, detail: `${why.detail}; ${describeUnreadPages(scan)}` } : why;
  return { ...why, reason: cause.reason, detail: `only its name is searchable: ${cause.detail}`, nameOnly: true };
}

function detailOf({ state, reason, detail }: UrlReport): string {
  if (state === "queued") return 'it waits for its turn; if no crawl is running, "itsy crawl" carries on';
  if (state === "indexed")
    return reason === null ? "it is searchable" : `its stored copy is searchable, though when last asked ${detail}`;
  return DETAILS[reason ?? ""] ?? detail ?? "";
}

async function unknown(store: Store, url: string): Promise<Omit<Why, "nameOnly">> {
  if ((await store.blocks.urlTest())(url))
    return { url, state: "skipped", reason: "blocked", detail: DETAILS.blocked, linkedFrom: [] };
  for (const container of containersOf(url).reverse()) {
    if (!(await store.reports.url(container))) continue;
    const { state, reason, detail } = await whyOf(store, container);
    if (reason === null && state === "indexed")
      return {
        url,
        state: "unknown",
        reason,
        detail: `no such file was in ${container} when it was read`,
        linkedFrom: [],
      };
    const own = state === "indexed" ? "failed" : state;
    return { url, state: own, reason, detail: `it would lie in ${container}, and ${detail}`, linkedFrom: [] };
  }
  const sources = await store.sources.list();
  const folder = sources.find((source) => isInFolder(source, url));
  if (folder) return unknownFile(store, url, folder);
  const covering = sources.find((source) => new CrawlScope(source, storedOptions(source)).covers(url));
  const detail = covering
    ? `${covering.name} would take it, but no page that was read links to it and no sitemap lists it; crawl it as a source of its own`
    : "no link to it was met, and no source's scope takes it in; crawl it, or widen a source with --scope";
  return { url, state: "unknown", reason: null, detail, linkedFrom: [] };
}

function isInFolder(source: Source, url: string): boolean {
  return source.kind === "folder" && new FolderUrls(source.seed, storedOptions(source).baseUrl).pathOf(url) !== null;
}

/** What lies in a folder that was passed over has no entry of its own. */
async function unknownFile(store: Store, url: string, { name }: Source): Promise<Omit<Why, "nameOnly">> {
  for (let end = url.indexOf("/"); end >= 0; end = url.indexOf("/", end + 1)) {
    // A link to a folder has no slash at its end.
    const report = (await store.reports.url(url.slice(0, end + 1))) ?? (await store.reports.url(url.slice(0, end)));
    if (report?.state !== "skipped" && report?.state !== "failed") continue;
    const { state, reason } = report;
    return { url, state, reason, detail: `it lies in ${report.url}, and ${detailOf(report)}`, linkedFrom: [] };
  }
  const detail = url.endsWith("/")
    ? "it is a folder, and only files are pages"
    : `no such file was there when ${name} was last crawled, or it is the database; "itsy crawl" looks again`;
  return { url, state: "unknown", reason: null, detail, linkedFrom: [] };
}
