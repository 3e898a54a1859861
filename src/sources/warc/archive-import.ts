import { counted } from "../../base/numbers.ts";
import { pageLimit } from "../../crawl/boundary.ts";
import { PageBudget } from "../../crawl/frontier/budget.ts";
import { FetchFailure, tooLarge } from "../../crawl/net/failure.ts";
import { describeStatus, isRedirect, redirectOf } from "../../crawl/net/response.ts";
import { decompressBody } from "../../extract/body.ts";
import { mayBeReadable } from "../../extract/media-type.ts";
import { digestOf } from "../../extract/packed-document.ts";
import { isAssetType } from "../../extract/references/assets.ts";
import type { Outcome, Visit } from "../../store/crawl.ts";
import type { PageStore } from "../../store/pages.ts";
import { pathAndQueryOf } from "../../url/parts.ts";
import { causeOf } from "../folder/paths.ts";
import { type ImportSetup, Intake, miss } from "../intake.ts";
import { bodyOf, type Capture, captureOf } from "./capture.ts";
import { BrokenArchive, readWarc, type WarcRecord } from "./records.ts";

export interface ArchiveSetup extends ImportSetup {
  pages: Pick<PageStore, "response">;
}

/** Reads a source's WARC file into the store. Unless all of it can be read, no page is taken to be gone. */
export class ArchiveImport {
  readonly #setup: ArchiveSetup;
  readonly #intake: Intake;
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
    const { store, profile, signal } = this.#setup;
    const { source, options, boundary } = profile;
    const budget = new PageBudget((await store.counts(source.id)).held, options.maxPages);
    const wants = (record: WarcRecord, bytes: number): boolean => {
      const capture = captureOf(record);
      return capture !== null && bytes <= options.maxBytes && this.#useOf(capture) !== null;
    };
    for await (const record of readWarc(source.seed, wants)) {
      signal.throwIfAborted();
      this.#records++;
      const capture = captureOf(record);
      if (!capture || pathAndQueryOf(capture.url) === "/robots.txt") continue;
      const { url, sameAs } = capture;
      this.#lastUrl = url;
      const role = this.#useOf(capture) === "asset" ? "asset" : "page";
      const entry = { source: source.id, url, role, depth: 0, barrenRun: 0 } as const;
      let refusal = boundary.refusalOf(entry);
      const isReserved = !refusal && role === "page" && (await budget.reserve());
      if (!refusal && role === "page" && !isReserved && !(await this.#isHeld(url)))
        refusal = pageLimit(options.maxPages);
      if (sameAs !== null) await this.#intake.stored(sameAs);
      await this.#intake.add(
        url,
        record.payload?.length ?? 0,
        async () => ({ entry, refusal, outcome: null, ...(!refusal && (await this.#visit(capture, record.payload))) }),
        (result) => budget.settle(isReserved, result?.newlyHeld ?? false),
      );
    }
  }

  async #isHeld(url: string): Promise<boolean> {
    await this.#intake.stored(url);
    return (await this.#setup.pages.response(url))?.sources.includes(this.#setup.profile.source.id) ?? false;
  }

  /** A crawl of the site would not have taken its styles and scripts for pages either. */
  #useOf({ url, headers }: Capture): "page" | "asset" | null {
    const { assets, downloads } = this.#setup.profile.options;
    if (isAssetType(headers)) return assets ? "asset" : null;
    return mayBeReadable(url, headers) ? "page" : downloads ? "asset" : null;
  }

  async #visit(capture: Capture, payload: Buffer | null): Promise<Partial<Visit>> {
    const { store, profile } = this.#setup;
    const { url, at, status, headers, sameAs } = capture;
    const known = await store.known(url);
    const isAnswer = status >= 200 && status < 300 && status !== 206;
    if (known?.version) {
      // Of two captures the later counts, but a fault does not outweigh a page that the same archive has.
      const isOlder = at !== null && known.version.fetchedAt > at;
      const wasJustRead = (known.checkedAt ?? 0) >= (profile.source.startedAt ?? 0) && known.miss === null;
      if (isOlder || sameAs === url || (wasJustRead && !isAnswer)) return {};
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
    const original = sameAs === null ? null : await this.#setup.pages.response(sameAs);
    if (original)
      return { outcome: await this.#read({ ...capture, ...original, url }, decompressBody(original.body)), at };
    if (sameAs !== null || status === 304)
      return { refusal: { reason: "revisit", detail: "its record only points to an earlier one, which was not read" } };
    if (this.#useOf(capture) === null) {
      const detail = `itsy does not index this type of file (${headers["content-type"]})`;
      return { refusal: { reason: "unsupported-type", detail } };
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
    if (old?.bodyHash === bodyHash && old.recipeHash === recipeHash) return { kind: "unchanged", headers };
    const asAsset = this.#useOf(capture) === "asset";
    return this.#intake.digest(
      { url, headers, body, recipe, expectListing: false, asAsset },
      { status, bodyHash, recipeHash },
    );
  }
}
