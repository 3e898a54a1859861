import { type Dispatcher, errors } from "undici";
import { lruCache } from "../../../base/cache.ts";
import { entryOf } from "../../../base/collections.ts";
import { firstHeader, type HttpHeaders } from "../../../document/headers.ts";
import { isPrivateAddress } from "../../../url/address.ts";
import { hostnameOf, hostOf, originOf, pathAndQueryOf } from "../../../url/parts.ts";
import { decodeContent } from "./content-coding.ts";
import { FetchFailure, privateAddress, toFailure, tooLarge } from "./failure.ts";
import { lenientPool, MalformedHttpHead } from "./lenient-head.ts";
import { resolvesToPrivate } from "./private-hosts.ts";
import { newAgent, proxyFor } from "./proxy.ts";
import type { HttpResponse } from "./response.ts";

export interface HttpRequest {
  url: string;
  headers: Record<string, string>;
  /** For the whole response. */
  timeoutMs: number;
  /** After decompression. */
  maxBytes: number;
  /** Whether a longer body is cut short, and not refused. */
  truncate?: boolean;
  /** Whether the body of a successful response is worth downloading. */
  wants?: (headers: HttpHeaders) => boolean;
  mayBePrivate: boolean;
  /** Whether a malformed head is mended. The connection is then used for this request alone. */
  isLenient?: boolean;
}

/** Reading a short unwanted body keeps its connection for the next request. */
const MAX_DISCARDED_BYTES = 64 * 1024;
const REMEMBERED_ORIGINS = 10_000;

/** Makes single GET requests. It follows no redirect, and knows nothing of politeness. */
export class HttpClient {
  readonly #dispatchers = new Map<string, Dispatcher>();
  /** By origin. Reading the environment for each request would cost as much as sending it. */
  readonly #proxies = lruCache<string, string>(REMEMBERED_ORIGINS);
  readonly #inFlight = new Set<AbortController>();

  /** Throws a `FetchFailure`, or what `abort` was given. */
  async get(request: HttpRequest): Promise<HttpResponse> {
    const controller = new AbortController();
    const { signal } = controller;
    const timer = setTimeout(() => {
      controller.abort(
        new FetchFailure(
          "timeout",
          `no whole answer came within ${request.timeoutMs} ms; --timeout allows longer`,
          true,
        ),
      );
    }, request.timeoutMs);
    this.#inFlight.add(controller);
    try {
      // undici does not heed a signal while it is connecting.
      return await new Promise((resolve, reject) => {
        signal.addEventListener("abort", reject);
        this.#exchange(request, signal).then(resolve, reject);
      });
    } catch (error) {
      throw signal.aborted ? signal.reason : toFailure(error, describeRoute(request.url));
    } finally {
      clearTimeout(timer);
      this.#inFlight.delete(controller);
    }
  }

  abort(reason: unknown): void {
    for (const controller of this.#inFlight) controller.abort(reason);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#dispatchers.values()].map((dispatcher) => dispatcher.destroy()));
  }

  async #exchange(request: HttpRequest, signal: AbortSignal): Promise<HttpResponse> {
    const { url } = request;
    const dispatcher = await this.#dispatcherFor(request);
    const started = performance.now();
    const {
      statusCode: status,
      headers,
      body,
    } = await dispatcher
      .request({
        origin: originOf(url),
        path: pathAndQueryOf(url),
        method: "GET",
        headers: { "accept-encoding": request.truncate ? "identity" : "gzip, deflate, br", ...request.headers },
        signal,
        ...(request.isLenient && { reset: true }),
      })
      .catch((error: unknown) => {
        const isMalformed =
          error instanceof errors.HTTPParserError || error instanceof errors.ResponseContentLengthMismatchError;
        if (!isMalformed || request.isLenient) throw error;
        throw new MalformedHttpHead("connection", toFailure(error, describeRoute(url)).message, true);
      });
    const latencyMs = performance.now() - started;
    if (status < 200 || status > 299 || request.wants?.(headers) === false) {
      await body.dump({ limit: MAX_DISCARDED_BYTES }).catch(() => {});
      return { status, headers, body: null, latencyMs };
    }
    const raw = await download(body, headers, request);
    const maxBytes = request.truncate ? 64 * request.maxBytes : request.maxBytes;
    return { status, headers, body: await decodeContent(raw, headers, maxBytes), latencyMs };
  }

  async #dispatcherFor({ url, mayBePrivate, isLenient = false }: HttpRequest): Promise<Dispatcher> {
    const hostname = hostnameOf(url);
    const proxy = this.#proxies.get(originOf(url)) ?? proxyFor(url);
    this.#proxies.set(originOf(url), proxy);
    // No lookup is made for an address that is written out, and behind most proxies none is made by us.
    if (!mayBePrivate && (isPrivateAddress(hostname) || (proxy && (await resolvesToPrivate(hostname)))))
      throw privateAddress(hostname);
    return entryOf(this.#dispatchers, `${mayBePrivate} ${isLenient} ${proxy}`, () =>
      newAgent(proxy, mayBePrivate, isLenient ? lenientPool : undefined),
    );
  }
}

/** A proxy's URL may hold a password, so only its host is named. */
function describeRoute(url: string): string {
  const proxy = proxyFor(url);
  return proxy
    ? `${hostOf(url)} (through the proxy ${URL.parse(proxy)?.host ?? "that the environment names"})`
    : hostOf(url);
}

async function download(
  body: Dispatcher.ResponseData["body"],
  headers: HttpHeaders,
  request: HttpRequest,
): Promise<Buffer> {
  const declared = Number(firstHeader(headers, "content-length"));
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > request.maxBytes && request.truncate) break;
    if (!request.truncate && Math.max(length, declared || 0) > request.maxBytes) throw tooLarge(request.maxBytes);
  }
  return Buffer.concat(chunks);
}
