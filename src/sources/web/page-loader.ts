import { EXTRACTION_HEADERS, firstHeader, type HttpHeaders } from "../../document/headers.ts";
import { type Interstitial, needsLogin } from "../../document/interstitials.ts";
import { MAX_LISTING_BYTES, withoutAssets } from "../../document/links.ts";
import { contentHash } from "../../document/packed-document.ts";
import { StoredDocument } from "../../document/stored-document.ts";
import { mayBeReadable, parseMediaType } from "../../formats/media-type.ts";
import type { ParsedResponse, ParseRequest, ParseResult } from "../../formats/parse-response.ts";
import type { ParserPool } from "../../formats/parser-pool.ts";
import { isAssetType } from "../../formats/references/assets.ts";
import type { CrawlStore } from "../../storage/crawl.ts";
import type { QueuedUrl, UrlRecord } from "../../storage/visits.ts";
import { looksLikeLogin } from "../../url/shape.ts";
import { type FetchResult, fetchResult, missed, refused } from "../fetch-result.ts";
import type { ResolvedSource } from "../resolved-source.ts";
import { FetchFailure } from "./net/failure.ts";
import type { Fetcher } from "./net/fetcher.ts";
import { describeStatus, type HttpResponse, isRedirect, redirectOf } from "./net/response.ts";
import type { Renderer } from "./render/renderer.ts";
import type { RobotsPolicy } from "./robots/policy.ts";
import type { TrapDetector } from "./traps.ts";
import type { SeedTokenMask } from "./web-sources.ts";

/** A stored page is not replaced by one of these, which say nothing of whether it is still there. */
const TEMPORARY_INTERSTITIALS: Partial<Record<Interstitial, string>> = {
  login: "a login form",
  "bot-check": "a check for robots",
  consent: "a request for consent",
  maintenance: "a maintenance notice",
  error: "an error message",
  "needs-scripts": "an empty page that needs JavaScript",
};
const DIRECTIVE_HEADERS = ["content-language", "x-robots-tag"];
const REVALIDATED_HEADERS = ["etag", "last-modified", "date", "cache-control", "expires"];
/** No option changes how an asset is read. */
const ASSET_OPTIONS_HASH = "asset";
const EMPTY_HASH = contentHash(new Uint8Array());

interface LoadRequest {
  queued: QueuedUrl;
  /** Whose options to fetch with. */
  resolved: ResolvedSource;
  traps: TrapDetector;
  /** What was checked at or after this time is not asked for again. */
  freshSince: number;
  force: boolean;
  /** Is called with the body's size once the host is no longer needed. */
  onFetched(bytes: number): void;
}

interface LoaderTools {
  store: CrawlStore;
  fetcher: Fetcher;
  robots: RobotsPolicy;
  parsers: ParserPool;
  renderer: Renderer | null;
  tokens: SeedTokenMask;
  signal: AbortSignal;
}

/** Fetches and parses one URL, or takes it from the store if that is fresh. */
export class PageLoader {
  readonly #tools: LoaderTools;

  constructor(tools: LoaderTools) {
    this.#tools = tools;
  }

  /** It rejects only if the crawl is stopping. Whatever is wrong with the URL is in the result. */
  async read(request: LoadRequest): Promise<FetchResult> {
    const { queued, resolved } = request;
    const known = await this.#tools.store.known(queued.url);
    if (known && isFresh(known, request))
      return this.#withStoredLinks(queued.url, known, fetchResult({ miss: known.miss }));
    if (resolved.fault !== null)
      return this.#withStoredLinks(queued.url, known, refused({ reason: "credentials", detail: resolved.fault }));
    let result: FetchResult;
    try {
      result = await this.#fetch(request, known);
    } catch (error) {
      if (!(error instanceof FetchFailure)) throw error;
      const { reason, message: detail } = error;
      result =
        reason === "private-address"
          ? refused({ reason, detail })
          : missed(reason === "robots" ? "skipped" : "failed", reason, detail);
    }
    const { outcome } = result;
    // A page that is kept, unchanged or through a fault, still leads to its links.
    const isKept = outcome !== null && outcome.kind !== "changed" && (outcome.kind === "unchanged" || !outcome.gone);
    return isKept ? this.#withStoredLinks(queued.url, known, result) : result;
  }

