import type { UrlTest } from "../../url/glob.ts";
import { hostnameOf } from "../../url/parts.ts";
import {
  type Lane,
  type Miss,
  type Offer,
  type Outcome,
  type Receipt,
  ROLES,
  type Version,
  type Visit,
} from "../crawl.ts";
import type { Connection } from "./connection.ts";
import type { Rows } from "./rows.ts";
import { NEWLY_HELD } from "./schema.ts";

type Change = Receipt["visits"][number]["change"];

interface EntryRow {
  role: number;
  depth: number;
  barrenRun: number;
  queuedOn: string | null;
  refusal: string | null;
  held: number;
}

interface ContentRow {
  version: number | null;
  documentHash: string | null;
  isPage: number;
  previousVersion: number | null;
}

const NO_PAGE = {
  noindex: "a page that asks not to be indexed",
  asset: "a file that cannot be read",
  sitemap: "a sitemap",
  feed: "a feed",
};

/** One batch of visits and offers on its way into the file, within one transaction. */
export class Commit {
  readonly #connection: Connection;
  readonly #rows: Rows;
  readonly #isBlocked: UrlTest;
  readonly #isFinal: boolean;
  readonly #now = Date.now();
  readonly #lanes = new Map<string, Lane>();
  #queueGrowth = 0;

  constructor(connection: Connection, rows: Rows, isBlocked: UrlTest, isFinal: boolean) {
    this.#isFinal = isFinal;
    this.#connection = connection;
    this.#rows = rows;
    this.#isBlocked = isBlocked;
  }

  apply(visits: readonly Visit[], offers: readonly Offer[]): Receipt {
    const results = visits.map((visit) => this.#visit(visit));
    for (const offer of offers) this.#offer(offer);
    return { visits: results, lanes: [...this.#lanes.values()], queueGrowth: this.#queueGrowth };
  }

  #visit({ entry, outcome, refusal, at, file }: Visit): Receipt["visits"][number] {
    const c = this.#connection;
    const id = this.#rows.idOf(entry.url);
    this.#setDate(id, file?.date ?? null);
    const change = outcome ? this.#record(id, entry.url, outcome, Math.min(at ?? this.#now, this.#now)) : null;
    const old = this.#entry(entry.source, id);
    const newlyHeld = !old?.held && !refusal && c.value("SELECT 1 FROM pages WHERE id = ? AND NOT doomed", id) === 1;
    // If a shorter way here was found during the visit, the URL stays queued, so that its links get the new depth too.
    // So does an asset that has meanwhile been linked to as a page.
    const isOvertaken =
      old && (old.depth < entry.depth || (entry.role === "asset" && old.role < ROLES.indexOf("asset")));
    const queuedOn = isOvertaken ? old.queuedOn : null;
    if (old?.queuedOn != null && queuedOn === null) this.#queueGrowth--;
    if (queuedOn !== null) this.#noteLane(entry.source, queuedOn, 0);
    c.run(
      "REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?, 0, ?, ?, ?, ?, ?)",
      ...[
        entry.source,
        id,
        Math.min(ROLES.indexOf(entry.role), old?.role ?? ROLES.length),
        Math.min(entry.depth, old?.depth ?? entry.depth),
      ],
      ...[entry.barrenRun, queuedOn, refusal?.reason, refusal?.detail, newlyHeld ? NEWLY_HELD : (old?.held ?? 0)],
      ...[file?.path, file?.stamp],
    );
    return { change, newlyHeld };
  }

  #record(id: number, url: string, outcome: Outcome, at: number): Change {
    const c = this.#connection;
    const old = c.get<ContentRow>(
      `SELECT version, document_hash AS documentHash, pages.id IS NOT NULL AS isPage, previous_version AS previousVersion
       FROM urls LEFT JOIN versions ON versions.id = version LEFT JOIN pages ON pages.id = urls.id WHERE urls.id = ?`,
      id,
    ) as ContentRow;
    if (outcome.kind === "changed") return this.#recordContent(id, url, old, outcome.version, outcome.barren, at);
    if (outcome.kind !== "unchanged") return this.#recordMiss(id, old, outcome);
    this.#recordAnswer(id);
    const headers = outcome.headers && JSON.stringify(outcome.headers);
    c.run("UPDATE versions SET fetched_at = ?, headers = coalesce(?, headers) WHERE id = ?", at, headers, old.version);
    return old.isPage ? "unchanged" : null;
  }

  #recordAnswer(id: number): void {
    const c = this.#connection;
    c.run(
      "UPDATE urls SET checked_at = ?, miss = NULL, reason = NULL, detail = NULL, status = NULL, redirect = NULL WHERE id = ?",
      this.#now,
      id,
    );
    c.run("UPDATE pages SET doomed = 0 WHERE id = ? AND doomed", id);
  }

