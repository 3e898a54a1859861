import { contentHash } from "../../document/content-hash.ts";
import { firstHeader, type HttpHeaders } from "../../document/headers.ts";
import { type Interstitial, needsLogin } from "../../document/interstitials.ts";
import { MAX_LISTING_BYTES, withoutAssets } from "../../document/links.ts";
import { StoredDocument } from "../../document/stored-document.ts";
import { declaredFormatOf } from "../../formats/containers/response.ts";
import type { Converter } from "../../formats/converter.ts";
import { fileNameOf, mayBeReadable, parseMediaType } from "../../formats/media-type.ts";
import { isScanMediaType } from "../../formats/ocr/picture-scan.ts";
import type { ParsedResponse, ParseRequest, ParseResult } from "../../formats/parse-response.ts";
import { isAssetType } from "../../formats/references/assets.ts";
import type { QueuedUrl, UrlRecord } from "../../storage/visits.ts";
import { looksLikeLogin } from "../../url/shape.ts";
import { converterOf, withConverter } from "../converters.ts";
import {
  type FetchResult,
  fetchResult,
  isUnchanged,
  missed,
  type ResponseHead,
  refused,
  versionOf,
} from "../fetch-result.ts";
import type { ResolvedSource } from "../resolved-source.ts";
import type { CrawlContext } from "./crawler.ts";
import { FetchFailure } from "./net/failure.ts";
import { describeStatus, type HttpResponse, isRedirect, redirectOf } from "./net/response.ts";
import type { TrapDetector } from "./traps.ts";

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
  context: CrawlContext;
  queued: QueuedUrl;
  /** Whose options to fetch with. */
  resolved: ResolvedSource;
  traps: TrapDetector;
  /** What was checked at or after this time is not asked for again. */
  freshSince: number;
  /** Whether the store is sure to have no record of the URL. */
  isFirstVisit: boolean;
  /** Is called with the body's size once the host is no longer needed. */
  onFetched(bytes: number): void;
}

/**
 * Fetches and parses one URL, or takes it from the store if that is fresh. It rejects only if the crawl is stopping.
 * Whatever is wrong with the URL is in the result.
 */
export async function loadPage(request: LoadRequest): Promise<FetchResult> {
  const { context, queued, resolved } = request;
  const known = request.isFirstVisit ? null : await context.store.crawl.known(queued.url, queued.id);
  const withStoredLinks = async (result: FetchResult): Promise<FetchResult> => {
    if (!known?.version) return result;
    return {
      ...result,
      kind: result.miss ? null : known.version.kind,
      interstitial: result.interstitial ?? known.version.interstitial,
      redundant: known.redundant,
      links: await context.store.crawl.storedLinks(queued.url, queued.id),
    };
  };
  if (known && isFresh(known, request)) return withStoredLinks(fetchResult({ miss: known.miss }));
  if (resolved.fault !== null) return withStoredLinks(refused({ reason: "credentials", detail: resolved.fault }));
  const result = await fetchPage(request, known).catch((error) => {
    if (!(error instanceof FetchFailure)) throw error;
    const { reason, message: detail } = error;
    if (reason === "private-address" || reason === "credentials") return refused({ reason, detail });
    return missed(reason === "robots" ? "skipped" : "failed", reason, detail);
  });
  const { outcome } = result;
  // A page that is kept, unchanged or through a fault, still leads to its links.
  const isKept = outcome !== null && outcome.kind !== "changed" && (outcome.kind === "unchanged" || !outcome.gone);
  return isKept ? withStoredLinks(result) : result;
}

