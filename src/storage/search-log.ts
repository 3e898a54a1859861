export interface LoggedSearch {
  /** Random. With `at`, it tells a search that has gone on from a new one. */
  id: number;
  at: number;
  query: string;
  hits: number;
  tookMs: number;
  /** The URLs of the hits that were opened. */
  clicked: string[];
}

/** From `since` up to, and without, `until`. */
export interface Period {
  since: number;
  until: number;
}

export interface Figures {
  searches: number;
  /** Searches in which a hit was opened. */
  clicked: number;
  /** From 0 to 1. */
  clickThrough: number;
  withoutHits: number;
  medianMs: number;
  p95Ms: number;
}

export const NO_FIGURES: Figures = { searches: 0, clicked: 0, clickThrough: 0, withoutHits: 0, medianMs: 0, p95Ms: 0 };

export interface DayFigures extends Figures {
  /** In UTC, as 2026-03-01. */
  day: string;
}

export interface QueryCount {
  query: string;
  searches: number;
  clicked: number;
}

export interface SearchReport extends Figures {
  topQueries: QueryCount[];
  noHits: QueryCount[];
  /** Queries that had hits, of which nobody opened one. */
  noClick: QueryCount[];
  topPages: { url: string; clicks: number }[];
  /** Only those with a search. */
  days: DayFigures[];
}
