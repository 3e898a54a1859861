import { counted } from "../../base/numbers.ts";
import { pageLimit } from "../../crawl/boundary.ts";
import { PageBudget } from "../../crawl/frontier/budget.ts";
import { FetchFailure, tooLarge } from "../../crawl/net/failure.ts";
import { describeStatus, isRedirect, redirectOf } from "../../crawl/net/response.ts";
import { decompressBody } from "../../extract/body.ts";
import { READ_HEADERS } from "../../extract/headers.ts";
import { mayBeReadable } from "../../extract/media-type.ts";
import { digestOf } from "../../extract/packed-document.ts";
import { isAssetType } from "../../extract/references/assets.ts";
import type { Outcome, Visit } from "../../store/crawl.ts";
import type { PageStore } from "../../store/pages.ts";
import { pathAndQueryOf } from "../../url/parts.ts";
import { causeOf } from "../folder/paths.ts";
import { type ImportSetup, Intake, miss } from "../intake.ts";
import { bodyOf, type Capture, captureOf, isRevisit, type Revisit } from "./capture.ts";
import { BrokenArchive, readWarc, type WarcRecord } from "./records.ts";
import { PendingRevisits, pointsTo, withOriginal } from "./revisits.ts";

export interface ArchiveSetup extends ImportSetup {
  pages: Pick<PageStore, "response">;
}

/** Reads a source's WARC file into the store. Unless all of it can be read, no page is taken to be gone. */
export class ArchiveImport {
  readonly #setup: ArchiveSetup;
  readonly #intake: Intake;
  readonly #pending = new PendingRevisits();
  #records = 0;
  #lastUrl: string | undefined;

  constructor(setup: ArchiveSetup) {
    this.#setup = setup;
    this.#intake = new Intake(setup);
  }

  /** Returns why it failed, if it did. */
  async run(): Promise<string | null> {
    const { store, profile } = this.#setup;
    const { id, seed } = profile.source;
    try {
      await this.#intake.drain(() => this.#feed());
    } catch (error) {
      if (error instanceof Error && "syscall" in error)
        return `cannot read ${seed} (${causeOf(error)}); check the path`;
      if (!(error instanceof BrokenArchive)) throw error;
      if (this.#records === 0) return `${seed} is no whole WARC file, as its first record is broken: ${error.message}`;
      const after = this.#lastUrl ? `, after ${this.#lastUrl}` : "";
      return `${seed} is cut or damaged at record ${this.#records + 1}${after}: ${error.message}; the ${counted(this.#records, "record")} before that went in`;
    }
    await store.loseUnvisited(id);
    return null;
  }

  async #feed(): Promise<void> {
    const { store, profile } = this.#setup;
    const budget = new PageBudget((await store.counts(profile.source.id)).held, profile.options.maxPages);
    try {
      await this.#feedRecords(budget);
    } catch (error) {
      // The revisits before a break count too. Their pass ends at the same break.
      if (error instanceof BrokenArchive) await this.#feedPending(budget);
      throw error;
    }
    await this.#feedPending(budget);
  }

  async #feedRecords(budget: PageBudget): Promise<void> {
    for await (const { capture, payload } of this.#captures((one) => this.#useOf(one) !== null)) {
      this.#records++;
      if (!capture || pathAndQueryOf(capture.url) === "/robots.txt") continue;
      this.#lastUrl = capture.url;
      if (!isRevisit(capture) || !this.#needsOriginal(capture)) await this.#add(capture, payload, budget);
      else if (!(await this.#addFromStore(capture, budget))) this.#pending.add(capture);
    }
  }

  /** Reads the archive a second time, for the originals that the store does not have. */
  async #feedPending(budget: PageBudget): Promise<void> {
    const pending = this.#pending;
    if (pending.size === 0) return;
    for await (const { capture, payload } of this.#captures((one) => pending.of(one).length > 0)) {
      if (!capture) continue;
      for (const revisit of pending.of(capture)) {
        pending.settle(revisit);
        await this.#add(withOriginal(revisit, capture), payload, budget);
      }
    }
    for (const revisit of pending.unsettled()) await this.#add(revisit, null, budget);
  }

  /** One item for each record. Only a capture that is wanted, and within `--max-bytes`, has its payload. */
  async *#captures(
    isWanted: (capture: Capture) => boolean,
  ): AsyncGenerator<{ capture: Capture | null; payload: Buffer | null }> {
    const { profile, signal } = this.#setup;
    const wants = (record: WarcRecord, bytes: number): boolean => {
      const capture = captureOf(record);
      return capture !== null && bytes <= profile.options.maxBytes && isWanted(capture);
    };
    for await (const record of readWarc(profile.source.seed, wants)) {
      signal.throwIfAborted();
      yield { capture: captureOf(record), payload: record.payload };
    }
  }

