import { availableParallelism } from "node:os";
import { allFinished, withAbort } from "../../base/async.ts";
import { entryOf, sumOf } from "../../base/collections.ts";
import { type ScanPage, UnreadableDocumentError } from "../../document/document.ts";
import { StoredDocument } from "../../document/stored-document.ts";
import { MAX_EXCESSIVE_PAGES } from "../../formats/ocr/limits.ts";
import { OcrUnavailable } from "../../formats/ocr/programs.ts";
import { readScanPage } from "../../formats/ocr/read-page.ts";
import { isSecretPage, type Recognition, withRecognisedText } from "../../formats/ocr/scan-document.ts";
import { screened } from "../../formats/ocr/screen.ts";
import { Tesseract } from "../../formats/ocr/tesseract.ts";
import type { UnreadScan } from "../../storage/scans.ts";
import type { Backend } from "../backend.ts";
import type { OcrProgress } from "../progress.ts";
import { bytesOfScan } from "./scan-bytes.ts";

/** Each takes a core, and for a large picture a gigabyte. */
const MAX_PAGES_AT_ONCE = 4;
/** Scans whose text is known are indexed in batches. The others are indexed as each is read. */
const BATCH_SCANS = 200;

export interface ScanRun {
  signal: AbortSignal;
  /** Only gives scans the text that is known, and runs no program. */
  onlyKnown?: boolean;
  onNotice?(message: string): void;
  onProgress?(progress: OcrProgress): void;
}

/** A file whose pages are being read. */
interface OpenScan {
  /** The pages that have this content. */
  copies: UnreadScan[];
  tesseract: Tesseract;
  bytes: Buffer;
  pagesLeft: number;
  excessivePages: number;
}

/** Reads scans, a few pages at a time. Each page is stored as it is done, so a later run carries on from there. */
export class ScanReader {
  /** How many files have been read in full, and how many have a page that could not be. */
  read = 0;
  failed = 0;
  /** How many pages have been given to Tesseract. */
  recognised = 0;
  /** What the user must see to before the rest can be read. */
  readonly errors = new Set<string>();
  readonly #backend: Backend;
  readonly #run: ScanRun;
  readonly #unscreened: ReadonlySet<number>;
  readonly #tesseracts = new Map<string, Promise<Tesseract>>();
  readonly #unindexed: string[] = [];
  readonly #started = performance.now();
  #indexing = Promise.resolve();
  #totalPages = 0;

  /** `unscreened` has the ids of the scans whose sources take secrets. */
  constructor(backend: Backend, run: ScanRun, unscreened: ReadonlySet<number>) {
    this.#unscreened = unscreened;
    this.#backend = backend;
    this.#run = run;
  }

  async readAll(scans: readonly UnreadScan[]): Promise<void> {
    const byContent = new Map<string, UnreadScan[]>();
    for (const scan of scans) entryOf(byContent, `${scan.hash} ${scan.languages}`, () => []).push(scan);
    const files = [...byContent.values()].sort((a, b) => priorityOf(a[0]) - priorityOf(b[0]));
    this.#totalPages = sumOf(files, ([{ pagesLeft }]) => Math.max(0, pagesLeft));
    await withAbort([this.#run.signal], async (stop) => {
      const tasks = this.#pagesToRead(files, stop.signal);
      const work = async (): Promise<void> => {
        for await (const [scan, page] of tasks) await this.#readPage(scan, page, stop.signal).catch(onError);
      };
      const onError = (error: unknown): void => stop.abort(error);
      const length = Math.min(availableParallelism(), MAX_PAGES_AT_ONCE);
      await allFinished(Array.from({ length }, () => work().catch(onError)));
      await this.#index();
      stop.signal.throwIfAborted();
    });
  }

  async *#pagesToRead(files: readonly UnreadScan[][], signal: AbortSignal): AsyncGenerator<[OpenScan, ScanPage]> {
    for (const copies of files) {
      signal.throwIfAborted();
      const pages = await this.#unreadPagesOf(copies);
      if (pages?.length === 0) await this.#finish(copies);
      if (!pages?.length || this.#run.onlyKnown) continue;
      await this.#index();
      this.#report();
      const scan = await this.#open(copies, pages.length, signal);
      if (!scan) this.#totalPages -= pages.length;
      else for (const page of pages) yield [scan, page];
    }
  }

  #takesSecrets(copies: readonly UnreadScan[]): boolean {
    return copies.some(({ id }) => this.#unscreened.has(id));
  }

