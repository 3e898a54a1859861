import { randomInt, randomUUID } from "node:crypto";
import { lruCache } from "../../base/cache.ts";
import { editDistance } from "../../base/edit-distance.ts";
import { oneLine, shorten } from "../../document/plain-text.ts";
import type { SearchResult } from "../../search/types.ts";
import type { LoggedSearch } from "../../storage/sqlite/search-log.ts";

const MAX_QUERY_LENGTH = 200;
const REMEMBERED = { clients: 2000, searchesOfClient: 6, answers: 5000, hitsOfAnswer: 20 };
/** How long after one request the next may still be part of the same search. */
const WINDOW_MS = { keystroke: 15_000, unmarkedKeystroke: 2000, refinement: 30 * 60_000 };
const MAX_TYPO_EDITS = 2;

/** How a request came about. A `refinement` is another page, filter or order for a query. */
export type Intent = "keystroke" | "refinement" | "search";

export type SearchFigures = Pick<SearchResult, "query" | "total" | "tookMs">;

interface SearchSession {
  search: LoggedSearch;
  /** What was last in the search box. It is less than the search's query while that is being deleted. */
  text: string;
  seenAt: number;
  /** Whether its owner may still be on the way to another query. */
  isOpen: boolean;
  /** Whether the client says which of its requests are keystrokes. */
  isMarked: boolean;
}

/** Tells searches from the keystrokes and pages that they are made of. Who asked is known only here, in memory. */
export class SearchAnalyticsRecorder {
  readonly #write: (search: LoggedSearch) => void;
  readonly #now: () => number;
  readonly #sessions = lruCache<string, SearchSession[]>(REMEMBERED.clients);
  readonly #answers = lruCache<string, { session: SearchSession; urls: string[] }>(REMEMBERED.answers);

  /** `write` may be given a search again, when it has changed. */
  constructor(write: (search: LoggedSearch) => void, now = Date.now) {
    this.#write = write;
    this.#now = now;
  }

  /** `urls` are those of the hits. Returns the id under which clicks on them are reported. */
  searched(client: string, intent: Intent, result: SearchFigures, urls: readonly string[]): string | undefined {
    const query = shorten(oneLine(result.query).toLowerCase(), MAX_QUERY_LENGTH);
    if (query === "") return undefined;
    const at = this.#now();
    const sessions = this.#sessions.get(client) ?? [];
    const earlier = sessions.find((session) => continues(session, query, intent, at));
    const figures = { query, hits: result.total, tookMs: result.tookMs };
    const session = earlier ?? {
      search: { id: randomInt(2 ** 40), at, clicked: [], ...figures },
      text: query,
      seenAt: at,
      isOpen: true,
      isMarked: false,
    };
    const recent = [...sessions.slice(0, 1), session];
    const isDeleting = intent === "keystroke" && recent.some(({ text }) => text !== query && text.startsWith(query));
    // A filter that leaves nothing does not make the query one without hits.
    if (!isDeleting && !(earlier && intent === "refinement")) this.#write(Object.assign(session.search, figures));
    session.text = query;
    session.seenAt = at;
    session.isMarked ||= intent !== "search";
    session.isOpen &&= intent === "keystroke" || !session.isMarked;
    const others = sessions.filter((other) => other !== session);
    this.#sessions.set(client, [session, ...others].slice(0, REMEMBERED.searchesOfClient));
    const id = randomUUID();
    this.#answers.set(id, { session, urls: urls.slice(0, REMEMBERED.hitsOfAnswer) });
    return id;
  }

  /** `hit` counts from 0. Only a URL that was really shown can get into the log. */
  clicked(id: string, hit: number): void {
    const answer = this.#answers.get(id);
    const url = answer?.urls[hit];
    if (!answer || url === undefined || answer.session.search.clicked.includes(url)) return;
    answer.session.isOpen = false;
    answer.session.search.clicked.push(url);
    this.#write(answer.session.search);
  }
}

function continues(session: SearchSession, query: string, intent: Intent, at: number): boolean {
  const { text, seenAt, isOpen, isMarked } = session;
  const pause = at - seenAt;
  if (text === query) return pause < WINDOW_MS.refinement && (intent !== "search" || (isOpen && isMarked));
  if (!isOpen || intent === "refinement") return false;
  if (isMarked || intent === "keystroke") return pause < WINDOW_MS.keystroke && isEditOf(text, query);
  // A program may well ask for "tea" and then "tea pot", but hardly for "te" and then "tea".
  const goesOn = query.startsWith(text) && (query[text.length] !== " " || query.length - text.length <= MAX_TYPO_EDITS);
  return pause < WINDOW_MS.unmarkedKeystroke && goesOn;
}

function isEditOf(before: string, after: string): boolean {
  const length = Math.min(before.length, after.length);
  return editDistance(before.slice(0, length), after.slice(0, length)) <= Math.min(MAX_TYPO_EDITS, length >> 1);
}