  async #withStoredLinks(url: string, known: UrlRecord | null, result: FetchResult): Promise<FetchResult> {
    if (!known?.version) return result;
    const { kind, interstitial } = known.version;
    return {
      ...result,
      kind: result.miss ? null : kind,
      interstitial: result.interstitial ?? interstitial,
      redundant: known.redundant,
      links: await this.#tools.store.storedLinks(url),
    };
  }

  async #fetch(request: LoadRequest, known: UrlRecord | null): Promise<FetchResult> {
    const { queued, resolved } = request;
    const { url, role } = queued;
    const { robots, tokens } = this.#tools;
    const rule = await robots.ruleAgainst(url, resolved);
    if (rule !== null)
      return missed("skipped", "robots", `robots.txt forbids it ("${rule}"); --ignore-robots is for your own site`, {
        gone: true,
      });

    // What another source has as a page stays one.
    const asAsset = role === "asset" && (known?.version?.kind ?? "asset") === "asset";
    const optionsHash = asAsset ? ASSET_OPTIONS_HASH : resolved.optionsHash;
    // A script may draw something new from the same markup.
    const old =
      known?.version?.optionsHash === optionsHash && (asAsset || !resolved.options.render) ? known.version : null;
    const isListing = role === "listing" || role === "guess";
    const response = await this.#get(request, isListing, old?.headers);
    const { status, body } = response;
    request.onFetched(body?.length ?? 0);
    if (status === 304 && old) {
      const headers = { ...old.headers, ...pick(response.headers, REVALIDATED_HEADERS) };
      return fetchResult({ outcome: { kind: "unchanged", headers } });
    }
    if (isRedirect(response)) return redirected(request, tokens.mask(redirectOf(response, url)), response);
    if (status >= 300) return failedWith(response);
    // Firewalls answer so with a challenge. It never says that this is the page.
    if (status === 202)
      return {
        ...missed("failed", "wall", "it answers 202 Accepted, as a check for robots does", { status }),
        interstitial: "bot-check",
      };
    // A site's code that has crashed often answers so.
    if (
      body?.length === 0 &&
      known?.version?.kind === "page" &&
      known.version.bodyHash !== EMPTY_HASH &&
      !request.force
    )
      return missed("failed", "wall", "it now answers with an empty body", { status });
    if (!body) return unsupported(firstHeader(response.headers, "content-type") ?? "", status);

    const headers = resolved.credentials.storable(response.headers);
    const bodyHash = contentHash(body);
    if (
      old?.bodyHash === bodyHash &&
      EXTRACTION_HEADERS.every((name) => String(old.headers[name]) === String(headers[name]))
    ) {
      return fetchResult({ outcome: { kind: "unchanged", headers } });
    }
    if (asAsset && /^\s*<(?:!doctype html|html)[\s>]/i.test(body.toString("utf8", 0, 200).replace(/^\ufeff/, "")))
      return refused({ reason: "unsupported-type", detail: "a page uses it as an asset, and it is a web page" });
    const expectListing = isListing || role === "seed";
    const wanted = { url, headers, body, extractOptions: resolved.extractOptions, expectListing, asAsset };
    let result = await this.#parse(wanted, response, resolved);
    const isNoPage = result.kind === "unsupported" || (result.kind === "failed" && known?.version?.kind !== "page");
    if (isNoPage && role === "page" && isWorthKeeping(headers, resolved))
      result = await this.#parse({ ...wanted, asAsset: true }, response, resolved);
    if (result.kind === "redirect") return redirected(request, tokens.mask(result.url), response);
    if (result.kind === "unsupported") return unsupported(result.detail, status);
    if (result.kind === "failed") return missed("failed", result.reason, result.detail, { status });
    const links = { ...result.links, urls: result.links.urls.map((link) => tokens.mask(link)) };
    return contentFound(request, known, { ...result, links }, { status, headers, bodyHash, optionsHash });
  }

  /** Asks only for a body that differs from the one that came with the `stored` headers. */
  async #get(
    { queued: { url, role }, resolved }: LoadRequest,
    isListing: boolean,
    stored?: HttpHeaders,
  ): Promise<HttpResponse> {
    const { fetcher, tokens } = this.#tools;
    const get = (headers: Record<string, string>): Promise<HttpResponse> =>
      fetcher.get(tokens.reveal(url), resolved, {
        headers,
        maxBytes: isListing ? Math.max(resolved.options.maxBytes, MAX_LISTING_BYTES) : resolved.options.maxBytes,
        wants: (headers) => role !== "page" || mayBeReadable(url, headers) || isWorthKeeping(headers, resolved),
      });
    const response = await get(stored ? conditionsFor(stored) : {});
    if (response.status !== 304 || !stored) return response;
    // A 304 may bring new directives (RFC 9111, 4.3.4). It need not repeat the old ones, so only a 200 shows if those hold.
    const given = pick(response.headers, DIRECTIVE_HEADERS);
    const inForce: HttpHeaders = { ...stored, "x-robots-tag": undefined, ...given };
    if (DIRECTIVE_HEADERS.every((name) => String(inForce[name]) === String(stored[name]))) return response;
    const whole = await get({});
    return { ...whole, headers: { ...given, ...whole.headers } };
  }

  async #parse(request: ParseRequest, response: HttpResponse, resolved: ResolvedSource): Promise<ParseResult> {
    const { renderer, parsers, signal } = this.#tools;
    if (
      renderer &&
      !request.asAsset &&
      resolved.options.render &&
      parseMediaType(firstHeader(request.headers, "content-type")).format === "html"
    ) {
      const page = await renderer.render(request.url, response, resolved);
      if ("redirect" in page) return { kind: "redirect", url: page.redirect };
      request.rendered = page.html;
    }
    return parsers.parse(request, signal);
  }
}

