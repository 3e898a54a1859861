import { type Dispatcher, errors } from "undici";
import { entryOf } from "../../../base/collections.ts";
import { GenerationalCache } from "../../../base/generational-cache.ts";
import { isPrivateAddress } from "../../../url/address.ts";
import { hostnameOf, hostOf, originOf, pathAndQueryOf } from "../../../url/parts.ts";
import { decodeContent, hasCoding } from "./content-coding.ts";
import { type BodyLimits, Exchange } from "./exchange.ts";
import { FetchFailure, privateAddress, toFailure } from "./failure.ts";
import { lenientPool, MalformedHttpHead } from "./lenient-head.ts";
import { resolvesToPrivate } from "./private-hosts.ts";
import { newAgent, proxyFor } from "./proxy.ts";
import type { HttpResponse } from "./response.ts";

export interface HttpRequest extends BodyLimits {
  url: string;
  headers: Record<string, string>;
  /** With a body, the request is a POST. */
  body?: Buffer;
  /** For the whole response. */
  timeoutMs: number;
  mayBePrivate: boolean;
  /** Whether a malformed head is mended. The connection is then used for this request alone. */
  isLenient?: boolean;
}

const REMEMBERED_ORIGINS = 10_000;

/** Makes single requests. It follows no redirect, and knows nothing of politeness. */
export class HttpClient {
  readonly #dispatchers = new Map<string, Dispatcher>();
  /** By origin. Reading the environment for each request would cost as much as sending it. */
  readonly #proxies = new GenerationalCache<string, string>(REMEMBERED_ORIGINS);
  readonly #inFlight = new Set<Exchange>();

  /** Throws a `FetchFailure`, or what `abort` was given. */
  async request(request: HttpRequest): Promise<HttpResponse> {
    const exchange = new Exchange(request);
    const timer = setTimeout(() => exchange.fail(timedOut(request.timeoutMs)), request.timeoutMs);
    this.#inFlight.add(exchange);
    try {
      this.#send(request, exchange).catch((error) => exchange.fail(error));
      const response = await exchange.response;
      const { body, headers } = response;
      const maxBytes = request.truncate ? 64 * request.maxBytes : request.maxBytes;
      if (body && hasCoding(headers)) response.body = await decodeContent(body, headers, maxBytes);
      return response;
    } catch (error) {
      const wasAborted = !this.#inFlight.has(exchange);
      if (wasAborted) throw error;
      const failure = toFailure(error, describeRoute(request.url));
      const mayBeMended = isMalformed(error) && !exchange.hasHead && !request.isLenient;
      throw mayBeMended ? new MalformedHttpHead("connection", failure.message, true) : failure;
    } finally {
      clearTimeout(timer);
      this.#inFlight.delete(exchange);
    }
  }

  abort(reason: unknown): void {
    for (const exchange of this.#inFlight) exchange.fail(reason);
    this.#inFlight.clear();
  }

  async close(): Promise<void> {
    await Promise.all([...this.#dispatchers.values()].map((dispatcher) => dispatcher.destroy()));
  }

  async #send(request: HttpRequest, exchange: Exchange): Promise<void> {
    const { url, mayBePrivate, isLenient = false } = request;
    const origin = originOf(url);
    const proxy = this.#proxies.get(origin) ?? this.#proxies.set(origin, proxyFor(url));
    if (!mayBePrivate) {
      const hostname = hostnameOf(url);
      // No lookup is made for an address that is written out, and behind most proxies none is made by us.
      if (isPrivateAddress(hostname) || (proxy && (await resolvesToPrivate(hostname)))) throw privateAddress(hostname);
    }
    const dispatcher = entryOf(this.#dispatchers, `${mayBePrivate} ${isLenient} ${proxy}`, () =>
      newAgent(proxy, mayBePrivate, isLenient ? lenientPool : undefined),
    );
    const headers = { "accept-encoding": request.truncate ? "identity" : "gzip, deflate, br", ...request.headers };
    exchange.send(dispatcher, {
      origin,
      path: pathAndQueryOf(url),
      method: request.body ? "POST" : "GET",
      headers,
      body: request.body,
      reset: isLenient || undefined,
    });
  }
}

function isMalformed(error: unknown): boolean {
  return error instanceof errors.HTTPParserError || error instanceof errors.ResponseContentLengthMismatchError;
}

function timedOut(timeoutMs: number): FetchFailure {
  return new FetchFailure("timeout", `no whole answer came within ${timeoutMs} ms; --timeout allows longer`, true);
}

/** A proxy's URL may hold a password, so only its host is named. */
function describeRoute(url: string): string {
  const proxy = proxyFor(url);
  return proxy
    ? `${hostOf(url)} (through the proxy ${URL.parse(proxy)?.host ?? "that the environment names"})`
    : hostOf(url);
}