async function fetchPage(request: LoadRequest, known: UrlRecord | null): Promise<FetchResult> {
  const { context, queued, resolved } = request;
  const { url, role } = queued;
  const { tokens } = context.webSources;
  // A site may keep its robots.txt behind the sign-in too.
  await context.sessions.get(resolved)?.ready();
  const rule = await context.robots.ruleAgainst(url, resolved);
  if (rule !== null) {
    const detail = `robots.txt forbids it ("${rule}"); --ignore-robots is for your own site`;
    return missed("skipped", "robots", detail, { gone: true });
  }

  const stored = known?.version;
  // What another source has as a page stays one.
  const asAsset = role === "asset" && (stored?.kind ?? "asset") === "asset";
  const hashFor = (headers?: HttpHeaders): string => (asAsset ? ASSET_OPTIONS_HASH : optionsHashAt(request, headers));
  // A script may draw something new from the same markup.
  const old =
    stored && stored.optionsHash === hashFor(stored.headers) && (asAsset || !resolved.options.render) ? stored : null;
  const isListing = role === "listing" || role === "guess";
  const response = await getIfChanged(request, isListing, old?.headers);
  const { status, body } = response;
  request.onFetched(body?.length ?? 0);
  if (status === 304 && old) {
    const headers = { ...old.headers, ...pick(response.headers, REVALIDATED_HEADERS) };
    return fetchResult({ outcome: { kind: "unchanged", headers } });
  }
  if (isRedirect(response)) return redirected(request, tokens.mask(redirectOf(response, url)), response);
  if (status >= 300) return failedWith(response);
  // Firewalls answer so with a challenge. It never says that this is the page.
  if (status === 202) return walled("it answers 202 Accepted, as a check for robots does", status, "bot-check");
  // A site's code that has crashed often answers so.
  if (body?.length === 0 && stored?.kind === "page" && stored.bodyHash !== EMPTY_HASH && !context.force)
    return walled("it now answers with an empty body", status, null);
  if (!body) return unsupported(firstHeader(response.headers, "content-type") ?? "", status);

  const headers = resolved.credentials.storable(response.headers);
  const head = { status, headers, bodyHash: contentHash(body), optionsHash: hashFor(headers) };
  if (isUnchanged(old, head)) return fetchResult({ outcome: { kind: "unchanged", headers } });
  if (asAsset && /^\s*<(?:!doctype html|html)[\s>]/i.test(body.toString("utf8", 0, 200).replace(/^\ufeff/, "")))
    return refused({ reason: "unsupported-type", detail: "a page uses it as an asset, and it is a web page" });
  const expectListing = isListing || role === "seed";
  const wanted = {
    url,
    headers,
    body,
    extractOptions: resolved.extractOptions,
    expectListing,
    asAsset,
    converter: converterAt(request, headers),
  };
  const mayBeAsset = role === "page" && isWorthKeeping(headers, resolved);
  let result = await renderAndParse(request, wanted, response, !mayBeAsset);
  const isNoPage = result.kind === "unsupported" || (result.kind === "failed" && stored?.kind !== "page");
  if (isNoPage && mayBeAsset) result = await renderAndParse(request, { ...wanted, asAsset: true }, response, true);
  if (result.kind === "redirect") return redirected(request, tokens.mask(result.url), response);
  if (result.kind === "unsupported") return unsupported(result.detail, status);
  if (result.kind === "failed") return missed("failed", result.reason, result.detail, { status });
  result.links.urls = tokens.maskAll(result.links.urls);
  return contentFound(request, known, result, head);
}

/** Asks only for a body that differs from the one that came with the `stored` headers. */
async function getIfChanged(request: LoadRequest, isListing: boolean, stored?: HttpHeaders): Promise<HttpResponse> {
  const { context, queued, resolved } = request;
  const url = context.webSources.tokens.reveal(queued.url);
  const session = context.sessions.get(resolved);
  const getOnce = (headers: Record<string, string>): Promise<HttpResponse> =>
    context.fetcher.get(url, resolved, {
      headers,
      maxBytes: isListing ? Math.max(resolved.options.maxBytes, MAX_LISTING_BYTES) : resolved.options.maxBytes,
      wants: (sent) =>
        queued.role !== "page" ||
        mayBeReadable(queued.url, sent) ||
        converterAt(request, sent) !== undefined ||
        isScanToRead(sent, resolved) ||
        declaredFormatOf(queued.url, sent) !== undefined ||
        isWorthKeeping(sent, resolved),
    });
  const get: typeof getOnce = (headers) => session?.fetch(url, () => getOnce(headers)) ?? getOnce(headers);
  const response = await get(stored ? conditionsFor(stored) : {});
  if (response.status !== 304 || !stored) return response;
  // A 304 may bring new directives (RFC 9111, 4.3.4). It need not repeat the old ones, so only a 200 shows if those hold.
  const given = pick(response.headers, DIRECTIVE_HEADERS);
  const inForce: HttpHeaders = { ...stored, "x-robots-tag": undefined, ...given };
  if (DIRECTIVE_HEADERS.every((name) => String(inForce[name]) === String(stored[name]))) return response;
  const whole = await get({});
  return { ...whole, headers: { ...given, ...whole.headers } };
}

