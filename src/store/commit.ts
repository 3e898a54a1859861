import { hostnameOf } from "../url/parts.ts";
import {
  type Entry,
  type Lane,
  type Miss,
  type Offer,
  type Outcome,
  type Receipt,
  ROLES,
  type Version,
  type Visit,
} from "./crawl.ts";
import { type ContentRow, type Ledger, NEWLY_HELD } from "./ledger.ts";
import type { Blocklist } from "./visibility.ts";

type Change = Receipt["visits"][number]["change"];

const NO_PAGE = {
  noindex: "a page that asks not to be indexed",
  asset: "a file that cannot be read",
  sitemap: "a sitemap",
  feed: "a feed",
};

export interface CommitRules {
  blocklist: Blocklist;
  /** The sources whose new pages are staged. */
  refreshing: readonly number[];
  /** Whether it is part of no crawl, and stages nothing. */
  isFinal: boolean;
}

/** What one batch of visits and offers does to the stored rows. The rules are the same for every store. */
export class Commit {
  readonly #ledger: Ledger;
  readonly #rules: CommitRules;
  readonly #pending: number[] = [];
  readonly #lanes = new Map<string, Lane>();
  #queueGrowth = 0;

  constructor(ledger: Ledger, rules: CommitRules) {
    this.#ledger = ledger;
    this.#rules = rules;
  }

  apply(visits: readonly Visit[], offers: readonly Offer[]): Receipt {
    const results = visits.map((visit) => this.#visit(visit));
    for (const offer of offers) this.#offer(offer);
    return {
      visits: results,
      pending: this.#pending,
      lanes: [...this.#lanes.values()],
      queueGrowth: this.#queueGrowth,
    };
  }

  #visit({ entry, outcome, refusal, at, file }: Visit): Receipt["visits"][number] {
    const ledger = this.#ledger;
    const id = ledger.idOf(entry.url);
    this.#setDate(id, file?.date ?? null);
    const change = outcome ? this.#record(id, entry, outcome, Math.min(at ?? ledger.now, ledger.now)) : null;
    const old = ledger.entry(entry.source, id);
    const newlyHeld = !old?.held && !refusal && ledger.isLivePage(id);
    // If a shorter way here was found during the visit, the URL stays queued, so that its links get the new depth too.
    // So does an asset that has meanwhile been linked to as a page.
    const isOvertaken =
      old && (old.depth < entry.depth || (entry.role === "asset" && old.role < ROLES.indexOf("asset")));
    const queuedOn = isOvertaken ? old.queuedOn : null;
    if (old?.queuedOn != null && queuedOn === null) this.#queueGrowth--;
    if (queuedOn !== null) this.#noteLane(entry.source, queuedOn, 0);
    ledger.putEntry(entry.source, id, {
      role: Math.min(ROLES.indexOf(entry.role), old?.role ?? ROLES.length),
      depth: Math.min(entry.depth, old?.depth ?? entry.depth),
      barrenRun: entry.barrenRun,
      queuedOn,
      priority: 0,
      refusal: refusal?.reason ?? null,
      detail: refusal?.detail ?? null,
      held: newlyHeld ? NEWLY_HELD : (old?.held ?? 0),
      path: file?.path ?? null,
      stamp: file?.stamp ?? null,
    });
    return { change, newlyHeld };
  }

  #record(id: number, entry: Entry, outcome: Outcome, at: number): Change {
    const old = this.#ledger.content(id);
    if (outcome.kind === "changed") return this.#recordContent(id, entry, old, outcome.version, outcome.barren, at);
    if (outcome.kind !== "unchanged") return this.#recordMiss(id, old, outcome);
    this.#recordAnswer(id, old);
    if (old.version !== null) this.#ledger.touchVersion(old.version, at, outcome.headers);
    return old.isPage ? "unchanged" : null;
  }

