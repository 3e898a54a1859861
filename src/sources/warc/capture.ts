import { AsyncIterReader } from "warcio";
import { decodeContent, looksUncompressed } from "../../crawl/net/content-coding.ts";
import { FetchFailure } from "../../crawl/net/failure.ts";
import { firstHeader, type Headers } from "../../extract/headers.ts";
import { normalizeUrl } from "../../url/normalize.ts";
import type { WarcRecord } from "./records.ts";

/** What tells one capture from all others. Each is null if the record does not give it. */
interface Identity {
  url: string;
  at: number | null;
  id: string | null;
  /** Of the payload, in upper case. */
  digest: string | null;
}

/** What a record says that a URL gave. */
export interface Capture extends Identity {
  status: number;
  headers: Headers;
  /** Why the record has only the start of the body. Null if it has all. */
  truncation: string | null;
  /** For a revisit: the capture that has the body. */
  original: Identity | null;
}

export type Revisit = Capture & { original: Identity };

export function isRevisit(capture: Capture): capture is Revisit {
  return capture.original !== null;
}

/** Null for a record that is about the archive or a request, or is of something that is no page. */
export function captureOf({ fields, http }: WarcRecord): Capture | null {
  const type = firstHeader(fields, "warc-type")?.toLowerCase();
  const url = urlIn(fields, "warc-target-uri");
  if (url === null || !["response", "revisit", "resource", "conversion"].includes(type ?? "")) return null;
  const field = (name: string): string | null => firstHeader(fields, name) || null;
  const status = http?.status ?? 200;
  // The digest of a 304 may be that of its own empty body.
  const digest = status === 304 ? null : (field("warc-payload-digest")?.toUpperCase() ?? null);
  const capture = {
    url,
    at: Date.parse(field("warc-date") ?? "") || null,
    id: field("warc-record-id"),
    digest,
    status,
  };
  if (type !== "revisit") {
    const headers = http?.headers ?? { "content-type": fields["content-type"] };
    const truncation = field("warc-truncated") ?? (field("warc-segment-number") && "split into segments");
    return { ...capture, headers, truncation, original: null };
  }
  const original = {
    url: urlIn(fields, "warc-refers-to-target-uri") ?? url,
    at: Date.parse(field("warc-refers-to-date") ?? "") || null,
    id: field("warc-refers-to"),
    digest,
  };
  // A revisit may be marked as truncated just because it has no body.
  return { ...capture, headers: http?.headers ?? {}, truncation: null, original };
}

function urlIn(fields: Headers, name: string): string | null {
  // WARC 1.0 can be read as asking for angle brackets, and wget writes them.
  const text = Buffer.from(firstHeader(fields, name) ?? "", "latin1")
    .toString()
    .replace(/^<(.*)>$/, "$1");
  return /^file:\/\/\//i.test(text) ? (URL.parse(text)?.href ?? null) : normalizeUrl(text);
}

/** The payload without its chunks and its content coding. Throws a `FetchFailure` if it unpacks to over `maxBytes`. */
export async function bodyOf(payload: Buffer, headers: Headers, maxBytes: number): Promise<Buffer> {
  const isChunked = /chunked/i.test(String(headers["transfer-encoding"]));
  const whole = isChunked ? Buffer.from(await new AsyncIterReader([payload], null, true).readFully()) : payload;
  return decodeContent(whole, headers, maxBytes).catch((error) => {
    // Some crawlers store a body unpacked, and leave its header as it was.
    const isStoredUnpacked = error instanceof FetchFailure && error.reason === "unreadable" && looksUncompressed(whole);
    return isStoredUnpacked ? whole : Promise.reject(error);
  });
}
