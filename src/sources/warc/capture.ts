import { AsyncIterReader } from "warcio";
import { decodeContent } from "../../crawl/net/content-coding.ts";
import { FetchFailure } from "../../crawl/net/failure.ts";
import { firstHeader, type Headers } from "../../extract/headers.ts";
import { normalizeUrl } from "../../url/normalize.ts";
import type { WarcRecord } from "./records.ts";

/** What a record says that a URL gave. */
export interface Capture {
  url: string;
  /** Null if the record has no date. */
  at: number | null;
  status: number;
  headers: Headers;
  /** For a revisit: the URL whose earlier record has the body. */
  sameAs: string | null;
}

/** Null for a record that is about the archive or a request, or is of something that is no page. */
export function captureOf({ fields, http }: WarcRecord): Capture | null {
  const type = firstHeader(fields, "warc-type")?.toLowerCase();
  const url = urlIn(fields, "warc-target-uri");
  if (url === null || !["response", "revisit", "resource", "conversion"].includes(type ?? "")) return null;
  return {
    url,
    at: Date.parse(firstHeader(fields, "warc-date") ?? "") || null,
    status: http?.status ?? 200,
    headers: http?.headers ?? { "content-type": fields["content-type"] },
    sameAs: type === "revisit" ? (urlIn(fields, "warc-refers-to-target-uri") ?? url) : null,
  };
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
    const isStoredUnpacked = error instanceof FetchFailure && error.reason === "unreadable" && whole[0] !== 0x1f;
    return isStoredUnpacked ? whole : Promise.reject(error);
  });
}
