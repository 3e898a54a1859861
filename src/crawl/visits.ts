import { Wakeup } from "../base/wakeup.ts";
import type { Cause, Offer, Task, Visit } from "../store/crawl.ts";
import type { UrlTest } from "../url/glob.ts";
import { hostnameOf, originOf } from "../url/parts.ts";
import { looksLikeAction } from "../url/shape.ts";
import { pageLimit } from "./boundary.ts";
import type { Committer } from "./committer.ts";
import { type Finding, missed, refused } from "./finding.ts";
import type { Started } from "./frontier/frontier.ts";
import { ACTION_REFUSAL } from "./offers.ts";
import type { Profiles } from "./profiles.ts";
import type { Reader } from "./reader.ts";
import type { RobotsGate } from "./robots/gate.ts";
import type { SourceRun } from "./source-run.ts";

/** No visit starts while this much is fetched and not yet stored. Ctrl-C waits for it to be indexed. */
const MAX_UNSTORED = { visits: 300, bytes: 8 * 2 ** 20 };
/** Nothing else runs during a commit, Ctrl-C included. */
const LINKS_PER_COMMIT = 10_000;
/** As a `freshSince`: nothing that is stored is fresh enough. */
export const NEVER = Number.POSITIVE_INFINITY;

export interface VisitTools {
  reader: Reader;
  committer: Committer;
  profiles: Profiles;
  robots: RobotsGate;
  force: boolean;
  isBlocked: UrlTest;
  hopsTo(url: string): Promise<number>;
  signal: AbortSignal;
  onError(error: unknown): void;
}

export interface VisitOptions {
  freshSince: number;
  /** May change the finding before it is stored and its links are followed. */
  review?: (found: Finding) => Promise<Finding>;
  onFetched?: () => void;
}

/** Where a visit leads on to, if it is not for the queue to say. */
export interface Visited {
  found: Finding;
  next: { url: string; mustFetch: boolean } | null;
}

/** Takes each URL from its task, through the network and a worker, to the store. */
export class Visits {
  /** How many are under way, not counting those that wait for another visit to the same URL. */
  active = 0;
  readonly #tools: VisitTools;
  readonly #inHand = new Map<string, Promise<unknown>>();
  readonly #unstored = { visits: 0, bytes: 0 };
  readonly #room = new Wakeup();

  constructor(tools: VisitTools) {
    this.#tools = tools;
  }

