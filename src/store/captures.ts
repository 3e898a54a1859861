import type { ContentKind } from "../extract/digest.ts";
import type { Headers } from "../extract/headers.ts";

/** A response whose body is stored. */
export interface Capture {
  url: string;
  kind: ContentKind;
  status: number;
  headers: Headers;
  fetchedAt: number;
}

export interface Redirect {
  from: string;
  to: string;
  /** 200 for a page that redirects by its markup, and null for such a file. */
  status: number | null;
  checkedAt: number;
}

/** What the web answered, less hidden pages. Blocks of other URLs are for the caller to heed. */
export interface CaptureStore {
  /** Those of `sources`, in the order of their URLs. */
  list(sources: readonly number[]): AsyncIterable<Capture[]>;
  /** Both are packed. Null if it has gone meanwhile. */
  body(url: string): Promise<{ body: Uint8Array; rendered: Uint8Array | null } | null>;
  redirects(): Promise<Redirect[]>;
}
