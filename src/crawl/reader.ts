import { unlessAborted } from "../base/abort.ts";
import { messageOf } from "../base/errors.ts";
import type { Digest, DigestRequest, DigestResult } from "../extract/digest.ts";
import { firstHeader, type Headers, READ_HEADERS } from "../extract/headers.ts";
import { MAX_LISTING_BYTES, withoutAssets } from "../extract/links.ts";
import { mayBeReadable, parseMediaType } from "../extract/media-type.ts";
import { digestOf } from "../extract/packed-document.ts";
import { isAssetType } from "../extract/references/assets.ts";
import { StoredDocument } from "../extract/stored-document.ts";
import { needsLogin, type Wall } from "../extract/walls.ts";
import type { CrawlStore, Known, Task } from "../store/crawl.ts";
import { looksLikeLogin } from "../url/shape.ts";
import type { Workers } from "../workers/workers.ts";
import { type Finding, finding, missed, refused } from "./finding.ts";
import { FetchFailure } from "./net/failure.ts";
import type { Fetcher } from "./net/fetcher.ts";
import { describeStatus, type HttpResponse, isRedirect, redirectOf } from "./net/response.ts";
import type { Profile } from "./profile.ts";
import type { Renderer } from "./render/renderer.ts";
import type { RobotsGate } from "./robots/gate.ts";
import type { SeedTokens } from "./seed-tokens.ts";
import type { Traps } from "./traps.ts";

