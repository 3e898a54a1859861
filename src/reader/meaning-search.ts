import type { QueryTimeModels } from "../database/query-models.ts";
import type { Untimed } from "../database/search-tasks.ts";
import { meaningOf } from "../search/meaning.ts";
import type { SearchRequest } from "../search/request.ts";
import type { StoredSpace } from "../storage/vectors.ts";

/** Visitors see it, so it names no path and no server. The owner's log has the cause. */
const UNAVAILABLE = "searching by meaning is unavailable for now, so these hits are by words alone";

/** A search by words and by meaning, which is that of `question` if there is one. */
export async function searchByMeaning<Hits>(
  search: (request: SearchRequest) => Promise<Untimed<Hits>>,
  models: QueryTimeModels,
  space: StoredSpace,
  request: SearchRequest,
  question?: string,
): Promise<Untimed<Hits>> {
  const text = meaningOf(question ?? request.query, space);
  if (text === "") return search(request);
  const vector = await models.embed(text, space);
  if (vector === null) return { ...(await search(request)), notice: UNAVAILABLE };
  const asked = { ...request, vector: { vector, space }, givesChunks: question !== undefined };
  const result = await search(asked);
  if (result.correction === null || question !== undefined) return result;
  // Only now is the other spelling known. Its own vector helps to tell which of the two was meant.
  const other = await models.embed(meaningOf(result.correction, space) || text, space);
  return other === null ? result : search({ ...asked, correctionVector: { vector: other, space } });
}