async function renderAndParse(
  { context, resolved }: LoadRequest,
  wanted: ParseRequest,
  response: HttpResponse,
  takesBody: boolean,
): Promise<ParseResult> {
  const mayRender = resolved.options.render && !wanted.asAsset;
  if (mayRender && parseMediaType(firstHeader(wanted.headers, "content-type")).format === "html") {
    const page = await context.renderer.render(wanted.url, response, resolved);
    if ("redirect" in page) return { kind: "redirect", url: page.redirect };
    wanted.rendered = page.html;
  }
  return context.parsers.parse(wanted, context.signal, takesBody);
}

function isFresh({ checkedAt, miss, version }: UrlRecord, request: LoadRequest): boolean {
  const { queued, resolved, freshSince } = request;
  if (checkedAt === null || (!miss && !version)) return false;
  if (queued.role !== "asset" && version?.optionsHash === ASSET_OPTIONS_HASH) return false;
  if (checkedAt >= freshSince) return true;
  if (queued.role === "asset") return !miss && Date.now() - checkedAt < resolved.maxAgeMs;
  const isPage = miss
    ? miss.reason === "redirect" ||
      (miss.reason === "unsupported-type" && !resolved.options.assets && !converterAt(request))
    : version?.kind === "page" || version?.kind === "noindex";
  const wasReadAlike = !version || version.optionsHash === optionsHashAt(request, version.headers);
  return queued.role === "page" && isPage && wasReadAlike && Date.now() - checkedAt < resolved.maxAgeMs;
}

/** A server may answer a file's URL with a web page, such as a viewer or a login form. */
function converterAt({ queued, resolved }: LoadRequest, headers: HttpHeaders = {}): Converter | undefined {
  if (!resolved.options.convert || parseMediaType(firstHeader(headers, "content-type")).format === "html")
    return undefined;
  return converterOf(resolved.options, fileNameOf(queued.url, headers));
}

function optionsHashAt(request: LoadRequest, headers?: HttpHeaders): string {
  return withConverter(request.resolved.optionsHash, converterAt(request, headers));
}

/** For a linked file that is no page. An image may be linked to before a page is met that shows it. */
function isWorthKeeping(headers: HttpHeaders, { options }: ResolvedSource): boolean {
  return options.downloads === true || (options.assets === true && isAssetType(headers));
}

function isScanToRead(headers: HttpHeaders, { options }: ResolvedSource): boolean {
  return options.ocr !== undefined && isScanMediaType(headers);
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

function walled(detail: string, status: number | null, interstitial: Interstitial | null): FetchResult {
  return { ...missed("failed", "wall", detail, { status }), interstitial };
}

function failedWith({ status, headers }: HttpResponse): FetchResult {
  const isBotInterstitial = headers["cf-mitigated"] !== undefined || status === 403;
  const gone = status === 404 || status === 410;
  const result = missed("failed", "http-status", `it answers ${describeStatus(status)}`, { status, gone });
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
  return (
    document !== null &&
    !document.scan &&
    withoutAssets(links).length === 0 &&
    !new StoredDocument(document.bytes).block(0)
  );
}

function contentFound(
  { context, queued, resolved, traps }: LoadRequest,
  known: UrlRecord | null,
  parse: ParsedResponse,
  head: ResponseHead,
): FetchResult {
  const { kind, links, linkDates, interstitial, document } = parse;
  const { url, role } = queued;
  const isListing = kind === "sitemap" || kind === "feed";
  // Many servers answer any path with a page.
  if (!isListing && (role === "guess" || (role === "listing" && !resolved.crawlScope.covers(url))))
    return refused({ reason: "unsupported-type", detail: "it is announced as a feed or sitemap, and is neither" });
  const old = known?.version;
  const replacesText = old?.kind === "page" && old.interstitial === null && old.textHash !== document?.textHash;
  if (replacesText && (!context.force || needsLogin(interstitial))) {
    const notice = interstitial ? TEMPORARY_INTERSTITIALS[interstitial] : isBlank(parse) && "a page with no text";
    if (notice) return walled(`it now shows ${notice}`, head.status, interstitial);
  }
  const redundant = !isListing && kind !== "asset" && traps.isRedundant(url, parse, known);
  const outcome = { kind: "changed", version: versionOf(parse, head), redundant } as const;
  return fetchResult({ outcome, kind, links, linkDates, redundant, interstitial });
}
