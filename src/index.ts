export { ItsyError } from "./base/errors.ts";
export type { CrawlOptions, CrawlProgress, CrawlSummary } from "./engine/crawl-types.ts";
export type { Engine, OpenOptions } from "./engine/engine.ts";
export { open } from "./engine/engine.ts";
export type { Page } from "./engine/pages.ts";
export type { Status } from "./engine/status.ts";
export type { Why } from "./engine/why.ts";
export type { Hit, SearchOptions, SearchResult } from "./search/types.ts";
export type { PageRecord } from "./sources/record.ts";