  #recordMiss(id: number, old: ContentRow, { kind, reason, detail, status, redirect, gone }: Miss): null {
    const c = this.#connection;
    c.run(
      "UPDATE urls SET checked_at = ?, miss = ?, reason = ?, detail = ?, status = ?, redirect = ? WHERE id = ?",
      ...[this.#now, kind, reason, detail, status, redirect === null ? null : this.#rows.idOf(redirect, id), id],
    );
    if (old.isPage) c.run("UPDATE pages SET doomed = ? WHERE id = ?", Number(gone), id);
    else if (gone && old.version !== null) this.#rows.dropContent(id);
    return null;
  }

  #recordContent(id: number, url: string, old: ContentRow, version: Version, barren: boolean, at: number): Change {
    const c = this.#connection;
    if (old.isPage && version.kind !== "page") {
      // The old version must outlive this refresh, in case it is taken back.
      const reason = version.kind === "noindex" || version.kind === "asset" ? version.kind : "listing";
      const detail = `it has turned into ${NO_PAGE[version.kind]}`;
      return this.#recordMiss(id, old, {
        kind: "skipped",
        reason,
        detail,
        status: version.status,
        redirect: null,
        gone: true,
      });
    }
    this.#recordAnswer(id);
    c.run("UPDATE urls SET barren = ? WHERE id = ? AND barren != ?", Number(barren), id, Number(barren));
    const added = this.#rows.addVersion(id, version, at);
    if (!old.isPage) {
      this.#rows.deleteVersion(old.version);
      if (version.kind !== "page") return null;
      c.run("INSERT INTO pages (id, blocked) VALUES (?, ?)", id, Number(this.#isBlocked(url)));
      this.#rows.noteChange(id);
      return "added";
    }
    if (old.documentHash === version.document?.hash) {
      const linksDiffer = c.value(
        "SELECT count(DISTINCT targets) + count(DISTINCT texts) > 2 FROM links WHERE version IN (?, ?)",
        old.version,
        added,
      );
      if (linksDiffer) this.#rows.noteEdition();
      this.#rows.deleteVersion(old.version);
      return "unchanged";
    }
    const kept = old.previousVersion ?? (this.#isFinal ? null : old.version);
    if (kept !== old.version) this.#rows.deleteVersion(old.version);
    c.run("UPDATE pages SET previous_version = ?, template = x'' WHERE id = ?", kept, id);
    this.#rows.noteChange(id);
    return "updated";
  }

  #offer(offer: Offer): void {
    const c = this.#connection;
    const { source, url, priority, refusal, date } = offer;
    const id = this.#rows.idOf(url, offer.foundOn === null ? null : this.#rows.idOf(offer.foundOn));
    this.#setDate(id, date);
    const old = this.#entry(source, id);
    const wasAdmitted = old !== undefined && old.refusal === null;
    if (wasAdmitted && refusal) return;
    // What was turned away as a page, and is wanted as an asset, must not be read as a page after all.
    const oldRole = offer.role === "asset" && !wasAdmitted ? undefined : old?.role;
    const role = Math.min(ROLES.indexOf(offer.role), oldRole ?? ROLES.length);
    const depth = Math.min(offer.depth, old?.depth ?? offer.depth);
    const barrenRun = Math.min(offer.barrenRun, old?.barrenRun ?? offer.barrenRun);
    const isCloser = !wasAdmitted || depth < old.depth || role < old.role;
    if (!isCloser) {
      if (barrenRun < old.barrenRun)
        c.run("UPDATE entries SET barren_run = ? WHERE source = ? AND url = ?", barrenRun, source, id);
      return;
    }
    const queuedOn = refusal ? null : hostnameOf(url);
    c.run(
      "REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL)",
      ...[source, id, role, depth, barrenRun, queuedOn, priority, refusal?.reason, refusal?.detail, old?.held ?? 0],
    );
    if (queuedOn === null) return;
    if (old?.queuedOn == null) this.#queueGrowth++;
    this.#noteLane(source, queuedOn, priority);
  }

  #setDate(id: number, date: number | null): void {
    const c = this.#connection;
    if (date === null) return;
    const { changes } = c.run("UPDATE urls SET listed_date = ? WHERE id = ? AND listed_date IS NOT ?", date, id, date);
    if (changes > 0 && c.value("SELECT 1 FROM pages WHERE id = ?", id)) this.#rows.noteChange(id);
  }

  #noteLane(source: number, host: string, priority: number): void {
    const key = `${source} ${host}`;
    if (priority < (this.#lanes.get(key)?.priority ?? Number.POSITIVE_INFINITY))
      this.#lanes.set(key, { source, host, priority });
  }

  #entry(source: number, url: number): EntryRow | undefined {
    return this.#connection.get<EntryRow>(
      "SELECT role, depth, barren_run AS barrenRun, queued_on AS queuedOn, refusal, held FROM entries WHERE source = ? AND url = ?",
      source,
      url,
    );
  }
}