  /** A redirect, a fault or a file that is not taken needs no body. */
  #needsOriginal(revisit: Revisit): boolean {
    return (isSuccess(revisit) || revisit.status === 304) && this.#useOf(revisit) !== null;
  }

  /** False if the store has no body for the original's URL, or that of another capture. */
  async #addFromStore(revisit: Revisit, budget: PageBudget): Promise<boolean> {
    const { store, pages } = this.#setup;
    const { url } = revisit.original;
    await this.#intake.stored(url);
    const [stored, version] = [await pages.response(url, { latest: true }), (await store.known(url))?.version];
    if (!stored || !version) return false;
    const body = decompressBody(stored.body);
    if (!pointsTo(revisit, version.fetchedAt, body)) return false;
    // A stored body is out of its codings already.
    const headers = { ...stored.headers, "content-encoding": undefined, "transfer-encoding": undefined };
    await this.#add(withOriginal(revisit, { status: stored.status ?? 200, headers, truncation: null }), body, budget);
    return true;
  }

  async #add(capture: Capture, payload: Buffer | null, budget: PageBudget): Promise<void> {
    const { source, options, boundary } = this.#setup.profile;
    const { url } = capture;
    const role = this.#useOf(capture) === "asset" ? "asset" : "page";
    const entry = { source: source.id, url, role, depth: 0, barrenRun: 0 } as const;
    let refusal = boundary.refusalOf(entry);
    const isReserved = !refusal && role === "page" && (await budget.reserve());
    if (!refusal && role === "page" && !isReserved && !(await this.#isHeld(url))) refusal = pageLimit(options.maxPages);
    await this.#intake.add(
      url,
      payload?.length ?? 0,
      async () => ({ entry, refusal, outcome: null, ...(!refusal && (await this.#visit(capture, payload))) }),
      (result) => budget.settle(isReserved, result?.newlyHeld ?? false),
    );
  }

  async #isHeld(url: string): Promise<boolean> {
    await this.#intake.stored(url);
    const { pages, profile } = this.#setup;
    return (await pages.response(url, { latest: true }))?.sources.includes(profile.source.id) ?? false;
  }

  /** A crawl of the site would not have taken its styles and scripts for pages either. */
  #useOf({ url, headers }: Capture): "page" | "asset" | null {
    const { assets, downloads } = this.#setup.profile.options;
    if (isAssetType(headers)) return assets ? "asset" : null;
    return mayBeReadable(url, headers) ? "page" : downloads ? "asset" : null;
  }

  async #visit(capture: Capture, payload: Buffer | null): Promise<Partial<Visit>> {
    const { store, profile } = this.#setup;
    const { url, at, status, headers, original, truncation } = capture;
    const known = await store.known(url);
    const isAnswer = isSuccess(capture) && status !== 206;
    if (known?.version) {
      // Of two captures the later counts, but a fault does not outweigh a page that the same archive has.
      const isOlder = at !== null && known.version.fetchedAt > at;
      const wasJustRead = (known.checkedAt ?? 0) >= (profile.source.startedAt ?? 0) && known.miss === null;
      // A revisit that an earlier import resolved stays, though its original has since been replaced.
      const wasResolved = known.version.fetchedAt === at && known.version.recipeHash === profile.recipeHash;
      const isBodiless = original !== null && (original.url === url || wasResolved);
      if (isOlder || isBodiless || (wasJustRead && (!isAnswer || truncation !== null))) return {};
    }
    if (isRedirect(capture)) {
      const redirect = redirectOf(capture, url);
      const detail = `it redirects to ${redirect ?? "something that is not a web address"}`;
      return { outcome: miss("skipped", "redirect", detail, { status, redirect, gone: redirect !== url }) };
    }
    if (!isAnswer && status !== 304) {
      const gone = status === 404 || status === 410;
      return { outcome: miss("failed", "http-status", `it answered ${describeStatus(status)}`, { status, gone }) };
    }
    if (original !== null || status === 304)
      return { refusal: { reason: "revisit", detail: "its record only points to an earlier one, which was not read" } };
    if (this.#useOf(capture) === null) {
      const detail = `itsy does not index this type of file (${headers["content-type"]})`;
      return { refusal: { reason: "unsupported-type", detail } };
    }
    if (truncation !== null) {
      const detail = `the archive has only a part of it (${truncation.slice(0, 40)})`;
      return { outcome: miss("failed", "truncated", detail, { status }) };
    }
    try {
      if (!payload) throw tooLarge(profile.options.maxBytes);
      return { outcome: await this.#read(capture, await bodyOf(payload, headers, profile.options.maxBytes)), at };
    } catch (error) {
      if (!(error instanceof FetchFailure)) throw error;
      return { outcome: miss("failed", error.reason, error.message, { status }) };
    }
  }

  async #read(capture: Capture, body: Buffer): Promise<Outcome> {
    const { store, profile } = this.#setup;
    const { url, status } = capture;
    const { recipe, recipeHash, credentials } = profile;
    const [headers, bodyHash] = [credentials.storable(capture.headers), digestOf(body)];
    const old = (await store.known(url))?.version;
    const isReadAlike = READ_HEADERS.every((name) => String(old?.headers[name]) === String(headers[name]));
    if (old?.bodyHash === bodyHash && old.recipeHash === recipeHash && isReadAlike)
      return { kind: "unchanged", headers };
    const asAsset = this.#useOf(capture) === "asset";
    return this.#intake.digest(
      { url, headers, body, recipe, expectListing: false, asAsset },
      { status, bodyHash, recipeHash },
    );
  }
}

function isSuccess({ status }: Capture): boolean {
  return status >= 200 && status < 300;
}
