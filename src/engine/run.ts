import { setMaxListeners } from "node:events";
import type { Profile } from "../crawl/profile.ts";
import type { Wall } from "../extract/walls.ts";
import { Indexer } from "../indexing/indexer.ts";
import type { Backend } from "./backend.ts";
import type { CrawlRequest } from "./crawl-request.ts";
import { Meter } from "./meter.ts";

/** A source that a crawl is about. */
export interface Chosen {
  profile: Profile;
  error: string | null;
  seedWall: Wall | null;
  /** Whether its refresh may remove or overwrite much of it. */
  force: boolean;
}

/** What the steps of one crawl share. */
export class Run {
  readonly backend: Backend;
  readonly request: CrawlRequest;
  readonly meter: Meter;
  readonly indexer: Indexer;
  readonly stop = new AbortController();
  readonly startedAt: number;
  badLines = 0;
  /** Whether a page is waiting that may take seconds to index. */
  mayIndexSlowly = false;

  /** The runs of one command share a meter. */
  constructor(backend: Backend, request: CrawlRequest, startedAt = Date.now(), meter = new Meter(request.onProgress)) {
    this.backend = backend;
    this.request = request;
    this.startedAt = startedAt;
    this.meter = meter;
    this.indexer = new Indexer(backend.store.pages, backend.index);
    // Each visit that is under way listens to it.
    setMaxListeners(0, this.stop.signal);
  }
}