  /** Starts the visit of a queued task, once there is room for it. */
  async start(run: SourceRun, task: Task): Promise<Started> {
    while (this.#unstored.visits >= MAX_UNSTORED.visits || this.#unstored.bytes >= MAX_UNSTORED.bytes)
      await this.#room.wait();
    let refusal = this.#refusalOf(run, task);
    const needsRoom = !refusal && !task.held && task.role !== "asset";
    const isReserved = needsRoom && (await run.budget.reserve());
    if (needsRoom && !isReserved) refusal = pageLimit(run.profile.options.maxPages);
    let onFetched = (): void => {};
    const fetched = new Promise<void>((resolve) => {
      onFetched = resolve;
    });
    const work = async (): Promise<void> => {
      let options: VisitOptions = { freshSince: run.profile.source.startedAt ?? 0, onFetched };
      for (let at: Task | null = task; at; ) {
        const { next }: Visited = await this.visit(run, at, options, refusal);
        at = next && { ...task, url: next.url };
        options = { freshSince: NEVER };
      }
    };
    const stored = work()
      .catch(this.#tools.onError)
      .finally(() => {
        run.budget.settle(isReserved, false);
        onFetched();
      });
    return { fetched, stored };
  }

  /** A URL that another source is visiting is visited after it, and then found fresh in the store. */
  async visit(run: SourceRun, task: Task, options: VisitOptions, refusal: Cause | null = null): Promise<Visited> {
    for (let other = this.#inHand.get(task.url); other; other = this.#inHand.get(task.url)) await other;
    const visit = this.#visit(run, task, options, refusal);
    this.#inHand.set(
      task.url,
      visit.catch(() => {}).then(() => this.#inHand.delete(task.url)),
    );
    return visit;
  }

  async #visit(
    run: SourceRun,
    task: Task,
    { freshSince, review, onFetched }: VisitOptions,
    refusal: Cause | null,
  ): Promise<Visited> {
    const { reader, profiles, force } = this.#tools;
    let held: number | undefined;
    const hold = (bytes: number): void => {
      if (held !== undefined) return;
      held = bytes;
      this.#unstored.visits++;
      this.#unstored.bytes += bytes;
      onFetched?.();
    };
    this.active++;
    try {
      const profile = profiles.narrowestFor(task.url, run.profile);
      const found = refusal
        ? refused(refusal)
        : await reader.read({ task, profile, traps: run.traps, freshSince, force, onFetched: hold });
      hold(0);
      return await this.#store(run, task, review ? await review(found) : found);
    } finally {
      this.active--;
      this.#unstored.visits -= Number(held !== undefined);
      this.#unstored.bytes -= held ?? 0;
      this.#room.wake();
    }
  }

  #refusalOf(run: SourceRun, task: Task): Cause | null {
    if (this.#tools.isBlocked(task.url))
      return { reason: "blocked", detail: 'it is blocked; "itsy unblock" lets it in' };
    // It may have been stored or queued before the crawl had a login.
    if (task.role !== "seed" && this.#tools.profiles.areLoggedInAt(task.url) && looksLikeAction(task.url, ""))
      return ACTION_REFUSAL;
    // Flags for one run may leave out a page that the source keeps.
    if (task.held) return run.profile.boundary.refusalOf(task);
    return task.role === "asset" ? null : run.traps.refusalOf(task);
  }

  async #store(run: SourceRun, task: Task, found: Finding): Promise<Visited> {
    const visits: Visit[] = [{ entry: task, outcome: found.outcome, refusal: found.refusal }];
    const visited: Visited = { found, next: null };
    let offers = await this.#lastOffersOf(run, task, found);
    if (found.kind === "page" || found.kind === "noindex") run.traps.record(task, found.barren, offers);
    if (found.kind !== null && task.role !== "seed")
      offers = offers.concat(await this.#sitemapsOfNewHost(run, task.url));

    const target = found.miss?.redirect;
    // Only a chain that changes hosts can have passed through other processes.
    const hops = target && hostnameOf(target) !== hostnameOf(task.url) ? await this.#tools.hopsTo(task.url) : 0;
    const verdict = target ? run.redirects.judge(task, target, found.setsCookie, hops) : null;
    if (verdict?.kind === "fail") {
      visited.found = missed("failed", "redirect-loop", verdict.detail);
      visits.push({ entry: verdict.start, outcome: visited.found.outcome, refusal: null });
    } else if (target && verdict?.kind === "retry") {
      visited.next = { url: target, mustFetch: true };
    } else if (target && task.role === "seed" && !run.isOpen) {
      visited.next = { url: target, mustFetch: false };
    } else if (target) {
      offers = offers.concat(run.offers.ofRedirect(task, target));
    }
    const [{ newlyHeld }] = await this.#tools.committer.add(visits, offers);
    run.budget.settle(false, newlyHeld);
    return visited;
  }

  /** The offers to store with a visit. Those of a very long page or sitemap go ahead of it, a piece at a time. */
  async #lastOffersOf(run: SourceRun, task: Task, found: Finding): Promise<Offer[]> {
    for (let start = 0; ; start += LINKS_PER_COMMIT) {
      const offers = run.offers.ofLinks(task, found, start, start + LINKS_PER_COMMIT);
      if (start + LINKS_PER_COMMIT >= found.links.urls.length) return offers;
      await this.#tools.committer.add([], offers);
      this.#tools.signal.throwIfAborted();
    }
  }

  /** A domain has a site, with sitemaps of its own, on each of its hosts. */
  async #sitemapsOfNewHost(run: SourceRun, url: string): Promise<Offer[]> {
    if (run.profile.options.scope !== "domain" || !run.profile.boundary.inScope(url)) return [];
    return this.sitemapsOf(run, url);
  }

  async sitemapsOf(run: SourceRun, url: string): Promise<Offer[]> {
    if (run.mappedOrigins.has(originOf(url))) return [];
    run.mappedOrigins.add(originOf(url));
    return run.offers.ofSitemaps(url, (await this.#tools.robots.sitemaps(url, run.profile)) ?? []);
  }
}
