// What a reader asks of an index, whether that is searched on the reader's own thread or on another.
import type { SearchIndex } from "../indexing/search-index.ts";
import type { Backend } from "../ingest/backend.ts";
import type { SearchRequest } from "../search/request.ts";
import type { SearchResult } from "../search/types.ts";

/** Hits that are only to be sent on. Text passes between threads at a fraction of the cost of objects. */
export interface SerialisedHits {
  json: string;
  urls: string[];
  /** What `namedPages` gives. */
  pages: string[];
}

/** The URLs of the pages that these hits show or name. */
export function namedPages(hits: SearchResult["hits"]): string[] {
  return hits.flatMap(({ url, pageUrl = url, copies }) => [pageUrl, ...copies]);
}

export type ResultWith<Hits> = Omit<SearchResult, "hits"> & { hits: Hits };
export type Untimed<Hits> = Omit<ResultWith<Hits>, "tookMs">;

export interface TaskResults {
  search: Untimed<SearchResult["hits"]>;
  serialisedSearch: Untimed<SerialisedHits>;
  suggest: string[];
}

export type SearchTask = keyof TaskResults;

export const SEARCH_TASKS: {
  [Task in SearchTask]: (index: SearchIndex, request: SearchRequest) => Promise<TaskResults[Task]>;
} = {
  search: (index, request) => index.search(request),
  async serialisedSearch(index, request) {
    const found = await index.search(request);
    const [json, urls] = [JSON.stringify(found.hits), found.hits.map(({ url }) => url)];
    return { ...found, hits: { json, urls, pages: namedPages(found.hits) } };
  },
  suggest: (index, request) => index.suggest(request),
};

export interface TaskOutcome<Task extends SearchTask> {
  result: TaskResults[Task];
  /** How long it stood in a queue, which is no part of what the search took. */
  waitedMs: number;
}

export interface SearchExecutor {
  run<Task extends SearchTask>(backend: Backend, task: Task, request: SearchRequest): Promise<TaskOutcome<Task>>;
}

export const ON_THIS_THREAD: SearchExecutor = {
  run: async ({ index }, task, request) => ({ result: await SEARCH_TASKS[task](index, request), waitedMs: 0 }),
};
