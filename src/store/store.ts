import type { CaptureStore } from "./captures.ts";
import type { CrawlStore } from "./crawl.ts";
import type { PageStore } from "./pages.ts";
import type { ReportStore } from "./reports.ts";
import type { SourceStore } from "./sources.ts";

/** The first seam: where crawls keep their state and pages. Every call is asynchronous, and takes or gives a batch. */
export interface Store {
  readonly sources: SourceStore;
  readonly crawl: CrawlStore;
  readonly pages: PageStore;
  readonly captures: CaptureStore;
  readonly reports: ReportStore;
  /** Keeps other crawls out until the returned function is called, or this process dies. Fails if one is running. */
  lock(): Promise<() => void | Promise<void>>;
  /** Whether a crawl is running, in any process. */
  isLocked(): Promise<boolean>;
  /** Resolves once all that was written would survive a power cut. */
  sync(): Promise<void>;
  /** Describes each piece of damage found. */
  check(): Promise<string[]>;
  close(): Promise<void>;
}
