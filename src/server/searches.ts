import { setImmediate as nextTurn } from "node:timers/promises";
import type { FastifyReply } from "fastify";
import { messageOf } from "../base/errors.ts";
import type { Engine } from "../engine.ts";
import { SearchLogWriter } from "../reports/analytics/log-writer.ts";
import { type Intent, SearchAnalyticsRecorder } from "../reports/analytics/recorder.ts";
import type { SearchOptions, SearchResult } from "../search/types.ts";
import { searchLogPath } from "../storage/sqlite/search-log.ts";
import type { Settings } from "./settings.ts";

/** The most wanted first. What is no language tag is passed over, as a visitor cannot mend their browser's header. */
function acceptedLanguages(header = ""): string[] {
  const ranges = header.matchAll(/(?:^|,)\s*([a-z]{2,3}(?:-[a-z\d]{1,8})*)\s*(?:;\s*q=([\d.]+)\s*)?(?=,|$)/gi);
  const wanted = Array.from(ranges, ([, tag, quality = "1"]) => ({ tag, quality: Number(quality) }));
  return wanted
    .filter(({ quality }) => quality > 0)
    .sort((a, b) => b.quality - a.quality)
    .map(({ tag }) => tag);
}

/** Visitors' searches, each of which is noted for the owner. */
export class SearchService {
  readonly #engine: Engine;
  readonly #log: SearchLogWriter;
  readonly #recorder: SearchAnalyticsRecorder | null;
  #lastTurn = Promise.resolve();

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
    // Node accepts one connection in each turn of its loop, so a turn of many searches would shut newcomers out.
    this.#lastTurn = this.#lastTurn.then(() => nextTurn());
    await this.#lastTurn;
    const { request } = reply;
    const preferLanguage = options.preferLanguage || acceptedLanguages(request.headers["accept-language"]);
    reply.header("vary", [reply.getHeader("vary") ?? [], "Accept-Language"].flat().join(", "));
    const result = await this.#engine.search(query, { ...options, preferLanguage });
    const isSeen = request.method !== "HEAD" && request.headers["sec-purpose"] === undefined;
    const client = `${request.ip} ${request.headers["user-agent"]?.slice(0, 200)}`;
    return { result, id: isSeen ? this.#recorder?.searched(client, intent, result) : undefined };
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
}
