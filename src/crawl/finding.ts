import type { ContentKind } from "../extract/digest.ts";
import type { Links } from "../extract/links.ts";
import type { Wall } from "../extract/walls.ts";
import type { Cause, Known, Miss, Visit } from "../store/crawl.ts";

/** What a visit learnt of a URL, from the network or from the store. */
export interface Finding extends Omit<Visit, "entry"> {
  /** Null if it gave no content. */
  kind: ContentKind | null;
  miss: Known["miss"];
  links: Links;
  linkDates: readonly (number | null)[];
  barren: boolean;
  wall: Wall | null;
  setsCookie: boolean;
}

export function finding(parts: Partial<Finding>): Finding {
  const nothing = {
    outcome: null,
    refusal: null,
    kind: null,
    miss: null,
    linkDates: [],
    barren: false,
    wall: null,
    setsCookie: false,
  };
  return { ...nothing, links: { urls: [], flags: [] }, ...parts };
}

export function refused(refusal: Cause): Finding {
  return finding({ refusal });
}

/** Unless `more` says that it is gone, a page that was at this URL stays. */
export function missed(kind: Miss["kind"], reason: string, detail: string, more: Partial<Miss> = {}): Finding {
  const miss = { kind, reason, detail, status: null, redirect: null, gone: false, ...more };
  return finding({ outcome: miss, miss });
}
