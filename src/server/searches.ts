import type { FastifyReply, FastifyRequest } from "fastify";
import { messageOf } from "../base/errors.ts";
import type { Engine } from "../engine.ts";
import { SearchLogWriter } from "../reports/analytics/log-writer.ts";
import { type Intent, SearchAnalyticsRecorder, type SearchFigures } from "../reports/analytics/recorder.ts";
import type { SearchOptions, SearchResult } from "../search/types.ts";
import { searchLogPath } from "../storage/sqlite/search-log.ts";
import type { Settings } from "./settings.ts";

/** The most wanted first. What is no language tag is passed over, as a visitor cannot mend their browser's header. */
function acceptedLanguages(header: string | undefined): string[] {
  if (header === undefined) return [];
  const ranges = header.matchAll(/(?:^|,)\s*([a-z]{2,3}(?:-[a-z\d]{1,8})*)\s*(?:;\s*q=([\d.]+)\s*)?(?=,|$)/gi);
  const wanted = Array.from(ranges, ([, tag, quality = "1"]) => ({ tag, quality: Number(quality) }));
  return wanted
    .filter(({ quality }) => quality > 0)
    .sort((a, b) => b.quality - a.quality)
    .map(({ tag }) => tag);
}

function withLanguages(reply: FastifyReply, options: SearchOptions): SearchOptions {
  const varies = reply.getHeader("vary");
  reply.header("vary", varies === undefined ? "Accept-Language" : `${[varies].flat().join(", ")}, Accept-Language`);
  const preferLanguage = options.preferLanguage || acceptedLanguages(reply.request.headers["accept-language"]);
  return { ...options, preferLanguage };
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

  /** `id` is for reporting a click, if searches are recorded. */
  async run(
    reply: FastifyReply,
    intent: Intent,
    query: string,
    options: SearchOptions,
  ): Promise<{ result: SearchResult; id: string | undefined }> {
    const result = await this.#engine.search(query, withLanguages(reply, options));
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
    const { hits, ...rest } = await this.#engine.reader.serialisedSearch(query, withLanguages(reply, options));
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

  #record(request: FastifyRequest, intent: Intent, figures: SearchFigures, urls: string[]): string | undefined {
    if (request.method === "HEAD" || request.headers["sec-purpose"] !== undefined) return undefined;
    const client = `${request.ip} ${request.headers["user-agent"]?.slice(0, 200)}`;
    return this.#recorder?.searched(client, intent, figures, urls);
  }
}
