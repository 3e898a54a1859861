/** A `folder` may be a single file. `program` holds what `put` has brought, and is never crawled. */
export type SourceKind = "web" | "folder" | "archive" | "records" | "program";

export interface Source {
  id: number;
  kind: SourceKind;
  /** The normalised URL, or the absolute path, by which it is known. */
  seed: string;
  name: string;
  /** The options that it remembers. The store does not look inside. */
  options: Record<string, unknown>;
  /** The URL of the folder that its scope is built around. Null until its seed has been read. */
  root: string | null;
  /** Whether its seed is a feed or a sitemap. */
  isListing: boolean;
  /** When its latest crawl began. */
  startedAt: number | null;
  /** Null while that crawl is unfinished. */
  finishedAt: number | null;
  /** Why that crawl failed. */
  error: string | null;
}

export interface SourceStore {
  list(): Promise<Source[]>;
  /** Adds the source, or replaces the one with its seed. */
  save(source: Omit<Source, "id">): Promise<Source>;
  /** Forgets a source. Returns how many pages went with it. */
  remove(id: number): Promise<number>;
}
