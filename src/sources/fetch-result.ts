import { EXTRACTION_HEADERS } from "../document/headers.ts";
import type { Interstitial } from "../document/interstitials.ts";
import type { Links } from "../document/links.ts";
import type { ContentKind, ParsedResponse } from "../formats/parse-response.ts";
import type { Cause, CrawlEntry, Miss, UrlRecord, UrlRole, Version, Visit } from "../storage/visits.ts";

/** What is stored of a response beside its content. */
export type ResponseHead = Pick<Version, "status" | "headers" | "bodyHash" | "optionsHash">;

/** What a visit found at a URL, on the network or in the store. */
export interface FetchResult extends Omit<Visit, "entry"> {
  /** Null if it gave no content. */
  kind: ContentKind | null;
  miss: UrlRecord["miss"];
  links: Links;
  linkDates: readonly (number | null)[];
  redundant: boolean;
  interstitial: Interstitial | null;
  setsCookie: boolean;
}

export function fetchResult(parts: Partial<Omit<FetchResult, "at" | "file">>): FetchResult {
  return {
    outcome: parts.outcome ?? null,
    refusal: parts.refusal ?? null,
    kind: parts.kind ?? null,
    miss: parts.miss ?? null,
    links: parts.links ?? { urls: [], flags: [] },
    linkDates: parts.linkDates ?? [],
    redundant: parts.redundant ?? false,
    interstitial: parts.interstitial ?? null,
    setsCookie: parts.setsCookie ?? false,
  };
}

export function refused(refusal: Cause): FetchResult {
  return fetchResult({ refusal });
}

/** Unless `more` says that it is gone, a page that was at this URL stays. */
export function miss(kind: Miss["kind"], reason: string, detail: string, more: Partial<Miss> = {}): Miss {
  return { kind, reason, detail, status: null, redirect: null, gone: false, ...more };
}

export const UNKNOWN_TYPE = miss("skipped", "unsupported-type", "itsy does not read this type of file", { gone: true });

export function missed(...cause: Parameters<typeof miss>): FetchResult {
  const outcome = miss(...cause);
  return fetchResult({ outcome, miss: outcome });
}

/** An entry that no redundant page has led to. */
export function newEntry(source: number, url: string, role: UrlRole = "page", depth = 0): CrawlEntry {
  return { source, url, role, depth, redundantRun: 0 };
}

export function versionOf(parsed: ParsedResponse, head: ResponseHead): Version {
  const { kind, body, rendered, document, links, linkTexts, interstitial } = parsed;
  const { status, headers, bodyHash, optionsHash } = head;
  return { kind, body, rendered, document, links, linkTexts, interstitial, status, headers, bodyHash, optionsHash };
}

/** Whether parsing the response would only give the `old` version again. */
export function isUnchanged(old: UrlRecord["version"] | undefined, head: ResponseHead): boolean {
  if (old?.bodyHash !== head.bodyHash || old.optionsHash !== head.optionsHash) return false;
  return EXTRACTION_HEADERS.every((name) => String(old.headers[name]) === String(head.headers[name]));
}
