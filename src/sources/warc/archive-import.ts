import { isSystemError } from "../../base/errors.ts";
import { counted } from "../../base/format.ts";
import { decompressBody } from "../../document/body.ts";
import { contentHash } from "../../document/content-hash.ts";
import { declaredFormatOf } from "../../formats/containers/response.ts";
import { mayBeReadable } from "../../formats/media-type.ts";
import { isAssetType } from "../../formats/references/assets.ts";
import type { Outcome, Visit } from "../../storage/visits.ts";
import { pathAndQueryOf } from "../../url/parts.ts";
import { PageBudget } from "../budget.ts";
import { isUnchanged, miss, newEntry } from "../fetch-result.ts";
import { causeOf } from "../folder/paths.ts";
import { ImportPipeline, type ImportSetup } from "../import-pipeline.ts";
import { pageLimit } from "../scope.ts";
import { FetchFailure, tooLarge } from "../web/net/failure.ts";
import { describeStatus, isRedirect, redirectOf } from "../web/net/response.ts";
import {
  captureOf,
  decodePayload,
  isRevisit,
  pointsTo,
  type Revisit,
  UnresolvedWarcRevisits,
  type WarcCapture,
  withOriginal,
} from "./capture.ts";
import { CorruptWarcError, readWarc, type WarcRecord } from "./records.ts";

/** Reads a source's WARC file into the store. Unless all of it can be read, no page is taken to be gone. */
export class WarcImporter {
  readonly #setup: ImportSetup;
  readonly #pipeline: ImportPipeline;
  readonly #budget: PageBudget;
  readonly #pending = new UnresolvedWarcRevisits();
  #records = 0;
  #lastUrl: string | undefined;

  constructor(setup: ImportSetup) {
    this.#setup = setup;
    this.#pipeline = new ImportPipeline(setup);
    this.#budget = new PageBudget(0, setup.resolved.options.maxPages);
  }

  /** Returns why it failed, if it did. */
  async run(): Promise<string | null> {
    const { store, resolved } = this.#setup;
    const { id, seed } = resolved.source;
    this.#budget.addHeld((await store.crawl.counts(id)).held);
    try {
      await this.#pipeline.drain(() => this.#feed());
    } catch (error) {
      if (isSystemError(error)) return `cannot read ${seed} (${causeOf(error)}); check the path`;
      if (!(error instanceof CorruptWarcError)) throw error;
      if (this.#records === 0) return `${seed} is no whole WARC file, as its first record is broken: ${error.message}`;
      const after = this.#lastUrl ? `, after ${this.#lastUrl}` : "";
      return `${seed} is cut or damaged at record ${this.#records + 1}${after}: ${error.message}; the ${counted(this.#records, "record")} before that went in`;
    }
    await store.refresh.markUnvisitedGone(id);
    return null;
  }

  async #feed(): Promise<void> {
    try {
      for await (const { capture, payload } of this.#captures((one) => this.#useOf(one) !== null)) {
        this.#records++;
        if (!capture || pathAndQueryOf(capture.url) === "/robots.txt") continue;
        this.#lastUrl = capture.url;
        if (!isRevisit(capture) || !this.#needsOriginal(capture)) await this.#add(capture, payload);
        else if (!(await this.#addFromStore(capture))) this.#pending.add(capture);
      }
    } catch (error) {
      // The revisits before a break count too. Their pass ends at the same break.
      if (error instanceof CorruptWarcError) await this.#feedPending();
      throw error;
    }
    await this.#feedPending();
  }

  /** Reads the archive a second time, for the originals that the store does not have. */
  async #feedPending(): Promise<void> {
    const pending = this.#pending;
    if (pending.unsettled.size === 0) return;
    for await (const { capture, payload } of this.#captures((one) => pending.of(one).length > 0)) {
      if (!capture) continue;
      for (const revisit of pending.of(capture)) {
        pending.unsettled.delete(revisit);
        await this.#add(withOriginal(revisit, capture), payload);
      }
    }
    for (const revisit of pending.unsettled) await this.#add(revisit, null);
  }

  /** One item for each record. Only a capture that is wanted, and within `--max-bytes`, has its payload. */
  async *#captures(
    isWanted: (capture: WarcCapture) => boolean,
  ): AsyncGenerator<{ capture: WarcCapture | null; payload: Buffer | null }> {
    const { resolved, signal } = this.#setup;
    const wants = (record: WarcRecord, bytes: number): boolean => {
      const capture = captureOf(record);
      return capture !== null && bytes <= resolved.options.maxBytes && isWanted(capture);
    };
    for await (const record of readWarc(resolved.source.seed, wants)) {
      signal.throwIfAborted();
      yield { capture: captureOf(record), payload: record.payload };
    }
  }

  /** A redirect, a fault or a file that is not taken needs no body. */
  #needsOriginal(revisit: Revisit): boolean {
    return (isSuccess(revisit) || revisit.status === 304) && this.#useOf(revisit) !== null;
  }

