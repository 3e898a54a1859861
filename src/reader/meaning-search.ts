import type { QueryModels } from "../database/query-models.ts";
import type { SearchIndex } from "../indexing/search-index.ts";
import { meaningOf } from "../search/meaning.ts";
import type { SearchRequest } from "../search/request.ts";
import type { StoredSpace } from "../storage/vectors.ts";

/** Visitors see it, so it names no path and no server. The owner's log has the cause. */
const UNAVAILABLE = "searching by meaning is unavailable for now, so these hits are by words alone";

/** A search by words and by meaning, which is that of `question` if there is one. */
export async function searchByMeaning(
  index: SearchIndex,
  models: QueryModels,
  space: StoredSpace,
  request: SearchRequest,
  question?: string,
): ReturnType<SearchIndex["search"]> {
  const text = meaningOf(question ?? request.query, space);
  if (text === "") return index.search(request);
  const vector = await models.embed(text, space);
  if (vector === null) return { ...(await index.search(request)), notice: UNAVAILABLE };
  const result = await index.search({ ...request, vector: { vector, space }, givesChunks: question !== undefined });
  const { query, correction, corrected } = result;
  if (!corrected || correction === null) return result;
  // The corrected words have a vector of their own.
  const again = await searchByMeaning(index, models, space, { ...request, query: correction, correct: false });
  return { ...again, query, correction, corrected };
}
