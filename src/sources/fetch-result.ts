import type { Interstitial } from "../document/interstitials.ts";
import type { Links } from "../document/links.ts";
import type { ContentKind } from "../formats/parse-response.ts";
import type { Cause, Miss, UrlRecord, Visit } from "../storage/visits.ts";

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

export function fetchResult(parts: Partial<FetchResult>): FetchResult {
  const nothing = {
    outcome: null,
    refusal: null,
    kind: null,
    miss: null,
    linkDates: [],
    redundant: false,
    interstitial: null,
    setsCookie: false,
  };
  return { ...nothing, links: { urls: [], flags: [] }, ...parts };
}

export function refused(refusal: Cause): FetchResult {
  return fetchResult({ refusal });
}

/** Unless `more` says that it is gone, a page that was at this URL stays. */
export function missed(kind: Miss["kind"], reason: string, detail: string, more: Partial<Miss> = {}): FetchResult {
  const miss = { kind, reason, detail, status: null, redirect: null, gone: false, ...more };
  return fetchResult({ outcome: miss, miss });
}
