// What the owner can do with synonyms, pins and boosts, from the pages and the API alike.
import { z } from "zod";
import { formsOf } from "../analysis/tokens.ts";
import { refuseUsage } from "../base/errors.ts";
import { GLOB } from "../config/options.ts";
import type { Reader } from "../reader/reader.ts";
import { curationIdOf, withAdded } from "../search/curation-id.ts";
import { type Curation, curationsIn } from "../search/curations.ts";
import { parseQuery } from "../search/query/syntax.ts";
import { pinWordsOf } from "../search/ranking/rank.ts";
import type { SearchResult } from "../search/types.ts";
import type { Context } from "./context.ts";
import { text } from "./routes/schemas.ts";

const MAX_WORDS = 50;
const MAX_LENGTH = { words: 200, url: 4096 };
const FACTOR = "it must be a number above 0 and up to 1000, such as 2 or 0.5";

const limited = (length: number): z.ZodString =>
  text.trim().min(1, "it is empty").max(length, `it is longer than the limit of ${length} characters`);

export const newCuration = z.discriminatedUnion(
  "kind",
  [
    z.object({
      kind: z.literal("synonym"),
      words: z
        .array(limited(MAX_LENGTH.words), "give a list of words or phrases")
        .max(MAX_WORDS, `there are more than the limit of ${MAX_WORDS}`),
    }),
    z.object({ kind: z.literal("pin"), query: limited(MAX_LENGTH.words), url: limited(MAX_LENGTH.url) }),
    z.object({
      kind: z.literal("boost"),
      glob: limited(MAX_LENGTH.url).pipe(GLOB),
      factor: z.number(FACTOR).positive(FACTOR).max(1000, FACTOR),
    }),
  ],
  "it must be synonym, pin or boost",
);

export type ListedCuration = Curation & {
  id: string;
  origin: "database" | "config";
  /** Whether it is of the configuration file, and a stored one holds in its place. */
  overridden: boolean;
};

/** The hits of a query as they are, and as they would be with one more curation. */
export interface Comparison {
  curation: Curation;
  before: SearchResult;
  after: SearchResult;
}

/** As the search page asks. */
export const TRIAL = { limit: 10, prefix: true };

/** The stored ones, newest first, and then those of the file. */
export async function listCurations(context: Context): Promise<ListedCuration[]> {
  const stored = (await storedCurations(context)).toReversed().map(asStored);
  const ids = new Set(stored.map(({ id }) => id));
  const configured = curationsIn(context.engine.database.config?.search ?? {}).map((curation): ListedCuration => {
    const id = curationIdOf(curation);
    return { ...curation, id, origin: "config", overridden: ids.has(id) };
  });
  return [...stored, ...configured];
}

export async function saveCuration({ jobs }: Context, reader: Reader, given: Curation): Promise<ListedCuration> {
  const curation = await resolved(reader, given);
  await jobs.run("addCuration", curation);
  return asStored(curation);
}

/** Nothing is stored, and no search is recorded. */
export async function compare(context: Context, reader: Reader, query: string, given: Curation): Promise<Comparison> {
  const curation = await resolved(reader, given);
  const changed = reader.withCurations(withAdded(await storedCurations(context), curation));
  const [before, after] = await Promise.all([reader.search(query, TRIAL), changed.search(query, TRIAL)]);
  return { curation, before, after };
}

async function storedCurations({ engine }: Context): Promise<readonly Curation[]> {
  return (await engine.database.openExisting()).store.curations.list();
}

function asStored(curation: Curation): ListedCuration {
  return { ...curation, id: curationIdOf(curation), origin: "database", overridden: false };
}

/** Refuses one that could never hold. A pin gets its page's URL as the index has it. */
async function resolved(reader: Reader, curation: Curation): Promise<Curation> {
  if (curation.kind === "boost") return curation;
  if (curation.kind === "pin") {
    const hasFilter = parseQuery(curation.query).some(({ kind }) => kind === "filter" || kind === "not");
    if (hasFilter || pinWordsOf(curation.query).length === 0)
      refuseUsage("a pin needs a query of words alone; it then holds with whatever filters they are typed");
    return { ...curation, url: (await reader.page(curation.url)).url };
  }
  const byForm = new Map(curation.words.map((word) => [formsOf(word).join(" "), word]));
  if (byForm.has("")) refuseUsage(`"${byForm.get("")}" has no word in it, so it cannot be a synonym`);
  if (byForm.size < 2) refuseUsage('a synonym needs two different words or phrases, as in "pto, paid time off"');
  return { kind: "synonym", words: [...byForm.values()] };
}
