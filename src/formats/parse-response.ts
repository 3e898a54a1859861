// Parses one response into everything that the crawler and the store need. This runs in a worker.

import { gunzipSync } from "node:zlib";
import { codeOf, messageOf } from "../base/errors.ts";
import { compressBody } from "../document/body.ts";
import {
  type Document,
  type Image,
  type NameOnlyCause,
  newDocument,
  UnreadableDocumentError,
} from "../document/document.ts";
import { firstHeader, type HttpHeaders } from "../document/headers.ts";
import { type Interstitial, interstitialOf } from "../document/interstitials.ts";
import { languageTag } from "../document/language.ts";
import { INVISIBLE, LISTING, NOFOLLOW } from "../document/link-flags.ts";
import { encodeLinkTexts, type Links, MAX_LISTING_BYTES, withoutAssets } from "../document/links.ts";
import { type PackedDocument, packDocument, unpackBlocks, withPackedBlocks } from "../document/packed-document.ts";
import { asTitle } from "../document/plain-text.ts";
import { containerFormatOfName } from "./containers/container-types.ts";
import { containerInResponse, declaredFormatOf } from "./containers/response.ts";
import type { Converter } from "./converter.ts";
import { readDirectives } from "./directives.ts";
import { extensionOfName, type FileType } from "./file-types.ts";
import { fromTop } from "./from-top.ts";
import { type HtmlPage, readHtml } from "./html/page.ts";
import { LinkCollector } from "./html/page-links.ts";
import type { Selectors } from "./html/selectors.ts";
import { htmlSourceOf } from "./html/source.ts";
import { type Listing, parseListing } from "./listing.ts";
import { fileNameOf, fileTypeOf, type MediaType, parseMediaType } from "./media-type.ts";
import { isPictureToRead, pictureScanOf, unreadPicture } from "./ocr/picture-scan.ts";
import { unreadScan } from "./ocr/scan-document.ts";
import { readDocument } from "./readers.ts";
import { isStyleSheet } from "./references/assets.ts";

/** A source's options for extraction. */
export interface ExtractOptions extends Selectors {
  language: string;
  ignoreRobots: boolean;
  /** Whether a page's links include its images, styles, scripts and fonts. */
  assets?: boolean;
  /** Whether documents and attachments that are keys or credentials are read too. */
  secrets?: true;
  /** The languages in which scans are to be read. With them, a picture is a document. */
  ocr?: string;
  /** `EXTRACTION_VERSION`. The parser ignores it; it is here to change the hash of these options. */
  version?: number;
}

export interface ParseRequest {
  url: string;
  headers: HttpHeaders;
  body: Uint8Array;
  /** The page's markup after its scripts have run, which is read in place of the body. */
  rendered?: string;
  extractOptions: ExtractOptions;
  /** Whether a list of URLs is to be taken as a sitemap, and not as a text. */
  expectListing: boolean;
  /** False leaves the result's `body` empty, for a source that can read the file again. */
  keepBody?: boolean;
  /** Skips the body, and gives a document with the file's name as its title and the extension as its type. */
  nameOnly?: NameOnlyCause;
  /** The picture that the file is, if it is one. */
  images?: Image[];
  /** The `file:` URL of the folder that the file was found in or under. */
  top?: string;
  /** The command that reads it, in place of any reader. */
  converter?: Converter;
  /** What that command has printed. The `ParserPool` sets it. */
  converted?: Uint8Array;
  /** Stores the body without extracting text. Only a style sheet's URLs are parsed. */
  asAsset?: boolean;
  /** Skips the body, and gives the page of a container whose members the caller reads. */
  isContainer?: boolean;
  /** Drops its links and images, as for a file out of an archive on the web, whose neighbours have no address there. */
  isDetached?: boolean;
  /** Gives only the names of a message's attachments. */
  skipsAttachments?: boolean;
}

/** A `noindex` page is kept for its links, and an `asset` for mirrors and archives. */
export type ContentKind = "page" | "noindex" | "asset" | "sitemap" | "feed";

export interface ParsedResponse {
  kind: ContentKind;
  body: Uint8Array;
  rendered: Uint8Array | null;
  document: PackedDocument | null;
  links: Links;
  linkTexts: Uint8Array;
  /** A feed's date for each link. */
  linkDates: (number | null)[];
  /** Hashes of its words and of its three-word shingles, to detect pages with no new text. */
  words: Uint32Array;
  shingles: Uint32Array;
  interstitial: Interstitial | null;
}

