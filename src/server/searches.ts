import type { FastifyReply, FastifyRequest } from "fastify";
import { messageOf } from "../base/errors.ts";
import type { Engine } from "../engine.ts";
import type { Reader } from "../reader/reader.ts";
import { SearchLogWriter } from "../reports/analytics/log-writer.ts";
import { type Intent, SearchAnalyticsRecorder, type SearchFigures } from "../reports/analytics/recorder.ts";
import type { SearchOptions, SearchResult } from "../search/types.ts";
import { searchLogPath } from "../storage/sqlite/search-log.ts";
import { acceptedLanguages, varyByLanguage } from "./languages.ts";
import { readerFor, visitorKeyOf } from "./reading.ts";
import type { Settings } from "./settings.ts";

function withLanguages(reply: FastifyReply, options: SearchOptions): SearchOptions {
  varyByLanguage(reply);
  return { ...options, preferLanguage: options.preferLanguage || acceptedLanguages(reply.request) };
}

/** Visitors' searches, each of which is noted for the owner. */
export class SearchService {
  readonly #engine: Engine;
  readonly #log: SearchLogWriter;
  readonly #recorder: SearchAnalyticsRecorder | null;

  constructor(
    engine: Engine,
    databasePath: string,
    { analytics, keepSearchesMs }: Settings,
    notify: (message: string) => void,
  ) {
    this.#engine = engine;
    // With analytics off there is still what was recorded before, which must expire.
    this.#log = new SearchLogWriter({ path: searchLogPath(databasePath), keepMs: keepSearchesMs }, (error) =>
      notify(`searches are not being recorded: ${messageOf(error)}`),
    );
    this.#recorder = analytics ? new SearchAnalyticsRecorder((search) => this.#log.add(search)) : null;
  }

  /** `id` is for reporting a click, if searches are recorded. Not even a facet's count looks beyond the query `scope`. */
  async run(
    reply: FastifyReply,
    intent: Intent,
    query: string,
    options: SearchOptions,
    scope = "",
  ): Promise<{ result: SearchResult; id: string | undefined }> {
    const result = await this.#readerFor(reply).within(scope).search(query, withLanguages(reply, options));
    const urls = result.hits.map(({ url }) => url);
    return { result, id: this.#record(reply.request, intent, result, urls) };
  }

  /** As `run`, with the result as JSON. */
  async runToJson(
    reply: FastifyReply,
    intent: Intent,
    query: string,
    options: SearchOptions,
  ): Promise<{ json: string; id: string | undefined }> {
    const { hits, ...rest } = await this.#readerFor(reply).serialisedSearch(query, withLanguages(reply, options));
    const json = `${JSON.stringify(rest).slice(0, -1)},"hits":${hits.json}}`;
    return { json, id: this.#record(reply.request, intent, rest, hits.urls) };
  }

  clicked(id: string, hit: number): void {
    this.#recorder?.clicked(id, hit);
  }

  flush(): Promise<void> {
    return this.#log.flush();
  }

  close(): Promise<void> {
    return this.#log.close();
  }

  #readerFor({ request }: FastifyReply): Reader {
    return readerFor({ engine: this.#engine }, request);
  }

  #record(request: FastifyRequest, intent: Intent, figures: SearchFigures, urls: string[]): string | undefined {
    if (request.method === "HEAD" || request.headers["sec-purpose"] !== undefined) return undefined;
    // Colleagues share an address and a browser. Their keystrokes must not join into one search.
    const client = `${visitorKeyOf(request)} ${request.ip} ${request.headers["user-agent"]?.slice(0, 200)}`;
    return this.#recorder?.searched(client, intent, figures, urls);
  }
}
