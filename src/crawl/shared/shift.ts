import { setTimeout as sleep } from "node:timers/promises";
import { Wakeup } from "../../base/wakeup.ts";
import type { Lane } from "../../store/crawl.ts";
import type { Dispatch, Member, News } from "../../store/crew.ts";
import type { SourceStore } from "../../store/sources.ts";
import { hostnameOf } from "../../url/parts.ts";
import { type Budget, PageBudget } from "../frontier/budget.ts";
import { BACK_QUEUES_PER_CONNECTION } from "../frontier/frontier.ts";
import type { Profile } from "../profile.ts";
import type { Profiles } from "../profiles.ts";
import { MAX_REDIRECTS } from "../redirects.ts";
import type { SourceRun } from "../source-run.ts";
import type { Machinery, Territory } from "../territory.ts";
import { SharedBudget } from "./budget.ts";
import { Holdings } from "./holdings.ts";
import { Voices } from "./voices.ts";

/** Between two exchanges with the store. The least is for when something here waits for one. */
const EXCHANGE_MS = { least: 50, most: 250 };
/** A host changes hands only once its waiting visits are done, so there are no more than keep the connections busy. */
const WAITING_PER_CONNECTION = 2;
const LEAST_WIDTH = 2;

/** Stops what is left of a shift's work. It is no failure. */
export class ShiftOver extends Error {}

export interface ShiftSetup {
  member: Member;
  sources: SourceStore;
  profiles: Profiles;
  /** By each source that this member can crawl, the host of its seed. */
  seedHosts: ReadonlyMap<number, string>;
  concurrency: number;
  signal: AbortSignal;
  /** Must abort `signal`. */
  onError(error: unknown): void;
  onNews(news: News): void;
}

/** One member's part of a shared crawl, until no lane is left or the agenda changes. */
export class Shift implements Territory {
  readonly #setup: ShiftSetup;
  readonly #holdings: Holdings;
  readonly #due = new Wakeup();
  readonly #budgets: SharedBudget[] = [];
  /** By each source whose seed gave another member a cookie, the hosts that it is likely to be for. */
  readonly #cookieHosts = new Map<number, string[]>();
  /** By source, the reading of its seed. */
  readonly #openings = new Map<number, { isDone: boolean; done: Promise<void> }>();
  readonly #reportedErrors = new Set<number>();
  #voices: Voices | undefined;