  /** False if the store has no body for the original's URL, or that of another capture. */
  async #addFromStore(revisit: Revisit): Promise<boolean> {
    const { store } = this.#setup;
    const { url } = revisit.original;
    await this.#pipeline.stored(url);
    const stored = await store.pages.response(url, { latest: true });
    const version = (await store.crawl.known(url))?.version;
    if (!stored || !version) return false;
    const body = decompressBody(stored.body);
    if (!pointsTo(revisit, version.fetchedAt, body)) return false;
    // A stored body is out of its codings already.
    const headers = { ...stored.headers, "content-encoding": undefined, "transfer-encoding": undefined };
    await this.#add(withOriginal(revisit, { status: stored.status ?? 200, headers, truncation: null }), body);
    return true;
  }

  async #add(capture: WarcCapture, payload: Buffer | null): Promise<void> {
    const { source, options, crawlScope } = this.#setup.resolved;
    const { url } = capture;
    const entry = newEntry(source.id, url, this.#useOf(capture) === "asset" ? "asset" : "page");
    let refusal = crawlScope.refusalOf(entry);
    const needsRoom = !refusal && entry.role === "page";
    const isReserved = needsRoom && (await this.#budget.reserve());
    if (needsRoom && !isReserved && !(await this.#isHeld(url))) refusal = pageLimit(options.maxPages);
    await this.#pipeline.add(
      url,
      payload?.length ?? 0,
      async () => ({ entry, refusal, outcome: null, ...(!refusal && (await this.#visit(capture, payload))) }),
      { budget: this.#budget, isReserved },
    );
  }

  async #isHeld(url: string): Promise<boolean> {
    await this.#pipeline.stored(url);
    const { store, resolved } = this.#setup;
    return (await store.pages.response(url, { latest: true }))?.sources.includes(resolved.source.id) ?? false;
  }

  /** A crawl of the site would not have taken its styles and scripts for pages either. */
  #useOf({ url, headers }: WarcCapture): "page" | "asset" | null {
    const { assets, downloads } = this.#setup.resolved.options;
    if (isAssetType(headers)) return assets ? "asset" : null;
    return mayBeReadable(url, headers) || declaredFormatOf(url, headers) ? "page" : downloads ? "asset" : null;
  }

  async #visit(capture: WarcCapture, payload: Buffer | null): Promise<Partial<Visit>> {
    const { store, resolved } = this.#setup;
    const { url, at, status, headers, original, truncation } = capture;
    const known = await store.crawl.known(url);
    const isAnswer = isSuccess(capture) && status !== 206;
    if (known?.version) {
      // Of two captures the later counts, but a fault does not outweigh a page that the same archive has.
      const isOlder = at !== null && known.version.fetchedAt > at;
      const wasJustRead = (known.checkedAt ?? 0) >= (resolved.source.startedAt ?? 0) && known.miss === null;
      // A revisit that an earlier import resolved stays, though its original has since been replaced.
      const wasResolved = known.version.fetchedAt === at && known.version.optionsHash === resolved.optionsHash;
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
      if (!payload) throw tooLarge(resolved.options.maxBytes);
      const body = await decodePayload(payload, headers, resolved.options.maxBytes);
      return { outcome: await this.#read(capture, body), at };
    } catch (error) {
      if (!(error instanceof FetchFailure)) throw error;
      return { outcome: miss("failed", error.reason, error.message, { status }) };
    }
  }

  async #read(capture: WarcCapture, body: Buffer): Promise<Outcome> {
    const { store, resolved } = this.#setup;
    const { url, status } = capture;
    const { extractOptions, optionsHash, credentials } = resolved;
    const headers = credentials.storable(capture.headers);
    const head = { status, headers, bodyHash: contentHash(body), optionsHash };
    if (isUnchanged((await store.crawl.known(url))?.version, head)) return { kind: "unchanged", headers };
    const asAsset = this.#useOf(capture) === "asset";
    return this.#pipeline.parse({ url, headers, body, extractOptions, expectListing: false, asAsset }, head);
  }
}

function isSuccess({ status }: WarcCapture): boolean {
  return status >= 200 && status < 300;
}
