import { LRUCache } from "lru-cache";
import { lruCache } from "../../base/cache.ts";
import { sumOf } from "../../base/collections.ts";
import type { RevisedSearch } from "../../storage/sqlite/search-log.ts";
import { isDeletion, isSlip, leadsTo, looksTypedOn } from "./edits.ts";
import type { Clicked, Linked, SearchEvent, Searched } from "./events.ts";

const REMEMBERED = { boxes: 10_000, searches: 20_000, answerBytes: 24 * 2 ** 20 };
const BYTES_OF_ANSWER = 500;
/** What is left after deleting counts as a query once it has stood this long. */
const REST_MS = 2000;
const UNMARKED_KEYSTROKE_MS = 2000;
/** A browser's Back looks like any other visit, so this long after a search its page counts as the same one. */
const REVISIT_MS = 3600_000;

interface Search {
  row: RevisedSearch;
  seenAt: number;
}

interface Answer {
  event: Searched;
  isOwn: boolean;
  box: Box;
  /** The search that a click on it counts for. */
  search?: Search;
}

/** One search box, or all the requests of a client that names none. */
interface Box {
  search?: Search;
  /** What is in it. That is less than the search's query while the query is being deleted. */
  text: string;
  changedAt: number;
  step?: number;
  /** How long the search's query stood before it was changed. */
  pauseMs: number;
  /** Whether the query was sent or led to a click, so that any other is a new search. */
  isSettled: boolean;
  /** Whether the client says which of its requests are keystrokes. */
  isMarked: boolean;
  /** The answer for what is left while the query is being deleted. It does not count yet. */
  rest?: Answer;
}

function newBox(): Box {
  return { text: "", changedAt: 0, pauseMs: 0, isSettled: false, isMarked: false };
}

/**
 * Tells searches from the keystrokes, pages and reloads that they are made of. Who asked is known only here, in memory.
 * On a cluster each server's recorder is given the events of all, and writes what its own events change.
 */
