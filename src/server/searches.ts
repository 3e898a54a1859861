import { hash, randomInt, randomUUID } from "node:crypto";
import type { FastifyReply, FastifyRequest } from "fastify";
import { messageOf } from "../base/errors.ts";
import type { Location } from "../database/location.ts";
import { oneLine, shorten } from "../document/plain-text.ts";
import type { Engine } from "../engine.ts";
import type { Reader } from "../reader/reader.ts";
import type { EventChannel, Origin } from "../reports/analytics/events.ts";
import { openEventChannel, openLogTarget } from "../reports/analytics/log.ts";
import { SearchLogWriter } from "../reports/analytics/log-writer.ts";
import { SearchAnalyticsRecorder } from "../reports/analytics/recorder.ts";
import type { SearchOptions, SearchResult } from "../search/types.ts";
import { acceptedLanguages, varyByLanguage } from "./languages.ts";
import { readerFor, visitorKeyOf } from "./reading.ts";
import type { Settings } from "./settings.ts";

const MAX_QUERY_LENGTH = 200;
/** A click on a hit further down one answer is not counted. */
const MAX_CLICKABLE_HITS = 100;
const REST_CHECK_MS = 250;

type SearchFigures = Pick<SearchResult, "query" | "total" | "tookMs">;

/** What reports a click on a link to this page: the parameters of `/api/click`. */
export type ClickReporter = (url: string) => { id: string; hit: number };

function withLanguages(reply: FastifyReply, options: SearchOptions): SearchOptions {
  varyByLanguage(reply);
  return { ...options, preferLanguage: options.preferLanguage || acceptedLanguages(reply.request) };
}

/** Visitors' searches, each of which is noted for the owner. */
export class SearchService {
  readonly #engine: Engine;
  readonly #log: SearchLogWriter;
  readonly #recorder: SearchAnalyticsRecorder;
  /** Null with analytics off. */
  readonly #events: EventChannel | null;
  readonly #restTimer: NodeJS.Timeout;

  static async open(
    engine: Engine,
    location: Location,
    { analytics, keepSearchesMs }: Settings,
    notify: (message: string) => void,
  ): Promise<SearchService> {
    const onError = (error: unknown): void => notify(`searches are not being recorded: ${messageOf(error)}`);
    // With analytics off there is still what was recorded before, which must expire.
    const log = new SearchLogWriter(await openLogTarget(location), keepSearchesMs, onError);
    const recorder = new SearchAnalyticsRecorder((search) => log.add(search));
    const events = analytics ? await openEventChannel(location, recorder.apply.bind(recorder), onError) : null;
    return new SearchService(engine, log, recorder, events);
  }

  private constructor(
    engine: Engine,
    log: SearchLogWriter,
    recorder: SearchAnalyticsRecorder,
    events: EventChannel | null,
  ) {
    this.#engine = engine;
    this.#log = log;
    this.#recorder = recorder;
    this.#events = events;
    this.#restTimer = setInterval(() => recorder.countRests(), REST_CHECK_MS).unref();
  }

  /** For a page. `id` is for `withLinks`, if searches are recorded. Not even a facet's count looks beyond the query `scope`. */
  async run(
    reply: FastifyReply,
    origin: Origin,
    query: string,
    options: SearchOptions,
    scope = "",
  ): Promise<{ result: SearchResult; id: string | undefined }> {
    const at = Date.now();
    const result = await this.#readerFor(reply).within(scope).search(query, withLanguages(reply, options));
    // A page that has just been loaded names its box after this answer.
    const id = randomUUID();
    return { result, id: this.#record(reply.request, { ...origin, box: origin.box ?? id }, result, { id, at }) };
  }

  /** As `run`, with the result as JSON. `id` is for reporting a click on one of its hits. */
  async runToJson(
    reply: FastifyReply,
    origin: Origin,
    query: string,
    options: SearchOptions,
  ): Promise<{ json: string; id: string | undefined }> {
    const at = Date.now();
    const { hits, ...rest } = await this.#readerFor(reply).serialisedSearch(query, withLanguages(reply, options));
    const json = `${JSON.stringify(rest).slice(0, -1)},"hits":${hits.json}}`;
    const id = this.#record(reply.request, origin, rest, { at, urls: hits.urls.slice(0, MAX_CLICKABLE_HITS) });
    return { json, id: query.trim() === "" ? undefined : id };
  }

  /** A page's box was emptied, so what was left of its query a moment before is no search. */
  emptied(request: FastifyRequest, origin: Origin): void {
    if (origin.box !== undefined) this.#record(request, origin, { query: "", total: 0, tookMs: 0 }, {});
  }

  /** Renders a part of a page, whose links then count as clicks for the search `searchId`. */
  withLinks<Markup>(searchId: string | undefined, render: (reporter?: ClickReporter) => Markup): Markup {
    if (searchId === undefined || !this.#events) return render();
    const id = randomUUID();
    const urls: string[] = [];
    const markup = render((url) => ({ id, hit: urls.includes(url) ? urls.indexOf(url) : urls.push(url) - 1 }));
    if (urls.length > 0) this.#events.publish({ kind: "linked", id, of: searchId, urls });
    return markup;
  }

  clicked(id: string, hit: number): void {
    this.#events?.publish({ kind: "clicked", id, hit });
  }

  async flush(): Promise<void> {
    await this.#events?.flush();
    await this.#log.flush();
  }

  async close(): Promise<void> {
    clearInterval(this.#restTimer);
    await this.#events?.close();
    this.#recorder.countRests(Number.POSITIVE_INFINITY);
    await this.#log.close();
  }

  #readerFor({ request }: FastifyReply): Reader {
    return readerFor({ engine: this.#engine }, request);
  }

  #record(
    request: FastifyRequest,
    origin: Origin,
    { query, total, tookMs }: SearchFigures,
    { id = randomUUID(), at = Date.now(), urls = [] }: { id?: string; at?: number; urls?: string[] },
  ): string | undefined {
    if (!this.#events || request.method === "HEAD") return undefined;
    // Colleagues share an address and a browser. Their keystrokes must not join into one search.
    const client = hash("sha1", `${visitorKeyOf(request)} ${request.ip} ${request.headers["user-agent"]}`, "base64");
    // A browser that fetches a page in advance may never show it. If it does, a click still counts.
    const isPrefetch = request.headers["sec-purpose"] !== undefined;
    this.#events.publish({
      kind: "searched",
      ...origin,
      ...(isPrefetch && { intent: "return", box: id }),
      id,
      rowId: randomInt(2 ** 40),
      client,
      at,
      query: shorten(oneLine(query).toLowerCase(), MAX_QUERY_LENGTH),
      hits: total,
      tookMs,
      urls,
    });
    return id;
  }
}
