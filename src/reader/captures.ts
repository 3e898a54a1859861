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
import { type IdTest, idTestOf, type PageFilter } from "./page-filter.ts";
import { capturesFor } from "./visitor-captures.ts";

/** The stored responses, less what is blocked or hidden. Mirrors and archives are written from these. */
export class CaptureReader {
  readonly sources: readonly Source[];
  readonly redirects: ReadonlyMap<string, Redirect>;
  readonly isOwnFile: (path: BytePath) => boolean;
  readonly isBlocked: UrlTest;
  /** How many pages are hidden from the visitor. */
  restrictedCount = 0;
  readonly #store: Store;
  readonly #isShown: IdTest;

  static async of(backend: Backend, filter: PageFilter, sourceNames?: readonly string[]): Promise<CaptureReader> {
    const { store } = backend;
    const grant = await filter.grant();
    const known = await filter.sourcesAmong(await store.sources.list(), grant);
    const ids = grant && filter.visitor && (await capturesFor(store, filter.visitor, grant, known));
    const sources = known.filter(({ name }) => sourceNames?.includes(name) ?? true);
    const isShown = (id: number): boolean => ids?.has(id) ?? true;
    const isBlocked = await store.blocks.urlTest();
    const shut = await store.members.containersHiding("http", idTestOf(grant));
    const reader = new CaptureReader(
      backend,
      sources,
      await store.captures.redirects(),
      (url) => isBlocked(url) || shut.has(url),
      isShown,
    );
    reader.restrictedCount = grant ? grant.snapshot.table.ids.length - grant.count : 0;
    return reader;
  }

  private constructor(
    { store, path }: Backend,
    sources: Source[],
    redirects: Redirect[],
    isBlocked: UrlTest,
    isShown: IdTest,
  ) {
    const shown = redirects.filter(({ id, from, to }) => isShown(id) && !isBlocked(from) && !isBlocked(to));
    this.#isShown = isShown;
    this.sources = sources;
    this.redirects = new Map(shown.map((redirect) => [redirect.from, redirect]));
    this.isOwnFile = ownFileTest(path);
    this.isBlocked = isBlocked;
    this.#store = store;
  }

  async *all(): AsyncGenerator<Capture> {
    for await (const batch of this.#store.captures.list(this.sources.map(({ id }) => id)))
      yield* batch.filter(({ id, url }) => this.#isShown(id) && !this.isBlocked(url));
  }

  /** Those that a rule keeps from the visitor, of any source. */
  async *withheld(): AsyncGenerator<Capture> {
    if (this.restrictedCount === 0) return;
    for await (const batch of this.#store.captures.list((await this.#store.sources.list()).map(({ id }) => id)))
      yield* batch.filter(({ id }) => !this.#isShown(id));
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
