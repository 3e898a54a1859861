import { MAX_REDIRECTS } from "../crawl/redirects.ts";
import { decompressBody } from "../extract/body.ts";
import type { Capture, Redirect } from "../store/captures.ts";
import type { UrlReport } from "../store/reports.ts";
import type { Source } from "../store/sources.ts";
import type { Store } from "../store/store.ts";
import { blockTest, type UrlTest } from "../url/glob.ts";
import type { Backend } from "./backend.ts";
import { ownFileTest } from "./own-files.ts";

/** All that was kept of what the web answered, less what is blocked. The exports that write files read this. */
export class Holdings {
  readonly sources: readonly Source[];
  readonly redirects: ReadonlyMap<string, Redirect>;
  readonly isOwnFile: ReturnType<typeof ownFileTest>;
  readonly isBlocked: UrlTest;
  readonly #store: Store;

  /** With `names`, those of the sources so called alone. */
  static async of(backend: Backend, names?: readonly string[]): Promise<Holdings> {
    const { store } = backend;
    const sources = (await store.sources.list()).filter(({ name }) => names?.includes(name) ?? true);
    return new Holdings(
      backend,
      sources,
      await store.captures.redirects(),
      blockTest(await store.pages.blockedPatterns()),
    );
  }

  private constructor({ store, path }: Backend, sources: Source[], redirects: Redirect[], isBlocked: UrlTest) {
    const shown = redirects.filter(({ from, to }) => !isBlocked(from) && !isBlocked(to));
    this.sources = sources;
    this.redirects = new Map(shown.map((redirect) => [redirect.from, redirect]));
    this.isOwnFile = ownFileTest(path);
    this.#store = store;
    this.isBlocked = isBlocked;
  }

  async *captures(): AsyncGenerator<Capture> {
    for await (const batch of this.#store.captures.list(this.sources.map(({ id }) => id)))
      yield* batch.filter(({ url }) => !this.isBlocked(url));
  }

  /** Null if a crawl has removed it meanwhile. */
  async body(url: string): Promise<{ body: Buffer; rendered: string | undefined } | null> {
    const stored = await this.#store.captures.body(url);
    if (!stored) return null;
    const rendered = stored.rendered ? decompressBody(stored.rendered).toString() : undefined;
    return { body: decompressBody(stored.body), rendered };
  }

  /** Where a link to `url` arrives. */
  destinationOf(url: string): string {
    let at = url;
    for (let hops = 0; hops < MAX_REDIRECTS && this.redirects.has(at); hops++) at = this.redirects.get(at)?.to ?? at;
    return at;
  }

  async report(url: string): Promise<UrlReport | null> {
    return this.#store.reports.url(url);
  }
}
