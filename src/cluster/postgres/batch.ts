// Reads and locks, in a few statements, every row that a batch of visits and offers may need.
import type { Offer, Visit } from "../../store/crawl.ts";
import { Blocklist, type Hidden } from "../../store/visibility.ts";
import type { Session } from "./session.ts";
import { rowsOf, sql } from "./sql.ts";
import { idsOf, NOW, newIds, type Row } from "./tables.ts";
import { BLOCKLIST, type BlocklistRow } from "./visibility.ts";

export interface UrlRow extends Row<"urls"> {
  id: number;
  listed_date: number | null;
  version: number | null;
  document_hash: string | null;
  /** Of its version's link targets and link texts together. Only a URL that gets a new version has it. */
  links_hash: Buffer | null;
}

export interface PageRow extends Row<"pages"> {
  id: number;
  previous_version: number | null;
  doomed: boolean;
  hidden: Hidden | null;
}

export interface StoredEntryRow extends Row<"entries"> {
  source: number;
  url: number;
  role: number;
  depth: number;
  barren_run: number;
  queued_on: string | null;
  refusal: string | null;
  held: number;
}

export interface Batch {
  now: number;
  ids: Map<string, number>;
  urls: UrlRow[];
  pages: PageRow[];
  entries: StoredEntryRow[];
  /** One for each visit that brings a version. */
  versionIds: number[];
  blocklist: Blocklist;
  /** The sources whose new pages are staged. */
  refreshing: number[];
}

/**
 * New URLs are inserted in the order of their keys, and then all are locked in the order of their ids. So two batches
 * never wait for each other in a circle, and only those that share a URL wait at all.
 */
export async function loadBatch(
  session: Session,
  visits: readonly { entry: Pick<Visit["entry"], "url">; outcome: Visit["outcome"] }[],
  offers: readonly Offer[],
): Promise<Batch> {
  const finders = new Map<string, string | null>();
  const meet = (url: string, finder: string | null): void => {
    if (!finders.has(url)) finders.set(url, finder);
  };
  for (const { entry, outcome } of visits) {
    meet(entry.url, null);
    if (outcome?.kind === "changed") for (const url of outcome.version.links.urls) meet(url, entry.url);
    else if (outcome && outcome.kind !== "unchanged" && outcome.redirect !== null) meet(outcome.redirect, entry.url);
  }
  for (const { url, foundOn } of offers) {
    if (foundOn !== null) meet(foundOn, null);
    meet(url, foundOn);
  }
  // The blocks are read here, so that a page which was in flight when it was blocked never shows.
  const [{ now, patterns, texts, refreshing }] = await session.all<Pick<Batch, "now" | "refreshing"> & BlocklistRow>(
    sql`SELECT ${NOW} AS now, ${BLOCKLIST}, array(SELECT id FROM sources WHERE is_refreshing) AS refreshing`,
  );
  const ids = await ensureIds(session, finders, now);
  const touched = [...visits.map(({ entry }) => entry), ...offers].map(({ url }) => ids.get(url));
  const renewed = visits.filter(({ outcome }) => outcome?.kind === "changed").map(({ entry }) => ids.get(entry.url));

  // What is read in the statement that locks may be older than what the lock waited for.
  await session.run(sql`SELECT FROM urls WHERE id = ANY(${touched}) ORDER BY id FOR NO KEY UPDATE`);
  const urls = await session.all<UrlRow>(sql`
    SELECT urls.*, document_hash,
      (SELECT sha256(targets || texts) FROM links WHERE links.version = urls.version AND urls.id = ANY(${renewed})) AS links_hash
    FROM urls LEFT JOIN versions ON versions.id = version WHERE urls.id = ANY(${touched})`);
  const pages = await session.all<PageRow>(sql`SELECT * FROM pages WHERE id = ANY(${touched})`);
  const entries = await session.all<StoredEntryRow>(sql`SELECT * FROM entries WHERE url = ANY(${touched})`);
  return {
    now,
    ids,
    urls,
    pages,
    entries,
    versionIds: await newIds(session, "versions", renewed.length),
    blocklist: new Blocklist(patterns, texts),
    refreshing,
  };
}

/** `finders` has each URL in the order that it was met, with the URL that it was met on. New ids rise in that order. */
async function ensureIds(
  session: Session,
  finders: ReadonlyMap<string, string | null>,
  now: number,
): Promise<Map<string, number>> {
  const ids = new Map<string, number>();
  const lookUp = async (urls: readonly string[]): Promise<void> => {
    for (const [i, id] of (await session.column<number | null>(idsOf(urls))).entries())
      if (id !== null) ids.set(urls[i], id);
  };
  await lookUp([...finders.keys()]);
  const unknown = [...finders.keys()].filter((url) => !ids.has(url));
  if (unknown.length === 0) return ids;
  for (const [i, id] of (await newIds(session, "urls", unknown.length)).entries()) ids.set(unknown[i], id);
  const rows = unknown.map((url) => ({ id: ids.get(url), url, found_on: ids.get(finders.get(url) ?? "") }));
  const inserted = await session.column(sql`
    INSERT INTO urls (id, url, found_on, first_seen)
    SELECT *, ${now} FROM ${rowsOf({ id: "bigint", url: "text", found_on: "bigint" }, rows)} AS new
    ORDER BY key_of(url) COLLATE "C" ON CONFLICT (key_of(url)) DO NOTHING RETURNING id`);
  // Another worker met some of them at the same moment.
  if (inserted.length < unknown.length) await lookUp(unknown);
  return ids;
}
