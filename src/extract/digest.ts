// Turns the bytes of one response into all that the crawl and the store need of it. This runs in a worker.
import { gunzipSync } from "node:zlib";
import { codeOf, messageOf } from "../base/errors.ts";
import { hashWords, shinglesOf } from "../text/shingles.ts";
import { compressBody } from "./body.ts";
import { readDirectives } from "./directives.ts";
import { type Document, newDocument, Unreadable } from "./document.ts";
import { extensionOfName, type FileType } from "./file-types.ts";
import { firstHeader, type Headers } from "./headers.ts";
import { decodeHtml } from "./html/decode.ts";
import { type HtmlPage, readHtml } from "./html/page.ts";
import { LinkCollector } from "./html/page-links.ts";
import type { Selectors } from "./html/selectors.ts";
import { languageTag } from "./language.ts";
import { encodeLinkTexts, LISTING, type Links, MAX_LISTING_BYTES, NOFOLLOW, UNSEEN, withoutAssets } from "./links.ts";
import { type Listing, parseListing } from "./listing.ts";
import { fileNameOf, fileTypeOf, type MediaType, parseMediaType } from "./media-type.ts";
import { type PackedDocument, packDocument } from "./packed-document.ts";
import { asTitle } from "./plain-text.ts";
import { readDocument } from "./readers.ts";
import { isStyleSheet } from "./references/assets.ts";
import { type Wall, wallOf } from "./walls.ts";

/** A source's say in how its pages are read. */
export interface Recipe extends Selectors {
  language: string;
  ignoreRobots: boolean;
  /** Whether a page's links take in its images, styles, scripts and fonts. */
  assets?: boolean;
  /** `EXTRACTION_VERSION`, which only counts towards the recipe's hash. */
  version?: number;
}

export interface DigestRequest {
  url: string;
  headers: Headers;
  body: Uint8Array;
  /** The page's markup after its scripts have run, which is read in place of the body. */
  rendered?: string;
  recipe: Recipe;
  /** Whether a list of URLs is to be taken as a sitemap, and not as a text. */
  expectListing: boolean;
  /** False leaves the digest's `body` empty, for a source that has the file anyway. */
  keepBody?: boolean;
  /** Reads nothing of the body, and gives a page with the file's name for a title and its extension for a type. */
  nameOnly?: boolean;
  /** Keeps the body, and reads no more of it than a style sheet's URLs. */
  asAsset?: boolean;
}

/** A `noindex` page is kept for its links, and an `asset` for mirrors and archives. */
export type ContentKind = "page" | "noindex" | "asset" | "sitemap" | "feed";

export interface Digest {
  kind: ContentKind;
  body: Uint8Array;
  rendered: Uint8Array | null;
  document: PackedDocument | null;
  links: Links;
  linkTexts: Uint8Array;
  /** A feed's date for each link. */
  linkDates: (number | null)[];
  /** Hashes of the words and of the three-word runs in its text, to tell whether it says anything new. */
  words: Uint32Array;
  shingles: Uint32Array;
  wall: Wall | null;
}

export type DigestResult =
  | Digest
  | { kind: "redirect"; url: string }
  | { kind: "unsupported"; detail: string }
  | { kind: "failed"; reason: Unreadable["reason"]; detail: string };

const MAX_HASHES = 4096;

export async function digest(request: DigestRequest): Promise<DigestResult> {
  try {
    return await read(request);
  } catch (error) {
    if (codeOf(error) === "ERR_BUFFER_TOO_LARGE")
      return { kind: "failed", reason: "too-large", detail: "it unpacks to more than 64 MiB" };
    return {
      kind: "failed",
      reason: error instanceof Unreadable ? error.reason : "unreadable",
      detail: messageOf(error),
    };
  }
}