export class SearchAnalyticsRecorder {
  readonly #write: (search: RevisedSearch) => void;
  readonly #now: () => number;
  readonly #boxes = lruCache<string, Box>(REMEMBERED.boxes);
  /** By client and query. */
  readonly #searches = lruCache<string, Search>(REMEMBERED.searches);
  readonly #answers = new LRUCache<string, { answer: Answer; urls: string[] }>({
    maxSize: REMEMBERED.answerBytes,
    sizeCalculation: ({ urls }) => BYTES_OF_ANSWER + sumOf(urls, ({ length }) => length),
  });
  /** Each box with a `rest` that may come to count, and the time of that. */
  readonly #resting = new Map<Box, number>();

  /** `write` is given a search again whenever it has changed. */
  constructor(write: (search: RevisedSearch) => void, now = Date.now) {
    this.#write = write;
    this.#now = now;
  }

  /** An event that comes twice counts once. */
  apply(event: SearchEvent, isOwn: boolean): void {
    if (event.kind === "clicked") this.#clicked(event);
    else if (this.#answers.has(event.id)) return;
    else if (event.kind === "linked") this.#linked(event);
    else this.#searched(event, isOwn);
  }

  /** Counts what has been left standing in a box after deleting. No request says so, so this is called by a timer. */
  countRests(until = this.#now()): void {
    for (const [box, countsAt] of this.#resting) if (countsAt <= until) this.#countRest(box);
  }

  #searched(event: Searched, isOwn: boolean): void {
    const { client, intent, query, at } = event;
    const key = `${client} ${event.box ?? ""}`;
    const known = this.#boxes.get(key);
    const isLate = known !== undefined && isOvertaken(event, known);
    // A request that was overtaken must not put its older text back in the box.
    const box = known && !isLate ? known : newBox();
    const answer: Answer = { event, isOwn, box };
    this.#answers.set(event.id, { answer, urls: event.urls });
    if (isLate && (intent === "keystroke" || known.search?.row.query === query)) {
      answer.search = known.search;
      return;
    }
    if (!isLate) this.#boxes.set(key, box);

    box.isMarked ||= intent !== "search" || event.box !== undefined;
    if (query !== box.text || (intent === "search" && !isRepeatedBy(event, box))) this.#change(answer);
    else if (intent !== "keystroke") this.#countRest(box);
    box.step = event.step;
    box.isSettled ||= intent !== "keystroke" && box.isMarked;
    const { search } = box;
    answer.search = search;
    if (search?.row.query !== query) return;
    search.seenAt = at;
    this.#searches.set(`${client} ${query}`, search);
    // A filter that leaves nothing does not make the query one without hits, whether it was set before or after.
    if (search.row.hits > 0 || event.hits === 0) return;
    search.row.hits = event.hits;
    if (search.row.revision > 0) this.#save(search, isOwn);
  }

  /** The box has another text, or a program asks again. */
  #change(answer: Answer): void {
    const { box, event } = answer;
    const { intent, query, at } = event;
    if (!box.rest) box.pauseMs = at - box.changedAt;
    box.rest = undefined;
    this.#resting.delete(box);
    if (query === "") {
      if (!isSlip(box.search?.row.query ?? "", box.pauseMs)) box.search = undefined;
    } else if (intent === "visit" || intent === "return") box.search = this.#revisited(answer);
    else if (intent === "keystroke" && isDeletion(box.text, query)) {
      box.rest = answer;
      // Only a box with a name says when it has been emptied. In another, the rest may be long gone.
      if (event.box !== undefined) this.#resting.set(box, this.#now() + REST_MS);
    } else if (query !== box.search?.row.query || query === box.text) this.#count(answer);
    box.text = query;
    box.changedAt = at;
  }

  #countRest(box: Box): void {
    const { rest } = box;
    box.rest = undefined;
    this.#resting.delete(box);
    if (!rest || rest.event.query === box.search?.row.query) return;
    const search = this.#count(rest);
    rest.search = search;
    this.#searches.set(`${rest.event.client} ${rest.event.query}`, search);
  }

  /** The answer's query takes the place of the box's draft, or begins a search. */
  #count({ box, event, isOwn }: Answer): Search {
    const { query, hits, tookMs } = event;
    const search = box.search && goesOn(box, box.search.row.query, query) ? box.search : newSearch(event);
    Object.assign(search.row, { query, hits, tookMs });
    box.search = search;
    box.isSettled = false;
    this.#save(search, isOwn);
    return search;
  }

  /** A return to a search that has been forgotten is not counted again, unless it leads to a click. */
  #revisited({ event, isOwn }: Answer): Search {
    const { client, intent, query, at } = event;
    const known = this.#searches.get(`${client} ${query}`);
    const isSame = known?.row.query === query;
    if (isSame && (intent === "return" || (known.row.revision > 0 && at - known.seenAt < REVISIT_MS))) return known;
    const search = newSearch(event);
    if (intent === "visit") this.#save(search, isOwn);
    return search;
  }

  #linked({ id, of, urls }: Linked): void {
    const answer = this.#answers.get(of)?.answer;
    if (answer) this.#answers.set(id, { answer, urls });
  }

  /** Only a URL that was really shown can get into the log. */
  #clicked({ id, hit }: Clicked): void {
    const { answer, urls } = this.#answers.get(id) ?? {};
    const url = urls?.[hit];
    if (!answer || url === undefined) return;
    const { box } = answer;
    if (box.rest?.event.query === answer.event.query) {
      this.#countRest(box);
      answer.search = box.search;
    }
    const { search } = answer;
    if (!search || search.row.clicked.includes(url)) return;
    box.isSettled ||= box.search === search;
    search.row.clicked.push(url);
    // Every server writes a click, as the one that it reached may have started after the search.
    this.#save(search, true);
  }

  #save({ row }: Search, writes: boolean): void {
    row.revision++;
    if (writes) this.#write(row);
  }
}

function newSearch({ rowId, at, query, hits, tookMs }: Searched): Search {
  return { row: { id: rowId, at, query, hits, tookMs, clicked: [], revision: 0 }, seenAt: at };
}

function isOvertaken({ intent, step, at }: Searched, box: Box): boolean {
  return step !== undefined && box.step !== undefined ? step < box.step : intent === "keystroke" && at < box.changedAt;
}

/** A visitor's second Enter is the same search. A program's second request is another. */
function isRepeatedBy(event: Searched, box: Box): boolean {
  return event.box !== undefined || (box.isMarked && !box.isSettled);
}

function goesOn({ isSettled, isMarked, pauseMs, text }: Box, draft: string, query: string): boolean {
  if (isSettled || draft === query) return false;
  if (isMarked) return leadsTo(draft, pauseMs, text, query);
  return pauseMs < UNMARKED_KEYSTROKE_MS && looksTypedOn(draft, query);
}
