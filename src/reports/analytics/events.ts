// What visitors do, as the recorder is told of it. An event is never stored.

/**
 * How a request came about.
 * - `keystroke`: the query is being typed.
 * - `search`: it was sent, by Enter or by a program.
 * - `visit`: a page of results was loaded, perhaps not for the first time.
 * - `return`: it was certainly asked before, as for a reload or a further page.
 */
export type Intent = "keystroke" | "search" | "visit" | "return";

/** Where a request comes from, as far as the request itself says. */
export interface Origin {
  intent: Intent;
  /** A random name for one search box in one tab. */
  box?: string;
  /** It rises with each of the box's requests, which may be answered in another order. */
  step?: number;
}

/** A query was answered. An empty one means that its box was emptied. */
export interface Searched extends Origin {
  kind: "searched";
  /** The answer's id, under which clicks are reported. */
  id: string;
  /** The id of the log's row, if this begins a search. */
  rowId: number;
  client: string;
  at: number;
  query: string;
  hits: number;
  tookMs: number;
  /** What a click's `hit` is a place in. */
  urls: string[];
}

/** A page shows these links for the answer `of`. Clicks on them are reported under `id`. */
export interface Linked {
  kind: "linked";
  id: string;
  of: string;
  urls: string[];
}

export interface Clicked {
  kind: "clicked";
  id: string;
  hit: number;
}

export type SearchEvent = Searched | Linked | Clicked;

/** `isOwn` says whether the event happened on this server. */
export type EventListener = (event: SearchEvent, isOwn: boolean) => void;

/** Hands each server's events to all servers, in the same order. */
export interface EventChannel {
  /** It never waits and never fails. */
  publish(event: SearchEvent): void;
  /** Resolves once this server has heard its own events, or has failed to send them. */
  flush(): Promise<void>;
  close(): Promise<void>;
}

/** The channel of a server that is alone. */
export function localChannel(listener: EventListener): EventChannel {
  return { publish: (event) => listener(event, true), flush: async () => {}, close: async () => {} };
}
