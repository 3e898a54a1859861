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
  /** Whether it has left the configuration file, which hides its pages. `save` does not change this. */
  isUnlisted?: boolean;
}

/** A source that was removed while a configuration file still listed it. Its seed may hold a token, and is not kept. */
export interface Removal {
  seedHash: string;
  config: string;
}

export interface SourceStore {
  list(): Promise<Source[]>;
  /** Adds the source, or replaces the one with its seed. */
  save(source: Omit<Source, "id">): Promise<Source>;
  /** Forgets a source. Returns how many pages went with it. */
  remove(id: number): Promise<number>;
  setSeed(id: number, seed: string): Promise<void>;
  /** Hides the pages that only unlisted sources hold, and brings back the others. Returns the URLs of both. */
  setUnlisted(id: number, isUnlisted: boolean): Promise<string[]>;
  removals(): Promise<Removal[]>;
  setRemoved(removal: Removal, isRemoved: boolean): Promise<void>;
}
