import { createHash } from "node:crypto";
import { AsyncIterReader } from "warcio";
import { entryOf } from "../../base/collections.ts";
import { firstHeader, type HttpHeaders } from "../../document/headers.ts";
import { normalizeUrl } from "../../url/normalize.ts";
import { decodeContent, looksUncompressed } from "../web/net/content-coding.ts";
import { FetchFailure } from "../web/net/failure.ts";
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
export interface WarcCapture extends Identity {
  status: number;
  headers: HttpHeaders;
  /** Why the record has only the start of the body. Null if it has all. */
  truncation: string | null;
  /** For a revisit: the capture that has the body. */
  original: Identity | null;
}

export type Revisit = WarcCapture & { original: Identity };

export function isRevisit(capture: WarcCapture): capture is Revisit {
  return capture.original !== null;
}

/** Null for a record that is about the archive or a request, or is of something that is no page. */
export function captureOf({ fields, http }: WarcRecord): WarcCapture | null {
  const type = firstHeader(fields, "warc-type")?.toLowerCase();
  const url = urlIn(fields, "warc-target-uri");
  if (url === null || !["response", "revisit", "resource", "conversion"].includes(type ?? "")) return null;
  const field = (name: string): string | null => firstHeader(fields, name) || null;
  const status = http?.status ?? 200;
  // The digest of a 304 may be that of its own empty body.
  const digest = status === 304 ? null : (field("warc-payload-digest")?.toUpperCase() ?? null);
  const dateIn = (name: string): number | null => Date.parse(field(name) ?? "") || null;
  const capture = { url, at: dateIn("warc-date"), id: field("warc-record-id"), digest, status };
  if (type !== "revisit") {
    const headers = http?.headers ?? { "content-type": fields["content-type"] };
    const truncation = field("warc-truncated") ?? (field("warc-segment-number") && "split into segments");
    return { ...capture, headers, truncation, original: null };
  }
  const original = {
    url: urlIn(fields, "warc-refers-to-target-uri") ?? url,
    at: dateIn("warc-refers-to-date"),
    id: field("warc-refers-to"),
    digest,
  };
  // A revisit may be marked as truncated just because it has no body.
  return { ...capture, headers: http?.headers ?? {}, truncation: null, original };
}

function urlIn(fields: HttpHeaders, name: string): string | null {
  // WARC 1.0 can be read as asking for angle brackets, and wget writes them.
  const text = Buffer.from(firstHeader(fields, name) ?? "", "latin1")
    .toString()
    .replace(/^<(.*)>$/, "$1");
  return /^file:\/\/\//i.test(text) ? (URL.parse(text)?.href ?? null) : normalizeUrl(text);
}

/** The payload without its chunks and its content coding. Throws a `FetchFailure` if it unpacks to over `maxBytes`. */
export async function decodePayload(payload: Buffer, headers: HttpHeaders, maxBytes: number): Promise<Buffer> {
  const isChunked = /chunked/i.test(String(headers["transfer-encoding"]));
  const whole = isChunked ? Buffer.from(await new AsyncIterReader([payload], null, true).readFully()) : payload;
  return decodeContent(whole, headers, maxBytes).catch((error) => {
    // Some crawlers store a body unpacked, and leave its header as it was.
    const isStoredUnpacked = error instanceof FetchFailure && error.reason === "unreadable" && looksUncompressed(whole);
    return isStoredUnpacked ? whole : Promise.reject(error);
  });
}

// A revisit record has no body. It points to the capture that has it, by record ID, by URL and date, or by digest.

const BASE_32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

/** The revisits whose originals are still to be found. */
export class UnresolvedWarcRevisits {
  readonly unsettled = new Set<Revisit>();
  readonly #byKey = new Map<string, Revisit[]>();

  add(revisit: Revisit): void {
    const { url, at, id, digest } = revisit.original;
    this.unsettled.add(revisit);
    const keys = isVague(revisit) ? [url] : [id, digest, at === null ? null : `${at} ${url}`];
    for (const key of keys) if (key !== null) entryOf(this.#byKey, key, () => []).push(revisit);
  }

  /** Those that point to this capture. One that names only a URL points to each earlier capture of it. */
  of({ url, at, id, digest, original, status }: WarcCapture): Revisit[] {
    if (original !== null || status < 200 || status > 299) return [];
    const keys = [url, id, digest, `${at} ${url}`, `${wholeSeconds(at ?? 0)} ${url}`];
    return [...new Set(keys.flatMap((key) => this.#byKey.get(key ?? "") ?? []))].filter((revisit) =>
      isVague(revisit) ? (at ?? 0) <= (revisit.at ?? Infinity) : this.unsettled.has(revisit),
    );
  }
}

/** Whether a stored body, captured at `fetchedAt`, is the one that `revisit` points to, and not another of that URL. */
export function pointsTo(revisit: Revisit, fetchedAt: number, body: Buffer): boolean {
  const { at, digest } = revisit.original;
  if (isVague(revisit)) return fetchedAt <= (revisit.at ?? Infinity);
  return at === fetchedAt || at === wholeSeconds(fetchedAt) || (digest !== null && hasDigest(body, digest));
}

/** What the revisit's URL gave, had its record held the original's payload. */
export function withOriginal(
  revisit: Revisit,
  original: Pick<WarcCapture, "status" | "headers" | "truncation">,
): WarcCapture {
  const { "content-encoding": coding, "transfer-encoding": transfer } = original.headers;
  // A 304 has only the headers that are new. Any other answer has all of its own.
  const inherited = revisit.status === 304 || !revisit.headers["content-type"] ? original.headers : {};
  const headers = { ...inherited, ...revisit.headers, "content-encoding": coding, "transfer-encoding": transfer };
  return { ...revisit, status: original.status, headers, truncation: original.truncation, original: null };
}

function isVague({ original: { at, id, digest } }: Revisit): boolean {
  return at === null && id === null && digest === null;
}

function wholeSeconds(ms: number): number {
  return ms - (ms % 1000);
}

/** `labelled` is an algorithm, a colon, and the digest in base 32 or in hexadecimal. */
function hasDigest(body: Buffer, labelled: string): boolean {
  const [, algorithm, value] = /^(MD5|SHA-?(?:1|256|512)):([A-Z\d]+)=*$/.exec(labelled) ?? [];
  if (!algorithm) return false;
  const digest = createHash(algorithm.replace("-", "")).update(body).digest();
  const bits = Array.from(digest, (byte) => byte.toString(2).padStart(8, "0")).join("");
  const base32 = bits.replace(/.{1,5}/g, (group) => BASE_32[Number.parseInt(group.padEnd(5, "0"), 2)]);
  return value === base32 || value === digest.toString("hex").toUpperCase();
}