function isFresh({ checkedAt, miss, version }: UrlRecord, { queued, resolved, freshSince }: LoadRequest): boolean {
  if (checkedAt === null || (!miss && !version)) return false;
  if (queued.role !== "asset" && version?.optionsHash === ASSET_OPTIONS_HASH) return false;
  if (checkedAt >= freshSince) return true;
  if (queued.role === "asset") return !miss && Date.now() - checkedAt < resolved.maxAgeMs;
  const isPage = miss
    ? miss.reason === "redirect" || (miss.reason === "unsupported-type" && !resolved.options.assets)
    : version?.kind === "page" || version?.kind === "noindex";
  const wasReadAlike = !version || version.optionsHash === resolved.optionsHash;
  return queued.role === "page" && isPage && wasReadAlike && Date.now() - checkedAt < resolved.maxAgeMs;
}

/** For a linked file that is no page. An image may be linked to before a page is met that shows it. */
function isWorthKeeping(headers: HttpHeaders, { options }: ResolvedSource): boolean {
  return options.downloads === true || (options.assets === true && isAssetType(headers));
}

function pick(headers: HttpHeaders, names: readonly string[]): HttpHeaders {
  return Object.fromEntries(names.filter((name) => name in headers).map((name) => [name, headers[name]]));
}

function conditionsFor(headers: HttpHeaders): Record<string, string> {
  const [etag, modified] = [firstHeader(headers, "etag"), firstHeader(headers, "last-modified")];
  // Apache adds the encoding to a tag when it compresses, and then knows the tag only without it.
  const tags = etag?.replace(/^(.+)-(?:gzip|br)"$/, '$&, $1"');
  return { ...(tags && { "if-none-match": tags }), ...(modified && { "if-modified-since": modified }) };
}

function unsupported(type: string, status: number): FetchResult {
  return missed("skipped", "unsupported-type", `itsy cannot read this type of file (${type})`, { status, gone: true });
}

function failedWith({ status, headers }: HttpResponse): FetchResult {
  const isBotInterstitial = headers["cf-mitigated"] !== undefined || status === 403;
  const result = missed("failed", "http-status", `it answers ${describeStatus(status)}`, {
    status,
    gone: status === 404 || status === 410,
  });
  return { ...result, interstitial: status === 401 ? "login" : isBotInterstitial ? "bot-check" : null };
}

function redirected({ queued }: LoadRequest, redirect: string | null, { status, headers }: HttpResponse): FetchResult {
  if (redirect === null)
    return missed("skipped", "redirect", "it redirects to something that is not a web address", { status });
  const isLockedOut = queued.held && looksLikeLogin(redirect) && !looksLikeLogin(queued.url);
  const result = isLockedOut
    ? missed("failed", "wall", `it now redirects to the login page ${redirect}`, { status, redirect })
    : missed("skipped", "redirect", `it redirects to ${redirect}`, { status, redirect, gone: true });
  return { ...result, setsCookie: headers["set-cookie"] !== undefined };
}

function isBlank({ document, links }: ParsedResponse): boolean {
  return document !== null && withoutAssets(links).length === 0 && !new StoredDocument(document.bytes).block(0);
}

function contentFound(
  request: LoadRequest,
  known: UrlRecord | null,
  parse: ParsedResponse,
  answer: { status: number; headers: HttpHeaders; bodyHash: string; optionsHash: string },
): FetchResult {
  const { queued, resolved, traps, force } = request;
  const { kind, links, linkDates, interstitial, body, rendered, document, linkTexts } = parse;
  const isListing = kind === "sitemap" || kind === "feed";
  // Many servers answer any path with a page.
  if (
    !isListing &&
    (queued.role === "guess" || (queued.role === "listing" && !resolved.crawlScope.covers(queued.url)))
  ) {
    return refused({ reason: "unsupported-type", detail: "it is announced as a feed or sitemap, and is neither" });
  }
  const old = known?.version;
  if (
    old?.kind === "page" &&
    old.interstitial === null &&
    old.textHash !== document?.textHash &&
    (!force || needsLogin(interstitial))
  ) {
    const notice = interstitial ? TEMPORARY_INTERSTITIALS[interstitial] : isBlank(parse) && "a page with no text";
    if (notice)
      return { ...missed("failed", "wall", `it now shows ${notice}`, { status: answer.status }), interstitial };
  }
  const redundant = !isListing && kind !== "asset" && traps.isRedundant(queued.url, parse, known);
  const version = { kind, body, rendered, document, links, linkTexts, interstitial, ...answer };
  return fetchResult({
    outcome: { kind: "changed", version, redundant },
    kind,
    links,
    linkDates,
    redundant,
    interstitial,
  });
}