export type ParseResult =
  | ParsedResponse
  | { kind: "redirect"; url: string }
  | { kind: "unsupported"; detail: string }
  | { kind: "failed"; reason: UnreadableDocumentError["reason"]; detail: string };

export async function parseResponse(request: ParseRequest): Promise<ParseResult> {
  try {
    return await read(request);
  } catch (error) {
    if (codeOf(error) === "ERR_BUFFER_TOO_LARGE")
      return { kind: "failed", reason: "too-large", detail: "it unpacks to more than 64 MiB" };
    return {
      kind: "failed",
      reason: error instanceof UnreadableDocumentError ? error.reason : "unreadable",
      detail: messageOf(error),
    };
  }
}

async function read(request: ParseRequest): Promise<ParseResult> {
  const { url, headers, rendered, extractOptions } = request;
  const body = Buffer.from(request.body.buffer, request.body.byteOffset, request.body.length);
  if (request.nameOnly) return pageResult(nameOnlyPage(request), request);
  if (request.isContainer) return pageResult(containerPage(request), request);
  const label = parseMediaType(firstHeader(headers, "content-type"));
  const { charset } = label;
  if (request.asAsset) return assetResult(request, body, charset);
  if (request.converted) return pageResult(await convertedPage(request, request.converted), request);
  const fileType = fileTypeOf(request);
  if (!fileType && isPictureToRead(request)) return pictureResult(request, body);
  const isContainer = request.keepBody !== false && isContainerResponse(request, fileType);
  const mayList = mayBeListing(request, label, fileType) && (!isContainer || mayBePackedListing(request));
  const listing = mayList ? await parseListing(unzipped(body), url, charset) : null;
  if (listing) return listingResult(listing, body);
  if (isContainer) return pageResult(containerPage(request), request);
  if (!fileType) return { kind: "unsupported", detail: label.essence || "it has no media type" };

  if (fileType.format === "html") {
    const response = { url, headers, body, rendered };
    const fallbackTitle = url.startsWith("file:") || request.isDetached ? asTitle(fileNameOf(url, headers)) : "";
    const page = await readHtml(htmlSourceOf(response), url, extractOptions, fallbackTitle);
    if (extractOptions.assets) (await import("./references/asset-links.ts")).addPageAssets(page.links, response);
    return page.redirect === null ? pageResult(page, request) : { kind: "redirect", url: page.redirect };
  }
  const name = fileNameOf(url, headers);
  // Source code keeps its own extension as its type, since `.c` and `.h` share a media type.
  const isOwnType = fileType.format === "code" && fileType.extensions.includes(extensionOfName(name));
  const type = isOwnType ? extensionOfName(name) : fileType.extensions[0];
  const { skipsAttachments } = request;
  const file = { url, body, charset, type, takesSecrets: extractOptions.secrets, skipsAttachments };
  const { links, ...parts } = await readDocument(fileType.format, file);
  const document = newDocument(type, { ...parts, title: asTitle(parts.title ?? "") || asTitle(name) });
  if (parts.scan) Object.assign(document, unreadScan(parts.scan.pages, parts.blocks.length > 0, extractOptions.ocr));
  if (document.blocks.length === 0 && !parts.title && !parts.description)
    document.nameOnly ??= { reason: "empty", detail: "it has no text" };
  return pageResult(pageOf(document, links), request);
}

/** Sitemaps and feeds are served with all kinds of media type. Local files are never treated as either. */
function mayBeListing(
  { url, expectListing, isDetached }: ParseRequest,
  label: MediaType,
  fileType?: FileType,
): boolean {
  if (url.startsWith("file:") || isDetached) return false;
  const isDocument = fileType !== undefined && fileType.format !== "html";
  return expectListing || !isDocument || (label.format === "unlabelled" && fileType.extensions[0] === "xml");
}

/** An Office file is a zip too. */
function isContainerResponse(request: ParseRequest, fileType?: FileType): boolean {
  return (fileType === undefined || fileType.format === "text") && containerInResponse(request) !== null;
}

function mayBePackedListing({ url, headers }: ParseRequest): boolean {
  return !/\.(?:tar\.gz|tgz|mbox\.gz)$/i.test(fileNameOf(url, headers));
}

