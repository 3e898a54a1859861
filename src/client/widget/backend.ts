// All that the dialog knows of where its hits come from. Each file in entries/ starts the dialog with one backend.

export interface Query {
  /** What is in the box. Its last word may be unfinished. */
  text: string;
  /** The tag's `data-filter`, or "". */
  filter: string;
  /** The host page's language tag, or "" if it has no valid one. */
  language: string;
}

export interface Hit {
  url: string;
  title: string;
  type: string;
  language: string;
  snippet: string;
  highlights: [start: number, end: number][];
  section: { title: string; url: string } | null;
  matched: "words" | "meaning" | "both";
  copies: string[];
  sender?: string;
  line?: number;
  nameOnly?: true;
}

/** The part of the library's `SearchResult` that the dialog shows. */
export interface Results {
  hits: Hit[];
  /** Matching pages, before copies fold. */
  total: number;
  totalIsExact: boolean;
  correction: string | null;
  corrected: boolean;
  excluded: string[];
  /** `index` is the hit's place in `hits`. */
  reportClick?(index: number): void;
}

export interface Backend {
  /** Rejects with a `SearchFailure`. Any other error counts as `failed`. */
  search(query: Query, range: { offset: number; limit: number }, signal: AbortSignal): Promise<Results>;
  /** It goes in an `href`, so it must never be a `javascript:` URL. */
  linkTo(hit: Hit): string;
  linkToAllResults?(query: Query): string;
  /** Called for an Enter that opens nothing, and when the box is emptied. Either ends a search. */
  reportEnd?(query: Query): void;
  /** Called each time that the dialog opens. */
  warmUp?(): void;
}

/**
 * - `unreachable`, `failed` and `busy` may pass, and the dialog tries again by itself.
 * - `refused` is for the owner to mend: this site may not use the search.
 * - `private` needs the reader to sign in.
 * - `invalid` is a query that cannot be searched for.
 */
export type FailureKind = "unreachable" | "failed" | "busy" | "refused" | "private" | "invalid";

interface Remedy {
  retryAfterMs?: number;
  /** Called within the reader's click, so that it may open a window. Resolves once they have signed in. */
  signIn?(): Promise<void>;
}

/** The message is for the owner, and goes to the console. Only that of an `invalid` query is shown to the reader. */
export class SearchFailure extends Error {
  readonly kind: FailureKind;
  readonly remedy: Remedy;

  constructor(kind: FailureKind, message: string, remedy: Remedy = {}) {
    super(message);
    this.kind = kind;
    this.remedy = remedy;
  }
}