/** A stored page is not replaced by one of these, which say nothing of whether it is still there. */
const PASSING_WALLS: Partial<Record<Wall, string>> = {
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
const ASSET_RECIPE = "asset";
const EMPTY_HASH = digestOf(new Uint8Array());
/** How long a crawl that is stopping waits for a page to be read. One that takes longer stays queued. */
const READING_GRACE_MS = 400;

export interface ReadRequest {
  task: Task;
  /** Whose options to fetch with. */
  profile: Profile;
  traps: Traps;
  /** What was checked at or after this time is not asked for again. */
  freshSince: number;
  force: boolean;
  /** Hears that the host is no longer needed, and how many bytes it gave. */
  onFetched(bytes: number): void;
}

export interface ReaderTools {
  store: CrawlStore;
  fetcher: Fetcher;
  robots: RobotsGate;
  workers: Workers;
  renderer: Renderer | null;
  tokens: SeedTokens;
  signal: AbortSignal;
}

/** Finds out what is at one URL. */
export class Reader {
  readonly #tools: ReaderTools;

  constructor(tools: ReaderTools) {
    this.#tools = tools;
  }

  /** It rejects only if the crawl is stopping. Whatever is wrong with the URL is in the finding. */
  async read(request: ReadRequest): Promise<Finding> {
    const { task, profile } = request;
    const known = await this.#tools.store.known(task.url);
    if (known && isFresh(known, request)) return this.#recall(task.url, known, finding({ miss: known.miss }));
    if (profile.fault !== null)
      return this.#recall(task.url, known, refused({ reason: "credentials", detail: profile.fault }));
    let found: Finding;
    try {
      found = await this.#fetch(request, known);
    } catch (error) {
      if (!(error instanceof FetchFailure)) throw error;
      const { reason, message: detail } = error;
      found =
        reason === "private-address"
          ? refused({ reason, detail })
          : missed(reason === "robots" ? "skipped" : "failed", reason, detail);
    }
    const { outcome } = found;
    // A page that is kept, unchanged or through a fault, still leads to its links.
    const isKept = outcome !== null && outcome.kind !== "changed" && (outcome.kind === "unchanged" || !outcome.gone);
    return isKept ? this.#recall(task.url, known, found) : found;
  }

  async #recall(url: string, known: Known | null, found: Finding): Promise<Finding> {
    if (!known?.version) return found;
    const { kind, wall } = known.version;
    return {
      ...found,
      kind: found.miss ? null : kind,
      wall: found.wall ?? wall,
      barren: known.barren,
      links: await this.#tools.store.storedLinks(url),
    };
  }

  async #fetch(request: ReadRequest, known: Known | null): Promise<Finding> {
    const { task, profile } = request;
    const { url, role } = task;
    const { robots, tokens } = this.#tools;
    const rule = await robots.ruleAgainst(url, profile);
    if (rule !== null)
      return missed("skipped", "robots", `robots.txt forbids it ("${rule}"); --ignore-robots is for your own site`, {
        gone: true,
      });

    // What another source has as a page stays one.
    const asAsset = role === "asset" && (known?.version?.kind ?? "asset") === "asset";
    const recipeHash = asAsset ? ASSET_RECIPE : profile.recipeHash;
    // A script may draw something new from the same markup.
    const old =
      known?.version?.recipeHash === recipeHash && (asAsset || !profile.options.render) ? known.version : null;
    const isListing = role === "listing" || role === "guess";
    const response = await this.#get(request, isListing, old?.headers);
    const { status, body } = response;
    request.onFetched(body?.length ?? 0);
    if (status === 304 && old) {
      const headers = { ...old.headers, ...pick(response.headers, REVALIDATED_HEADERS) };
      return finding({ outcome: { kind: "unchanged", headers } });
    }
    if (isRedirect(response)) return redirected(request, tokens.mask(redirectOf(response, url)), response);
    if (status >= 300) return failedWith(response);
    // Firewalls answer so with a challenge. It never says that this is the page.
    if (status === 202)
      return {
        ...missed("failed", "wall", "it answers 202 Accepted, as a check for robots does", { status }),
        wall: "bot-check",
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

    const headers = profile.credentials.storable(response.headers);
    const bodyHash = digestOf(body);
    if (
      old?.bodyHash === bodyHash &&
      READ_HEADERS.every((name) => String(old.headers[name]) === String(headers[name]))
    ) {
      return finding({ outcome: { kind: "unchanged", headers } });
    }
    if (asAsset && /^\s*<(?:!doctype html|html)[\s>]/i.test(body.toString("utf8", 0, 200).replace(/^\ufeff/, "")))
      return refused({ reason: "unsupported-type", detail: "a page uses it as an asset, and it is a web page" });
    const expectListing = isListing || role === "seed";
    const wanted = { url, headers, body, recipe: profile.recipe, expectListing, asAsset };
    let result = await this.#digest(wanted, response, profile);
    const isNoPage = result.kind === "unsupported" || (result.kind === "failed" && known?.version?.kind !== "page");
    if (isNoPage && role === "page" && isWorthKeeping(headers, profile))
      result = await this.#digest({ ...wanted, asAsset: true }, response, profile);
    if (result.kind === "redirect") return redirected(request, tokens.mask(result.url), response);
    if (result.kind === "unsupported") return unsupported(result.detail, status);
    if (result.kind === "failed") return missed("failed", result.reason, result.detail, { status });
    const links = { ...result.links, urls: result.links.urls.map((link) => tokens.mask(link)) };
    return contentFound(request, known, { ...result, links }, { status, headers, bodyHash, recipeHash });
  }

  /** Asks only for a body that differs from the one that came with the `stored` headers. */
  async #get(
    { task: { url, role }, profile }: ReadRequest,
    isListing: boolean,
    stored?: Headers,
  ): Promise<HttpResponse> {
    const { fetcher, tokens } = this.#tools;
    const get = (headers: Record<string, string>): Promise<HttpResponse> =>
      fetcher.get(tokens.reveal(url), profile, {
        headers,
        maxBytes: isListing ? Math.max(profile.options.maxBytes, MAX_LISTING_BYTES) : profile.options.maxBytes,
        wants: (headers) => role !== "page" || mayBeReadable(url, headers) || isWorthKeeping(headers, profile),
      });
    const response = await get(stored ? conditionsFor(stored) : {});
    if (response.status !== 304 || !stored) return response;
    // A 304 may bring new directives (RFC 9111, 4.3.4). It need not repeat the old ones, so only a 200 shows if those hold.
    const given = pick(response.headers, DIRECTIVE_HEADERS);
    const inForce: Headers = { ...stored, "x-robots-tag": undefined, ...given };
    if (DIRECTIVE_HEADERS.every((name) => String(inForce[name]) === String(stored[name]))) return response;
    const whole = await get({});
    return { ...whole, headers: { ...given, ...whole.headers } };
  }

  async #digest(request: DigestRequest, response: HttpResponse, profile: Profile): Promise<DigestResult> {
    const { renderer, workers, signal } = this.#tools;
    if (
      renderer &&
      !request.asAsset &&
      profile.options.render &&
      parseMediaType(firstHeader(request.headers, "content-type")).format === "html"
    ) {
      const page = await renderer.render(request.url, response, profile);
      if ("redirect" in page) return { kind: "redirect", url: page.redirect };
      request.rendered = page.html;
    }
    try {
      // A task that the pool can call off needs a thread to itself, so the crawl only stops waiting for it.
      return await unlessAborted(workers.run("digest", request, request.body.length), signal, READING_GRACE_MS);
    } catch (error) {
      signal.throwIfAborted();
      return { kind: "failed", reason: "unreadable", detail: `reading it broke down (${messageOf(error)})` };
    }
  }
}

