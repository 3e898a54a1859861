import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { ItsyError } from "../../base/errors.ts";
import { counted } from "../../base/numbers.ts";
import type { Profiles } from "../../crawl/profiles.ts";
import { Shift, ShiftOver } from "../../crawl/shared/shift.ts";
import { Backlog } from "../../indexing/backlog.ts";
import { IndexUnavailable } from "../../indexing/search-index.ts";
import type { Receipt, Visit } from "../../store/crawl.ts";
import { type Agenda, LeaseLost, type Member } from "../../store/crew.ts";
import type { Backend } from "../backend.ts";
import { type Conclusion, summarise } from "../conclude.ts";
import type { CrawlRequest } from "../crawl-request.ts";
import type { CrawlSummary } from "../crawl-types.ts";
import { crawlWeb, importAll } from "../gather.ts";
import { Meter } from "../meter.ts";
import { begin, choose, foldersIn, select } from "../prepare.ts";
import { Run } from "../run.ts";
import type { Selected } from "../selection.ts";
import { assignmentOf, newcomers, type Share, sharesOf } from "./enrol.ts";
import { type Ending, finish } from "./finish.ts";

const POLL_MS = 100;
const NOTABLE_WAIT_MS = 10_000;

type Request = CrawlRequest & { signal: AbortSignal };
type Seat = Backend & { member: Member };
type Work = { shares: Share[]; profiles: Profiles };

/**
 * One process's part in the crawl that all share. It takes its turn to add its sources, and then works a shift. When no
 * lane is left, whoever has the turn first ends the crawl, and the others hear how.
 */
export class SharedJob {
  /** The seeds of the folders that it was about. */
  folders: string[] = [];
  readonly #join: NonNullable<Backend["join"]>;
  readonly #request: Request;
  readonly #meter: Meter;
  readonly #notices = new Set<string>();
  /** By id, why this command could not bring a source in. */
  readonly #refused = new Map<number, string>();
  /** The crawl that was under way when this one came, and its sources in that once it has added them. */
  #number: number | undefined;
  #enrolled: number[] | undefined;
  #hasCompany = false;
  #badLines = 0;

  constructor(join: NonNullable<Backend["join"]>, request: Request) {
    this.#join = join;
    this.#request = request;
    this.#meter = new Meter(request.onProgress);
  }

  async run(): Promise<CrawlSummary> {
    const { signal, onNotice = () => {} } = this.#request;
    for (;;) {
      signal.throwIfAborted();
      const seat = await this.#join(signal, onNotice);
      try {
        return await this.#takePart(seat);
      } catch (error) {
        signal.throwIfAborted();
        if (!(error instanceof LeaseLost || seat.member.lost.aborted)) throw error;
        onNotice("This worker went unheard for too long, and the others have its hosts. It joins the crawl again.");
      } finally {
        await seat.member.leave();
      }
    }
  }

  async #takePart(seat: Seat): Promise<CrawlSummary> {
    this.#number ??= (await seat.member.agenda()).number;
    // Wrong credentials are heard of now, and not when the first page has been fetched.
    await seat.index.resetIfUnusable(false).catch((error) => this.#onUnavailable(error));
    for (;;) {
      const next = await this.#withRun(seat, (run) => this.#inTurn(run, seat.member));
      if ("conclusion" in next) return this.#withRun(seat, (run) => this.#report(run, next));
      await this.#withRun(seat, (run) => this.#workShift(run, seat.member, next));
    }
  }