async function read(request: DigestRequest): Promise<DigestResult> {
  const { url, headers, rendered, recipe } = request;
  const body = Buffer.from(request.body.buffer, request.body.byteOffset, request.body.length);
  if (request.nameOnly) return digestPage(namePage(request), request);
  const label = parseMediaType(firstHeader(headers, "content-type"));
  const { charset } = label;
  if (request.asAsset) return digestAsset(request, body, charset);
  const fileType = fileTypeOf(request);
  const listing = mayBeListing(request, label, fileType) ? parseListing(unzipped(body), url, charset) : null;
  if (listing) return digestListing(listing, body);
  if (!fileType) return { kind: "unsupported", detail: label.essence || "it has no media type" };

  if (fileType.format === "html") {
    const html = decodeHtml({ url, headers, body }, rendered);
    const page = await readHtml(html, url, recipe);
    if (url.startsWith("file:")) page.document.title ||= asTitle(fileNameOf(url, headers));
    if (recipe.assets) (await import("./references/asset-links.ts")).addPageAssets(page.links, html, url);
    return page.redirect === null ? digestPage(page, request) : { kind: "redirect", url: page.redirect };
  }
  const name = fileNameOf(url, headers);
  // Source code goes by its own extension, since a header and a program share a media type.
  const isOwnType = fileType.format === "code" && fileType.extensions.includes(extensionOfName(name));
  const type = isOwnType ? extensionOfName(name) : fileType.extensions[0];
  const { links, ...parts } = await readDocument(fileType.format, { url, body, charset, type });
  const document = newDocument(type, { ...parts, title: asTitle(parts.title ?? "") || asTitle(name) });
  return digestPage(pageOf(document, links), request);
}

/** Servers label sitemaps and feeds in every way. A folder's files are never taken for them. */
function mayBeListing({ url, expectListing }: DigestRequest, label: MediaType, fileType?: FileType): boolean {
  if (url.startsWith("file:")) return false;
  const isDocument = fileType !== undefined && fileType.format !== "html";
  return expectListing || !isDocument || (label.format === "unlabelled" && fileType.extensions[0] === "xml");
}

function unzipped(body: Buffer): Buffer {
  return body[0] === 0x1f && body[1] === 0x8b ? gunzipSync(body, { maxOutputLength: MAX_LISTING_BYTES }) : body;
}

function namePage({ url, headers, recipe }: DigestRequest): HtmlPage {
  const name = fileNameOf(url, headers);
  return pageOf(newDocument(extensionOfName(name) || "file", { title: asTitle(name), language: recipe.language }));
}

function pageOf(document: Document, links = new LinkCollector()): HtmlPage {
  return { document, links, robots: [], redirect: null, hasScripts: false };
}

async function digestPage(page: HtmlPage, request: DigestRequest): Promise<Digest> {
  const { headers, body, rendered, recipe, keepBody = true } = request;
  const { document, links } = page;
  const { noindex, nofollow } = readDirectives(
    recipe.ignoreRobots ? [] : page.robots.concat(headers["x-robots-tag"] ?? []),
  );
  document.language ||= languageTag(firstHeader(headers, "content-language"));
  return {
    kind: noindex ? "noindex" : "page",
    body: keepBody ? compressBody(body) : new Uint8Array(),
    rendered: rendered === undefined ? null : compressBody(Buffer.from(rendered)),
    document: noindex ? null : await packDocument(document, recipe.language),
    links: nofollow
      ? { urls: links.links.urls, flags: links.links.flags.map((flags) => flags | NOFOLLOW) }
      : links.links,
    linkTexts: encodeLinkTexts(links.texts),
    linkDates: [],
    ...hashesOf(document),
    wall: document.type === "html" ? wallOf(document, page.hasScripts && withoutAssets(links.links).length < 3) : null,
  };
}

function digestListing({ kind, items }: Listing, body: Buffer): Digest {
  const dates = new Map(items.map(({ url, date }) => [url, date]));
  const urls = [...dates.keys()];
  const links = { urls, flags: urls.map(() => (kind === "index" ? UNSEEN | LISTING : UNSEEN)) };
  return { ...withoutText(kind === "feed" ? "feed" : "sitemap", body, links), linkDates: [...dates.values()] };
}

async function digestAsset({ url, headers }: DigestRequest, body: Buffer, charset?: string): Promise<Digest> {
  const used = new LinkCollector();
  if (isStyleSheet(url, headers))
    (await import("./references/asset-links.ts")).addStyleAssets(used, body, charset, url);
  return withoutText("asset", body, used.links);
}

function withoutText(kind: ContentKind, body: Buffer, links: Links): Digest {
  return {
    kind,
    body: compressBody(body),
    rendered: null,
    document: null,
    links,
    linkTexts: encodeLinkTexts([]),
    linkDates: [],
    words: new Uint32Array(),
    shingles: new Uint32Array(),
    wall: null,
  };
}

function hashesOf({ title, blocks }: Document): Pick<Digest, "words" | "shingles"> {
  const words = hashWords([title, ...blocks.map(({ text }) => text)], MAX_HASHES);
  return { words, shingles: shinglesOf(words) };
}