  async #unreadPagesOf(copies: readonly UnreadScan[]): Promise<ScanPage[] | undefined> {
    const [scan] = copies;
    const { scans } = this.#backend.store;
    const [document, known] = [await scans.documentOf(scan), await scans.recognitions(scan)];
    const kept = this.#takesSecrets(copies) ? known.filter((page) => !isSecretPage(page)) : known;
    const numbers = new Set(kept.map(({ page }) => page));
    return document
      ? new StoredDocument(document).head.scan?.pages.filter(({ number }) => !numbers.has(number))
      : undefined;
  }

  /** Null if it cannot be read now. */
  async #open(copies: UnreadScan[], pagesLeft: number, signal: AbortSignal): Promise<OpenScan | null> {
    const [{ languages }] = copies;
    const opening = entryOf(this.#tesseracts, languages, () => Tesseract.open(languages, signal));
    const tesseract = await opening.catch((error) => this.#noteUnavailable(error));
    if (!tesseract) return null;
    for (const copy of copies) {
      const bytes = await bytesOfScan(this.#backend.store, copy);
      if (bytes) return { copies, tesseract, bytes, pagesLeft, excessivePages: 0 };
    }
    return null;
  }

  async #readPage(scan: OpenScan, page: ScanPage, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const recognition = await this.#recognise(scan, page, signal);
    if (!recognition) {
      this.#totalPages--;
      return;
    }
    const kept = this.#takesSecrets(scan.copies) ? recognition : screened(recognition);
    await this.#backend.store.scans.saveRecognition(scan.copies[0], kept);
    this.recognised++;
    this.#report();
    if (--scan.pagesLeft > 0) return;
    await this.#finish(scan.copies, true);
    await this.#index();
  }

  /** Null if the fault is not the page's, so that a later run tries again. */
  async #recognise(scan: OpenScan, page: ScanPage, signal: AbortSignal): Promise<Recognition | null> {
    try {
      if (scan.excessivePages >= MAX_EXCESSIVE_PAGES)
        throw new UnreadableDocumentError("too-large", `${MAX_EXCESSIVE_PAGES} earlier pages were past a limit`);
      const paragraphs = await readScanPage(scan.tesseract, scan.bytes, page, signal);
      return { page: page.number, paragraphs, failure: null };
    } catch (error) {
      if (!(error instanceof UnreadableDocumentError)) return this.#noteUnavailable(error);
      if (error.reason === "too-large") scan.excessivePages++;
      return { page: page.number, paragraphs: [], failure: { reason: error.reason, detail: error.message } };
    }
  }

  #noteUnavailable(error: unknown): null {
    // Ctrl-C ends the programs too, which is no fault of theirs.
    this.#run.signal.throwIfAborted();
    if (!(error instanceof OcrUnavailable)) throw error;
    this.errors.add(error.message);
    return null;
  }

  async #finish(copies: readonly UnreadScan[], isNew = false): Promise<void> {
    const { store, parsers } = this.#backend;
    const recognitions = await store.scans.recognitions(copies[0]);
    // They may have been read while their source took secrets.
    const safe = recognitions.map(screened);
    for (const [i, page] of this.#takesSecrets(copies) ? [] : safe.entries())
      if (page !== recognitions[i]) await store.scans.saveRecognition(copies[0], page);
    for (const scan of copies) {
      const bytes = await store.scans.documentOf(scan);
      if (!bytes) continue;
      const stored = new StoredDocument(bytes);
      const document = withRecognisedText(
        { ...stored.head, blocks: stored.blocks(), images: stored.images() },
        this.#takesSecrets([scan]) ? recognitions : safe,
      );
      const job = { documents: [document], language: stored.head.language };
      const [packed] = await parsers.threads.run("packDocuments", job, Number.POSITIVE_INFINITY);
      await store.scans.markRead(scan, packed);
      this.#unindexed.push(scan.url);
    }
    if (this.#unindexed.length >= BATCH_SCANS) await this.#index();
    if (!isNew) return;
    const failed = recognitions.find(({ failure }) => failure);
    this[failed ? "failed" : "read"] += copies.length;
    const part = recognitions.length > 1 ? `page ${failed?.page} of ` : "";
    if (failed) this.#run.onNotice?.(`cannot read ${part}${copies[0].url}: ${failed.failure?.detail}`);
  }

  /** One at a time, since each may merge segments. */
  #index(): Promise<void> {
    const urls = this.#unindexed.splice(0);
    if (urls.length > 0) this.#indexing = this.#indexing.then(() => this.#backend.indexer.publish(urls));
    return this.#indexing;
  }

  #report(): void {
    const [done, total] = [this.recognised, Math.max(this.recognised, this.#totalPages)];
    const secondsLeft = Math.round((((performance.now() - this.#started) / 1000) * (total - done)) / done);
    this.#run.onProgress?.({ done, total, secondsLeft: done >= MAX_PAGES_AT_ONCE ? secondsLeft : null });
  }
}

/** What needs no reading goes first. JPEG files go last, as most are photographs with no text. */
function priorityOf({ pagesLeft, url }: UnreadScan): number {
  return pagesLeft <= 0 ? 0 : /\.jpe?g$/i.test(url) ? 2 : 1;
}