  /** Each step has a run of its own, as the end of a shift stops all that belongs to it. */
  async #withRun<Result>(seat: Seat, step: (run: Run) => Promise<Result>): Promise<Result> {
    const run = new Run(seat, this.#request, seat.member.joinedAt, this.#meter);
    const ending = AbortSignal.any([this.#request.signal, seat.member.lost]);
    const relay = (): void => run.stop.abort(ending.reason);
    ending.throwIfAborted();
    ending.addEventListener("abort", relay);
    return step(run).finally(() => {
      ending.removeEventListener("abort", relay);
      this.#badLines += run.badLines;
    });
  }

  async #inTurn(run: Run, member: Member): Promise<Work | Ending> {
    const ending = await this.#awaitTurn(run, member);
    if (ending) return ending;
    await this.#enrol(run, member);
    const look = async (): Promise<Work> =>
      sharesOf(await select(run), await run.backend.store.sources.list(), await member.agenda());
    const { shares, profiles } = await look();
    const able = shares.filter(({ profile, assignment }) => profile.fault === null && assignment.seedHost !== null);
    // The sources are read again to finish them, as the last lane may have been closed only just now.
    const next = (await member.startShift(able.map(({ assignment }) => assignment.source)))
      ? { shares: able, profiles }
      : await finish(run, member, (await look()).shares, this.#backlog(run, member), (error) =>
          this.#onUnavailable(error),
        );
    await member.endTurn();
    return next;
  }

  /** Gives the crawl's ending instead, if that comes first. Meanwhile it helps to index. */
  async #awaitTurn(run: Run, member: Member): Promise<Ending | undefined> {
    const { signal } = run.stop;
    const backlog = this.#backlog(run, member);
    for (let started = performance.now(), restsUntil = 0; ; await sleep(POLL_MS, undefined, { signal })) {
      const hasTurn = await member.takeTurn();
      const agenda = await member.agenda();
      if (agenda.number !== this.#number && (await this.#isPartOf(run, agenda))) return agenda.lastEnding as Ending;
      this.#number = agenda.number;
      if (hasTurn) return undefined;
      if (performance.now() - started > NOTABLE_WAIT_MS)
        this.#notice("Another worker is importing, ranking or indexing, and this one waits for it.");
      const { current, analysed } = await run.backend.store.pages.editions();
      // Pages that are indexed before they are ranked would only be indexed again.
      if (current === analysed && performance.now() >= restsUntil)
        restsUntil = (await backlog.step()) + performance.now();
    }
  }

  /**
   * Whether the crawl that has ended did what this command asks. That may have come too late to add to it, or have been
   * paused until a later crawl ended.
   */
  async #isPartOf(run: Run, { lastEnding }: Agenda): Promise<boolean> {
    const { sources } = lastEnding as Ending;
    if (this.#enrolled?.every((id) => sources.includes(id))) return true;
    this.#enrolled = undefined;
    const stored = await run.backend.store.sources.list();
    const wasCrawled = ({ source }: Selected): boolean =>
      sources.includes(source.id ?? 0) &&
      isDeepStrictEqual(JSON.parse(JSON.stringify(source.options)), stored.find(({ id }) => id === source.id)?.options);
    return (await select(run)).every((one) => !one.isChosen || wasCrawled(one));
  }

  async #enrol(run: Run, member: Member): Promise<void> {
    // What workers that are gone have left is resumed as it would be in a file: for this command's sources, from their seeds.
    if (!this.#enrolled && (await member.agenda()).isDeserted) await member.clearAgenda();
    const pick = async (isWeb: boolean): Promise<Selected[]> => {
      const selected = await select(run);
      this.folders = foldersIn(selected, this.#request.watch);
      const added = newcomers(selected, agenda, this.#request, !this.#enrolled);
      return added.filter(({ source }) => (source.kind === "web") === isWeb && !this.#refused.has(source.id ?? 0));
    };
    const agenda = await member.agenda();
    if (!this.#enrolled && agenda.assignments.length > 0) {
      this.#hasCompany = true;
      this.#notice(`Joining the crawl of ${counted(agenda.assignments.length, "source")} that is under way.`);
    }
    await this.#assign(run, member, await pick(false));
    if ((await pick(true)).length > 0) {
      // The others must not go on by the old options, nor save a source while this one does.
      while (!(await member.recallOthers())) await sleep(POLL_MS, undefined, { signal: run.stop.signal });
      await this.#assign(run, member, await pick(true));
    }
    const assigned = new Set((await member.agenda()).assignments.map(({ source }) => source));
    this.#enrolled = (await select(run)).flatMap(({ source: { id = 0 }, isChosen }) =>
      isChosen && assigned.has(id) ? id : [],
    );
  }

  /** A source that is not on the web is read here and now, as only this machine may have it. */
  async #assign(run: Run, member: Member, selected: readonly Selected[]): Promise<void> {
    const { chosen } = await choose(run, selected);
    for (const { profile, error } of chosen) if (error !== null) this.#refused.set(profile.source.id, error);
    const able = chosen.filter(({ error }) => error === null);
    if (able.length === 0) return;
    for (const one of able) await begin(run, one);
    const local = able.filter(({ profile }) => profile.source.kind !== "web");
    if (local.length > 0) await this.#indexing(run, member, importAll(run, local, this.#onStored));
    await member.assign(able.map(assignmentOf));
  }

  async #workShift(run: Run, member: Member, { shares, profiles }: Work): Promise<void> {
    const { signal } = run.stop;
    const shift = new Shift({
      member,
      sources: run.backend.store.sources,
      profiles,
      seedHosts: new Map(shares.map(({ assignment }) => [assignment.source, assignment.seedHost ?? ""])),
      concurrency: this.#request.concurrency,
      signal,
      onError: (error) => run.stop.abort(error),
      onNews: ({ pages, queued, loads }) => {
        this.#hasCompany ||= loads.length > 1;
        this.#meter.set({ pages, queued });
      },
    });
    await this.#indexing(run, member, crawlWeb(run, shares, profiles, this.#onStored, shift)).catch((error) => {
      if (!(signal.reason instanceof ShiftOver && error === signal.reason)) throw error;
    });
  }

  async #indexing(run: Run, member: Member, work: Promise<void>): Promise<void> {
    const backlog = this.#backlog(run, member);
    await backlog.during(work, (error) => run.stop.abort(error));
    if (this.#request.signal.aborted) await backlog.step();
    run.stop.signal.throwIfAborted();
  }

  async #report(run: Run, { conclusion, sources, takenBack, isIndexed }: Ending): Promise<CrawlSummary> {
    for (const source of takenBack) this.#meter.discount(source);
    // The worker that ended the crawl may have lacked an index that this one has.
    if (!isIndexed)
      await run.indexer.analyse(true, run.stop.signal).catch((error) => this.#explainUnindexed(run, error));
    const { reports } = run.backend.store;
    const others = new Map(conclusion.sources.map((result, i) => [sources[i], result]));
    // This command's sources come first, in its own order.
    const own: Conclusion["sources"] = [];
    for (const { id = 0, name } of (await select(run)).flatMap(({ source, isChosen }) => (isChosen ? source : []))) {
      const error = this.#refused.get(id);
      const result = others.get(id) ?? (error && { name, pages: (await reports.tally([id])).pages, error });
      if (result) own.push(result);
      others.delete(id);
    }
    if (this.#hasCompany) this.#notice("The crawl was shared, and each worker reports only the changes that it made.");
    return summarise(run, {
      ...conclusion,
      sources: [...own, ...others.values()],
      failed: conclusion.failed + this.#badLines,
    });
  }

  async #explainUnindexed({ backend }: Run, error: unknown): Promise<void> {
    if (!(error instanceof IndexUnavailable)) throw error;
    if (error.isAbsent) return;
    const missed = counted(await backend.store.pages.countChanges(), "page");
    throw new ItsyError(
      "database",
      `the crawl is over and its pages are stored, but ${error.message.split(";", 1)[0]}; once it is back, "itsy reindex --missed" or a running server indexes the ${missed} that it lacks`,
    );
  }

  #backlog(run: Run, member: Member): Backlog {
    return new Backlog(
      (count) => member.claimChanges(count),
      run.indexer,
      (error) => this.#onUnavailable(error),
    );
  }

  readonly #onStored = async (visits: readonly Visit[], receipt: Receipt): Promise<void> =>
    this.#meter.count(visits, receipt);

  #onUnavailable(error: unknown): void {
    if (!(error instanceof IndexUnavailable)) throw error;
    this.#notice(
      error.isAbsent
        ? error.message
        : `${error.message.split(/ \(|[:;] /, 1)[0]}; pages are stored meanwhile, and indexed when it is back`,
    );
  }

  /** Says each thing once. */
  #notice(message: string): void {
    if (!this.#notices.has(message)) this.#request.onNotice?.(message);
    this.#notices.add(message);
  }
}
