import { type Backend, type Hit, type Query, type Results, SearchFailure } from "./backend.ts";
import { browserLanguages } from "./language.ts";
import { SearchThread } from "./search-thread.ts";

/** Hits from the bundle that the script is a part of. */
export class StaticBackend implements Backend {
  readonly #thread: SearchThread;

  constructor(scriptUrl: string, signal: AbortSignal) {
    this.#thread = new SearchThread(new URL("worker.js", scriptUrl).href, signal);
  }

  warmUp(): void {
    // The first search meets the same failure, and reports it.
    this.#thread.call({}).catch(() => {});
  }

  async search({ text, filter, language }: Query, range: { offset: number; limit: number }): Promise<Results> {
    if (location.protocol === "file:")
      throw new SearchFailure(
        "refused",
        "a page that is opened from disk cannot read a bundle; serve the site over HTTP",
      );
    const options = { ...range, filter, prefix: true, preferLanguage: language || browserLanguages() };
    const { result, error } = await this.#thread.call({ query: text, options });
    if (error) throw new SearchFailure(error.code === "usage" ? "invalid" : "unreachable", error.message);
    return result as Results;
  }

  /** A record may have any URL, and a `javascript:` one must not run. */
  linkTo({ url, section }: Hit): string {
    const target = section?.url ?? url;
    return /^(?:https?|file):/i.test(target) ? target : "#";
  }
}