  #recordAnswer(id: number, old: ContentRow): void {
    this.#ledger.setAnswer(id, null);
    if (old.isPage) this.#ledger.setDoomed(id, false);
  }

  #recordMiss(id: number, old: ContentRow, miss: Miss): null {
    const ledger = this.#ledger;
    ledger.setAnswer(id, { ...miss, redirectId: miss.redirect === null ? null : ledger.idOf(miss.redirect, id) });
    if (old.isPage) ledger.setDoomed(id, miss.gone);
    else if (miss.gone && old.version !== null) ledger.dropVersion(id);
    return null;
  }

  #recordContent(id: number, entry: Entry, old: ContentRow, version: Version, barren: boolean, at: number): Change {
    const ledger = this.#ledger;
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
    this.#recordAnswer(id, old);
    ledger.setBarren(id, barren);
    const isUnchanged = old.isPage && old.documentHash === version.document?.hash;
    if (isUnchanged && ledger.hasOtherLinks(id, version)) ledger.noteEdition();
    ledger.addVersion(id, version, at);
    const { blocklist, refreshing, isFinal } = this.#rules;
    const isStaged = old.isPage && !isUnchanged && !isFinal;
    if (!isStaged || old.previousVersion !== null) ledger.deleteVersion(old.version);
    if (isUnchanged && !(isFinal && (old.previousVersion ?? old.hidden) !== null)) return "unchanged";
    if (version.kind !== "page") return null;

    const blocked = blocklist.has(entry.url, version.document) ? "blocked" : null;
    if (!old.isPage) {
      const hidden = blocked ?? (refreshing.includes(entry.source) ? "pending" : null);
      ledger.addPage(id, hidden);
      if (hidden === "pending") this.#pending.push(entry.source);
      else ledger.noteChange(id);
      return "added";
    }
    if (isStaged) {
      ledger.stagePage(id, old.previousVersion ?? old.version);
    } else {
      ledger.deleteVersion(old.previousVersion);
      ledger.renewPage(id);
    }
    if (isFinal || blocked) {
      ledger.setHidden(id, blocked);
      ledger.noteChange(id);
    }
    return "updated";
  }

  #offer(offer: Offer): void {
    const ledger = this.#ledger;
    const { source, url, priority, refusal, date } = offer;
    const id = ledger.idOf(url, offer.foundOn === null ? null : ledger.idOf(offer.foundOn));
    this.#setDate(id, date);
    const old = ledger.entry(source, id);
    const wasAdmitted = old !== undefined && old.refusal === null;
    if (wasAdmitted && refusal) return;
    // What was turned away as a page, and is wanted as an asset, must not be read as a page after all.
    const oldRole = offer.role === "asset" && !wasAdmitted ? undefined : old?.role;
    const role = Math.min(ROLES.indexOf(offer.role), oldRole ?? ROLES.length);
    const depth = Math.min(offer.depth, old?.depth ?? offer.depth);
    const barrenRun = Math.min(offer.barrenRun, old?.barrenRun ?? offer.barrenRun);
    const isCloser = !wasAdmitted || depth < old.depth || role < old.role;
    if (!isCloser) {
      if (barrenRun < old.barrenRun) ledger.setBarrenRun(source, id, barrenRun);
      return;
    }
    const queuedOn = refusal ? null : hostnameOf(url);
    ledger.putEntry(source, id, {
      role,
      depth,
      barrenRun,
      queuedOn,
      priority,
      refusal: refusal?.reason ?? null,
      detail: refusal?.detail ?? null,
      held: old?.held ?? 0,
      path: null,
      stamp: null,
    });
    if (queuedOn === null) return;
    if (old?.queuedOn == null) this.#queueGrowth++;
    this.#noteLane(source, queuedOn, priority);
  }

  #setDate(id: number, date: number | null): void {
    if (date !== null && this.#ledger.setDate(id, date)) this.#ledger.noteChange(id);
  }

  #noteLane(source: number, host: string, priority: number): void {
    const key = `${source} ${host}`;
    if (priority < (this.#lanes.get(key)?.priority ?? Number.POSITIVE_INFINITY))
      this.#lanes.set(key, { source, host, priority });
  }
}
