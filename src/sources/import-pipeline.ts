import { ConditionVariable } from "../base/async.ts";
import type { ParseRequest } from "../formats/parse-response.ts";
import type { ParserPool } from "../formats/parser-pool.ts";
import type { Store } from "../storage/store.ts";
import type { Miss, Outcome, Visit } from "../storage/visits.ts";
import { type OnStored, VisitBatchCommitter } from "./batch-committer.ts";
import type { Budget } from "./budget.ts";
import { miss, type ResponseHead, versionOf } from "./fetch-result.ts";
import type { ResolvedSource } from "./resolved-source.ts";

/** No more is read while this much is waiting to be stored. */
const MAX_UNSTORED = { visits: 300, bytes: 48 * 2 ** 20 };

/** What every kind of source is read with. */
export interface SourceSetup {
  store: Store;
  parsers: ParserPool;
  signal: AbortSignal;
  onStored: OnStored;
}

export type ImportSetup = SourceSetup & { resolved: ResolvedSource };

/** Takes many documents through the workers to the store at once, in bounded memory. */
export class ImportPipeline {
  readonly #setup: ImportSetup;
  readonly #committer: VisitBatchCommitter;
  readonly #unstored = new Map<string, number>();
  readonly #room = new ConditionVariable();
  #bytes = 0;
  #failure: { error: unknown } | undefined;

  constructor(setup: ImportSetup) {
    this.#setup = setup;
    this.#committer = new VisitBatchCommitter(setup.store.crawl, () => this.#unstored.size, setup.onStored);
  }

  /** Resolves once `visit` has started, which is after any earlier visit to `url` is stored. Its end settles `claim`. */
  async add(
    url: string,
    bytes: number,
    visit: () => Promise<Visit>,
    claim?: { budget: Budget; isReserved: boolean },
  ): Promise<void> {
    while (this.#unstored.size >= MAX_UNSTORED.visits || this.#bytes >= MAX_UNSTORED.bytes || this.#unstored.has(url))
      await this.#room.wait();
    this.#checkStillWanted();
    this.#unstored.set(url, bytes);
    this.#bytes += bytes;
    const store = async (): Promise<void> => {
      const [{ newlyHeld }] = await this.#committer.add([await visit()], []);
      if (newlyHeld) claim?.budget.addHeld(1);
    };
    void store()
      .catch((error) => (this.#failure ??= { error }))
      .finally(() => {
        this.#unstored.delete(url);
        this.#bytes -= bytes;
        this.#room.wake();
        if (claim?.isReserved) claim.budget.release();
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
  async parse(request: ParseRequest, head: ResponseHead): Promise<Outcome> {
    const result = await this.#setup.parsers.parse(request, this.#setup.signal);
    const gone = { status: head.status, gone: !result.isCrash };
    if (result.kind === "failed") return miss("failed", result.reason, result.detail, gone);
    if (result.kind === "redirect")
      return miss("skipped", "redirect", `it redirects to ${result.url}`, { ...gone, redirect: result.url });
    if (result.kind === "unsupported")
      return miss("skipped", "unsupported-type", `itsy cannot read this type of file (${result.detail})`, gone);
    const version = versionOf(result, head);
    if (request.keepBody === false) version.body = null;
    return { kind: "changed", version, redundant: false };
  }

  /** As `parse`, but a file that cannot be read is still found by its name. */
  async parseOrName(request: ParseRequest, head: ResponseHead): Promise<Outcome> {
    const outcome = await this.parse(request, head);
    if (outcome.kind === "changed" || outcome.kind === "unchanged" || outcome.redirect !== null) return outcome;
    return this.nameOnly(request, head, outcome);
  }

  /** A page of the file's name alone. A fault that may pass, so that nothing is `gone`, leaves a stored text as it is. */
  async nameOnly(request: Omit<ParseRequest, "body">, head: ResponseHead, fault: Miss): Promise<Outcome> {
    if (!fault.gone && (await this.#setup.store.crawl.known(request.url))?.version?.isNameOnly === false) return fault;
    const nameOnly = { reason: fault.reason, detail: fault.detail };
    return this.parse({ ...request, body: new Uint8Array(), nameOnly }, head);
  }

  #checkStillWanted(): void {
    this.#setup.signal.throwIfAborted();
    if (this.#failure) throw this.#failure.error;
  }
}