function isFresh({ checkedAt, miss, version }: Known, { task, profile, freshSince }: ReadRequest): boolean {
  if (checkedAt === null || (!miss && !version)) return false;
  if (task.role !== "asset" && version?.recipeHash === ASSET_RECIPE) return false;
  if (checkedAt >= freshSince) return true;
  if (task.role === "asset") return !miss && Date.now() - checkedAt < profile.maxAgeMs;
  const isPage = miss
    ? miss.reason === "redirect" || (miss.reason === "unsupported-type" && !profile.options.assets)
    : version?.kind === "page" || version?.kind === "noindex";
  const wasReadAlike = !version || version.recipeHash === profile.recipeHash;
  return task.role === "page" && isPage && wasReadAlike && Date.now() - checkedAt < profile.maxAgeMs;
}

/** For a linked file that is no page. An image may be linked to before a page is met that shows it. */
function isWorthKeeping(headers: Headers, { options }: Profile): boolean {
  return options.downloads === true || (options.assets === true && isAssetType(headers));
}

function pick(headers: Headers, names: readonly string[]): Headers {
  return Object.fromEntries(names.filter((name) => name in headers).map((name) => [name, headers[name]]));
}

function conditionsFor(headers: Headers): Record<string, string> {
  const [etag, modified] = [firstHeader(headers, "etag"), firstHeader(headers, "last-modified")];
  // Apache adds the encoding to a tag when it compresses, and then knows the tag only without it.
  const tags = etag?.replace(/^(.+)-(?:gzip|br)"$/, '$&, $1"');
  return { ...(tags && { "if-none-match": tags }), ...(modified && { "if-modified-since": modified }) };
}

function unsupported(type: string, status: number): Finding {
  return missed("skipped", "unsupported-type", `itsy cannot read this type of file (${type})`, { status, gone: true });
}

function failedWith({ status, headers }: HttpResponse): Finding {
  const isBotWall = headers["cf-mitigated"] !== undefined || status === 403;
  const found = missed("failed", "http-status", `it answers ${describeStatus(status)}`, {
    status,
    gone: status === 404 || status === 410,
  });
  return { ...found, wall: status === 401 ? "login" : isBotWall ? "bot-check" : null };
}

function redirected({ task }: ReadRequest, redirect: string | null, { status, headers }: HttpResponse): Finding {
  if (redirect === null)
    return missed("skipped", "redirect", "it redirects to something that is not a web address", { status });
  const isLockedOut = task.held && looksLikeLogin(redirect) && !looksLikeLogin(task.url);
  const found = isLockedOut
    ? missed("failed", "wall", `it now redirects to the login page ${redirect}`, { status, redirect })
    : missed("skipped", "redirect", `it redirects to ${redirect}`, { status, redirect, gone: true });
  return { ...found, setsCookie: headers["set-cookie"] !== undefined };
}

function isBlank({ document, links }: Digest): boolean {
  return document !== null && withoutAssets(links).length === 0 && !new StoredDocument(document.bytes).block(0);
}

function contentFound(
  request: ReadRequest,
  known: Known | null,
  digest: Digest,
  answer: { status: number; headers: Headers; bodyHash: string; recipeHash: string },
): Finding {
  const { task, profile, traps, force } = request;
  const { kind, links, linkDates, wall, body, rendered, document, linkTexts } = digest;
  const isListing = kind === "sitemap" || kind === "feed";
  // Many servers answer any path with a page.
  if (!isListing && (task.role === "guess" || (task.role === "listing" && !profile.boundary.covers(task.url)))) {
    return refused({ reason: "unsupported-type", detail: "it is announced as a feed or sitemap, and is neither" });
  }
  const old = known?.version;
  if (
    old?.kind === "page" &&
    old.wall === null &&
    old.textHash !== document?.textHash &&
    (!force || needsLogin(wall))
  ) {
    const notice = wall ? PASSING_WALLS[wall] : isBlank(digest) && "a page with no text";
    if (notice) return { ...missed("failed", "wall", `it now shows ${notice}`, { status: answer.status }), wall };
  }
  const barren = !isListing && kind !== "asset" && traps.isBarren(task.url, digest, known);
  const version = { kind, body, rendered, document, links, linkTexts, wall, ...answer };
  return finding({ outcome: { kind: "changed", version, barren }, kind, links, linkDates, barren, wall });
}
