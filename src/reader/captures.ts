import { decompressResponse } from "../document/body.ts";
import type { Backend } from "../ingest/backend.ts";
import type { BytePath } from "../sources/folder/paths.ts";
import { ownFileTest } from "../sources/lookup.ts";
import { MAX_REDIRECTS } from "../sources/web/redirects.ts";
import type { Capture, Redirect } from "../storage/captures.ts";
import type { UrlReport } from "../storage/reports.ts";
import type { Source } from "../storage/sources.ts";
import type { Store } from "../storage/store.ts";
import type { UrlTest } from "../url/glob.ts";

/** The stored responses, less what is blocked. Mirrors and archives are written from these. */
export class CaptureReader {
  readonly sources: readonly Source[];
  readonly redirects: ReadonlyMap<string, Redirect>;
  readonly isOwnFile: (path: BytePath) => boolean;
  readonly isBlocked: UrlTest;
  readonly #store: Store;

  static async of(backend: Backend, sourceNames?: readonly string[]): Promise<CaptureReader> {
    const { store } = backend;
    const sources = (await store.sources.list()).filter(({ name }) => sourceNames?.includes(name) ?? true);
    return new CaptureReader(backend, sources, await store.captures.redirects(), await store.blocks.urlTest());
  }

  private constructor({ store, path }: Backend, sources: Source[], redirects: Redirect[], isBlocked: UrlTest) {
    const shown = redirects.filter(({ from, to }) => !isBlocked(from) && !isBlocked(to));
    this.sources = sources;
    this.redirects = new Map(shown.map((redirect) => [redirect.from, redirect]));
    this.isOwnFile = ownFileTest(path);
    this.isBlocked = isBlocked;
    this.#store = store;
  }

  async *all(): AsyncGenerator<Capture> {
    for await (const batch of this.#store.captures.list(this.sources.map(({ id }) => id)))
      yield* batch.filter(({ url }) => !this.isBlocked(url));
  }

  /** Null if a crawl has removed it meanwhile. */
  async body(url: string): Promise<ReturnType<typeof decompressResponse> | null> {
    const stored = await this.#store.captures.body(url);
    return stored ? decompressResponse(stored) : null;
  }

  /** Where a link to `url` arrives. */
  destinationOf(url: string): string {
    let at = url;
    for (let hops = 0; hops < MAX_REDIRECTS && this.redirects.has(at); hops++) at = this.redirects.get(at)?.to ?? at;
    return at;
  }

  report(url: string): Promise<UrlReport | null> {
    return this.#store.reports.url(url);
  }
}