function containerPage({ url, headers, extractOptions: { language } }: ParseRequest): HtmlPage {
  const name = fileNameOf(url, headers);
  // Only a mailbox is opened whatever its name.
  const type = containerFormatOfName(name) ? extensionOfName(name) : (declaredFormatOf(url, headers) ?? "mbox");
  return pageOf(newDocument(type, { title: asTitle(name), language, isContainer: true }));
}

function unzipped(body: Buffer): Buffer {
  return body[0] === 0x1f && body[1] === 0x8b ? gunzipSync(body, { maxOutputLength: MAX_LISTING_BYTES }) : body;
}

async function pictureResult(request: ParseRequest, body: Buffer): Promise<ParseResult> {
  const parts = pictureScanOf(body, fileNameOf(request.url, request.headers), request.extractOptions.ocr);
  return parts ? pageResult(nameOnlyPage(request, parts), request) : { kind: "unsupported", detail: "an icon" };
}

function nameOnlyPage(request: ParseRequest, parts = unreadPicture(request)): HtmlPage {
  const { url, headers, extractOptions, images = [], nameOnly } = request;
  const name = fileNameOf(url, headers);
  return pageOf(
    newDocument(extensionOfName(name) || "file", {
      title: asTitle(name),
      language: extractOptions.language,
      images,
      nameOnly,
      ...parts,
    }),
  );
}

async function convertedPage({ url, headers, converter }: ParseRequest, text: Uint8Array): Promise<HtmlPage> {
  const { blocks } = await readDocument("text", { url, body: Buffer.from(text), charset: undefined, type: "txt" });
  const nameOnly = blocks.length === 0 ? { reason: "empty", detail: "its command prints no text" } : undefined;
  return pageOf(newDocument(converter?.type ?? "file", { title: asTitle(fileNameOf(url, headers)), blocks, nameOnly }));
}

function pageOf(document: Document, links = new LinkCollector()): HtmlPage {
  return { document: withPackedBlocks(document), links, robots: [], redirect: null, hasScripts: false };
}

async function pageResult(page: HtmlPage, request: ParseRequest): Promise<ParsedResponse> {
  const { headers, body, rendered, extractOptions, keepBody = true, top } = request;
  const { document } = page;
  const links = request.isDetached ? new LinkCollector() : page.links;
  if (request.isDetached) Object.assign(document, { images: [], canonical: null, translationOf: undefined });
  const { blocks } = document;
  const { noindex, nofollow } = readDirectives(
    extractOptions.ignoreRobots ? [] : page.robots.concat(headers["x-robots-tag"] ?? []),
  );
  if (top !== undefined) for (const image of document.images) image.url = fromTop(image.url, top);
  document.language ||= languageTag(firstHeader(headers, "content-language"));
  return {
    kind: noindex ? "noindex" : "page",
    body: keepBody ? compressBody(body) : new Uint8Array(),
    rendered: rendered === undefined ? null : compressBody(Buffer.from(rendered)),
    document: noindex ? null : await packDocument(document, extractOptions.language),
    links: nofollow
      ? { urls: links.links.urls, flags: links.links.flags.map((flags) => flags | NOFOLLOW) }
      : links.links,
    linkTexts: encodeLinkTexts(links.texts),
    linkDates: [],
    words: blocks.words,
    shingles: blocks.shingles,
    interstitial:
      document.type === "html"
        ? interstitialOf(
            document,
            { ...blocks, read: () => unpackBlocks(blocks) },
            page.hasScripts && withoutAssets(links.links).length < 3,
          )
        : null,
  };
}

function listingResult({ kind, items }: Listing, body: Buffer): ParsedResponse {
  const dates = new Map(items.map(({ url, date }) => [url, date]));
  const urls = [...dates.keys()];
  const links = { urls, flags: urls.map(() => (kind === "index" ? INVISIBLE | LISTING : INVISIBLE)) };
  return { ...resultWithoutText(kind === "feed" ? "feed" : "sitemap", body, links), linkDates: [...dates.values()] };
}

async function assetResult({ url, headers }: ParseRequest, body: Buffer, charset?: string): Promise<ParsedResponse> {
  const used = new LinkCollector();
  if (isStyleSheet(url, headers))
    (await import("./references/asset-links.ts")).addStyleAssets(used, body, charset, url);
  return resultWithoutText("asset", body, used.links);
}

function resultWithoutText(kind: ContentKind, body: Buffer, links: Links): ParsedResponse {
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
    interstitial: null,
  };
}
