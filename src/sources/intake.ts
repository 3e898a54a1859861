import { unlessAborted } from "../base/abort.ts";
import { messageOf } from "../base/errors.ts";
import { Wakeup } from "../base/wakeup.ts";
import { Committer, type VisitResult } from "../crawl/committer.ts";
import { missed } from "../crawl/finding.ts";
import type { Profile } from "../crawl/profile.ts";
import type { DigestRequest, DigestResult } from "../extract/digest.ts";
import type { CrawlStore, Miss, Outcome, Receipt, Version, Visit } from "../store/crawl.ts";
import type { Workers } from "../workers/workers.ts";

/** No more is read while this much is waiting to be stored. */
const MAX_UNSTORED = { visits: 300, bytes: 48 * 2 ** 20 };
/** How long an import that is stopping waits for a document to be read. */
const READING_GRACE_MS = 400;

/** What each source that is not the web is imported with. */
export interface ImportSetup {
  store: CrawlStore;
  workers: Workers;
  profile: Profile;
  signal: AbortSignal;
  onStored(visits: readonly Visit[], receipt: Receipt): Promise<void>;
}

export function miss(kind: Miss["kind"], reason: string, detail: string, more: Partial<Miss> = {}): Outcome {
  return missed(kind, reason, detail, more).outcome as Miss;
}

/** Takes many documents through the workers to the store at once, in bounded memory. */
export class Intake {
  readonly #setup: ImportSetup;
  readonly #committer: Committer;
  readonly #unstored = new Map<string, number>();
  readonly #room = new Wakeup();
  #bytes = 0;
  #failure: { error: unknown } | undefined;

  constructor(setup: ImportSetup) {
    this.#setup = setup;
    this.#committer = new Committer(setup.store, () => this.#unstored.size, setup.onStored);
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
  async digest(request: DigestRequest, answer: Pick<Version, "status" | "bodyHash" | "recipeHash">): Promise<Outcome> {
    const { workers, signal } = this.#setup;
    const { status } = answer;
    let result: DigestResult;
    try {
      result = await unlessAborted(workers.run("digest", request, request.body.length), signal, READING_GRACE_MS);
    } catch (error) {
      signal.throwIfAborted();
      return miss("failed", "unreadable", `reading it broke down (${messageOf(error)})`, { status });
    }
    const gone = { status, gone: true };
    if (result.kind === "failed") return miss("failed", result.reason, result.detail, gone);
    if (result.kind === "redirect")
      return miss("skipped", "redirect", `it redirects to ${result.url}`, { ...gone, redirect: result.url });
    if (result.kind === "unsupported")
      return miss("skipped", "unsupported-type", `itsy cannot read this type of file (${result.detail})`, gone);
    const { kind, rendered, document, links, linkTexts, wall } = result;
    const body = request.keepBody === false ? null : result.body;
    const version = { kind, body, rendered, document, links, linkTexts, wall, headers: request.headers, ...answer };
    return { kind: "changed", version, barren: false };
  }

  #checkStillWanted(): void {
    this.#setup.signal.throwIfAborted();
    if (this.#failure) throw this.#failure.error;
  }
}
