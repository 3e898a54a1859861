import { type Backend, type Hit, type Query, type Results, SearchFailure } from "./backend.ts";

const HITS_AT_A_TIME = 8;
/** The most that a search gives, with its offset. */
const MAX_HITS = 1000;
const TYPING_PAUSE_MS = 70;
/** The last query's hits stay this long, so that the list does not blink at each key. */
const STALE_HITS_MS = 400;
/** Each further try waits this much longer, so that a slow search still gets through. */
const TIMEOUT_MS = 8000;
const RETRY_MS = { least: 1000, most: 15_000 };

export interface ListedHit extends Hit {
  reportClick(): void;
}

/** What the dialog shows. With neither results nor a failure, the box is empty or the search is taking a while. */
export interface SearchState {
  query: Query;
  hits: ListedHit[];
  /** The latest answer for `query`. */
  results?: Results;
  hasMore?: boolean;
  failure?: SearchFailure;
}

function toFailure(error: unknown): SearchFailure {
  return error instanceof SearchFailure ? error : new SearchFailure("failed", String(error));
}

/** Runs the search for what is in the box: after a pause in the typing, within a time limit, and again if it fails. */
export class SearchRunner {
  state: SearchState = { query: { text: "", filter: "", language: "" }, hits: [] };
  /** Whether `state` is about to be replaced, for another query. */
  isPending = false;
  readonly #backend: Backend;
  readonly #onChange: () => void;
  #query = this.state.query;
  #attempt = new AbortController();
  #nextTimer?: number;
  #staleTimer?: number;
  #isFetching = false;

  constructor(backend: Backend, onChange: () => void) {
    this.#backend = backend;
    this.#onChange = onChange;
  }

  /** Does nothing if it is the query that was last asked for. */
  search(query: Query): void {
    const { text, filter, language } = this.#query;
    const isSameScope = query.filter === filter && query.language === language;
    if (isSameScope && query.text === text) return;
    this.#query = query;
    this.#cancel();
    this.isPending = query.text.trim() !== "";
    if (!this.isPending || !isSameScope) this.#show({ query, hits: [] });
    else this.#staleTimer ??= setTimeout(() => this.#show({ query: this.#query, hits: [] }), STALE_HITS_MS);
    if (this.isPending) this.#nextTimer = setTimeout(() => this.#fetch(0), TYPING_PAUSE_MS);
  }

  /** Takes up a search that failed or was paused. */
  resume(): void {
    if (!this.#isFetching && (this.isPending || this.state.failure)) void this.#fetch(0);
  }

  /** As `resume`, when the reader asks for it, who then sees that something happens. */
  retry(): void {
    if (!this.state.failure) return;
    this.isPending ||= this.state.hits.length === 0;
    this.#show(this.isPending ? { query: this.#query, hits: [] } : { ...this.state, failure: undefined });
    void this.#fetch(0);
  }

  showMore(): void {
    if (this.state.hasMore && !this.isPending && !this.#isFetching) void this.#fetch(0);
  }

  pause(): void {
    this.#cancel();
    if (this.isPending) this.#show({ query: this.#query, hits: [] });
  }

  #cancel(): void {
    clearTimeout(this.#nextTimer);
    this.#attempt.abort();
    this.#isFetching = false;
  }

  #show(state: SearchState): void {
    clearTimeout(this.#staleTimer);
    this.#staleTimer = undefined;
    this.state = state;
    this.#onChange();
  }

  async #fetch(failures: number): Promise<void> {
    this.#cancel();
    const attempt = new AbortController();
    this.#attempt = attempt;
    this.#isFetching = true;
    const query = this.#query;
    const before = this.isPending ? { query, hits: [] } : this.state;
    let timer: number | undefined;
    const timeout = new Promise<never>((_, reject) => {
      const failure = new SearchFailure("unreachable", "the search did not answer in time");
      timer = setTimeout(reject, TIMEOUT_MS * (failures + 1), failure);
    });
    const after = await Promise.race([this.#withNextHits(before, attempt.signal), timeout]).catch(
      (error): SearchState => ({ ...before, failure: toFailure(error) }),
    );
    clearTimeout(timer);
    if (attempt.signal.aborted) return;
    this.#cancel();
    this.isPending = false;
    if (after.failure) this.#onFailure(after.failure, failures);
    this.#show(after);
  }

  async #withNextHits({ query, hits: earlier }: SearchState, signal: AbortSignal): Promise<SearchState> {
    const offset = earlier.length;
    const limit = Math.min(HITS_AT_A_TIME, MAX_HITS - offset);
    const results = await this.#backend.search(query, { offset, limit }, signal);
    const added = results.hits
      .map((hit, i) => ({ ...hit, reportClick: () => results.reportClick?.(i) }))
      // The index may have changed since the earlier hits.
      .filter(({ url }) => !earlier.some((hit) => hit.url === url));
    const hits = [...earlier, ...added];
    const isFull = results.hits.length === limit && added.length > 0;
    const hasMore = isFull && hits.length < MAX_HITS && (!results.totalIsExact || pagesOf(hits) < results.total);
    return { query, hits, results, hasMore };
  }

  #onFailure({ kind, message, remedy }: SearchFailure, failures: number): void {
    if (kind === "invalid") return;
    if (message !== this.state.failure?.message) console.warn(`itsy: ${message}`);
    if (kind === "refused" || kind === "private") return;
    const backoff = Math.min(RETRY_MS.least * 2 ** failures, RETRY_MS.most);
    this.#nextTimer = setTimeout(() => this.#fetch(failures + 1), Math.max(backoff, remedy.retryAfterMs ?? 0));
  }
}

/** How many matching pages these hits stand for. */
export function pagesOf(hits: readonly Hit[]): number {
  return hits.reduce((sum, { copies }) => sum + 1 + copies.length, 0);
}