  constructor(setup: ShiftSetup) {
    const { seedHosts, concurrency } = setup;
    this.#setup = setup;
    this.#holdings = new Holdings(
      (source) => seedHosts.has(source),
      concurrency,
      BACK_QUEUES_PER_CONNECTION * concurrency,
    );
  }

  mayAsk(hostname: string): boolean {
    if (this.#voices?.mayAsk(hostname)) return this.#setup.member.isSure();
    this.#due.wake();
    return false;
  }

  mayServe(lane: Lane): boolean {
    return this.#holdings.mayServe(lane) && !this.#lacksCookie(lane);
  }

  maxWidth(): number {
    return Math.max(LEAST_WIDTH, Math.ceil((WAITING_PER_CONNECTION * this.#setup.concurrency) / this.#holdings.load));
  }

  async budgetOf({ source, options: { maxPages } }: Profile): Promise<Budget> {
    const { member, signal, onError } = this.#setup;
    if (!Number.isFinite(maxPages)) return new PageBudget(0, maxPages);
    const budget = new SharedBudget(
      maxPages,
      (inUse, wanted) => member.reserve(source.id, maxPages, inUse, wanted),
      signal,
      onError,
    );
    this.#budgets.push(budget);
    return budget;
  }

  hopsTo(url: string): Promise<number> {
    return this.#setup.member.hopsTo(url, MAX_REDIRECTS);
  }

  async work(machinery: Machinery): Promise<void> {
    const { member, signal, onError } = this.#setup;
    const voices = new Voices(machinery.turns, machinery.fetcher);
    this.#voices = voices;
    try {
      while (!signal.aborted) {
        const news = await member.exchange(this.#dispatch(machinery, voices));
        if (news.isOver) throw new ShiftOver();
        await this.#hear(machinery, voices, news);
        await Promise.all([sleep(EXCHANGE_MS.least), this.#holdings.wantsMore || this.#due.wait(EXCHANGE_MS.most)]);
      }
    } catch (error) {
      onError(error);
    }
    await Promise.all([...this.#openings.values()].map(({ done }) => done));
    await machinery.frontier.drained();
    await Promise.all(this.#budgets.map((budget) => budget.quiet()));
    await member.endShift(voices.changedPaces());
  }

  #dispatch({ runs, frontier }: Machinery, voices: Voices): Dispatch {
    const opening = [...this.#openings].flatMap(([source, { isDone }]) =>
      isDone ? [] : { source, host: this.#setup.seedHosts.get(source) ?? "" },
    );
    const errors = [...runs].flatMap(([source, { error }]) =>
      error === null || this.#reportedErrors.has(source) ? [] : { source, error },
    );
    for (const { source } of errors) this.#reportedErrors.add(source);
    return {
      errors,
      ...this.#holdings.dispatch([...frontier.busyLanes(), ...opening]),
      ...voices.dispatch((host) => this.#holdings.has(host)),
    };
  }

  async #hear(machinery: Machinery, voices: Voices, news: News): Promise<void> {
    const { runs, frontier } = machinery;
    this.#holdings.hear(news);
    voices.hear(news.voices);
    await this.#learnScopes(
      news.openSources.flatMap((source) => runs.get(source) ?? []).filter(({ isOpen }) => !isOpen),
      news.cookieSources,
    );
    for (const lane of news.lanes) {
      const run = runs.get(lane.source);
      if (!run || !this.#holdings.mayServe(lane)) continue;
      if (this.#lacksCookie(lane)) this.#openOnce(run, () => machinery.fetchCookies(run));
      else if (run.isOpen) frontier.add(lane);
      else if (lane.host === this.#setup.seedHosts.get(lane.source))
        this.#openOnce(run, () => this.#readSeed(machinery, run));
    }
    this.#setup.onNews(news);
  }

  /** Cookies are never stored, so each member that needs a seed's cookie asks the seed for one. */
  #lacksCookie({ source, host }: Lane): boolean {
    return (this.#cookieHosts.get(source)?.includes(host) ?? false) && !this.#openings.get(source)?.isDone;
  }

  /** Reading a seed settles its source's scope, and another member may have done that. */
  async #learnScopes(opened: readonly SourceRun[], cookieSources: readonly number[]): Promise<void> {
    if (opened.length === 0) return;
    const sources = new Map((await this.#setup.sources.list()).map((source) => [source.id, source]));
    const haveCookies = new Set(cookieSources);
    for (const run of opened) {
      run.profile.update(sources.get(run.profile.source.id) ?? run.profile.source);
      this.#setup.profiles.update(run.profile);
      const { id, seed, root } = run.profile.source;
      if (haveCookies.has(id)) this.#cookieHosts.set(id, [seed, root ?? seed].map(hostnameOf));
      run.isOpen = true;
    }
  }

  async #readSeed({ readSeed }: Machinery, run: SourceRun): Promise<void> {
    await readSeed(run);
    const { error, seedWall, profile } = run;
    await this.#setup.member.openSource(profile.source.id, {
      error,
      seedWall,
      setsCookie: profile.credentials.wasSentCookie,
    });
  }

  #openOnce({ profile: { source } }: SourceRun, open: () => Promise<void>): void {
    if (this.#openings.has(source.id)) return;
    const opening = {
      isDone: false,
      done: open()
        .catch(this.#setup.onError)
        .then(() => {
          opening.isDone = true;
          this.#due.wake();
        }),
    };
    this.#openings.set(source.id, opening);
  }
}
