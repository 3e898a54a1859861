import { GenerationalCache } from "../../base/generational-cache.ts";
import { DocSet } from "../../index/doc-set.ts";
import { END } from "../../index/postings/format.ts";
import { pagesCalled, type Visibility } from "../../search/restricted/visibility.ts";
import { toRoaring } from "./roaring.ts";

const REMEMBERED_TERMS = 200;

function idsQuery(ids: ArrayLike<number>): object {
  if (ids.length === 0) return { match_none: {} };
  return { terms: { id: [toRoaring(ids).toString("base64")], value_type: "bitmap" } };
}

/** Keeps the requests to OpenSearch to one visitor's pages. Those are sent as a bitmap, so no rule is ever indexed. */
export class VisitorFilter {
  readonly query: object;
  readonly #visibility: Visibility;
  readonly #called = new GenerationalCache<string, { ids: Set<number>; query: object }>(REMEMBERED_TERMS);

  constructor(visibility: Visibility) {
    const pages = new DocSet(32 * visibility.pages.length);
    pages.words.set(visibility.pages);
    const ids: number[] = [];
    for (let id = pages.firstFrom(0); id !== END; id = pages.firstFrom(id + 1)) ids.push(id);
    this.query = idsQuery(ids);
    this.#visibility = visibility;
  }

  /** It is done as a request is sent, since a search writes each request anew in every round. */
  restrict(request: string): string {
    const body = JSON.parse(request);
    return JSON.stringify({ ...body, query: { bool: { must: body.query, filter: this.query } } });
  }

  /** The pages to which one of the visitor's links with this term. */
  called(term: string): { ids: Set<number>; query: object } {
    const known = this.#called.get(term);
    if (known) return known;
    const ids = pagesCalled(this.#visibility, term);
    return this.#called.set(term, { ids, query: idsQuery(Int32Array.from(ids).sort()) });
  }
}
