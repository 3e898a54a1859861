import { ConditionVariable } from "../base/async.ts";
import type { ParseRequest } from "../formats/parse-response.ts";
import type { ParserPool } from "../formats/parser-pool.ts";
import type { Store } from "../storage/store.ts";
import type { CommitResult, Miss, Outcome, Version, Visit, VisitResult } from "../storage/visits.ts";
import { BatchCommitter } from "./batch-committer.ts";
import { missed } from "./fetch-result.ts";
import type { ResolvedSource } from "./resolved-source.ts";

/** No more is read while this much is waiting to be stored. */
const MAX_UNSTORED = { visits: 300, bytes: 48 * 2 ** 20 };

/** What each source that is not the web is imported with. */
export interface ImportSetup {
  store: Store;
  parsers: ParserPool;
  resolved: ResolvedSource;
  signal: AbortSignal;
  onStored(visits: readonly Visit[], committed: CommitResult): Promise<void>;
}

export function miss(kind: Miss["kind"], reason: string, detail: string, more: Partial<Miss> = {}): Outcome {
  return missed(kind, reason, detail, more).outcome as Miss;
}

/** Takes many documents through the workers to the store at once, in bounded memory. */
export class ImportPipeline {
  readonly #setup: ImportSetup;
  readonly #committer: BatchCommitter;
  readonly #unstored = new Map<string, number>();
  readonly #room = new ConditionVariable();
  #bytes = 0;
  #failure: { error: unknown } | undefined;

  constructor(setup: ImportSetup) {
    this.#setup = setup;
    this.#committer = new BatchCommitter(setup.store.crawl, () => this.#unstored.size, setup.onStored);
  }

  /** Resolves once `visit` has started, which is after any earlier visit to `url` is stored. `onEnd` is always called. */
  async add(
    url: string,
    bytes: number,
    visit: () => Promise<Visit>,
    onEnd?: (result: VisitResult | undefined) => void,
  ): Promise<void> {
    while (this.#unstored.size >= MAX_UNSTORED.visits || this.#bytes >= MAX_UNSTORED.bytes || this.#unstored.has(url))
      await this.#room.wait();
    this.#checkStillWanted();
    this.#unstored.set(url, bytes);
    this.#bytes += bytes;
    void visit()
      .then(async (made) => (await this.#committer.add([made], []))[0])
      .catch((error) => {
        this.#failure ??= { error };
        return undefined;
      })
      .then((result) => {
        this.#unstored.delete(url);
        this.#bytes -= bytes;
        this.#room.wake();
        onEnd?.(result);
      });
  }

  /** Resolves once no visit to `url` is under way. */
  async stored(url: string): Promise<void> {
    while (this.#unstored.has(url)) await this.#room.wait();
  }

  /** Runs `feed`, which adds visits. However that ends, none is under way when this does. */
  async drain(feed: () => Promise<void>): Promise<void> {
    try {
      await feed();
    } finally {
      while (this.#unstored.size > 0) await this.#room.wait();
    }
    this.#checkStillWanted();
  }

  /** It rejects only if the import is stopping. What cannot be read takes the place of any page that was there. */
  async parse(request: ParseRequest, answer: Pick<Version, "status" | "bodyHash" | "optionsHash">): Promise<Outcome> {
    const result = await this.#setup.parsers.parse(request, this.#setup.signal);
    const gone = { status: answer.status, gone: !result.isCrash };
    if (result.kind === "failed") return miss("failed", result.reason, result.detail, gone);
    if (result.kind === "redirect")
      return miss("skipped", "redirect", `it redirects to ${result.url}`, { ...gone, redirect: result.url });
    if (result.kind === "unsupported")
      return miss("skipped", "unsupported-type", `itsy cannot read this type of file (${result.detail})`, gone);
    const { kind, rendered, document, links, linkTexts, interstitial } = result;
    const body = request.keepBody === false ? null : result.body;
    const version = {
      kind,
      body,
      rendered,
      document,
      links,
      linkTexts,
      interstitial,
      headers: request.headers,
      ...answer,
    };
    return { kind: "changed", version, redundant: false };
  }

  #checkStillWanted(): void {
    this.#setup.signal.throwIfAborted();
    if (this.#failure) throw this.#failure.error;
  }
}
