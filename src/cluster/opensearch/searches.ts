import { ItsyError } from "../../base/errors.ts";
import { Concordance } from "./concordance.ts";
import type { Connection, Fault } from "./connection.ts";
import { fromColumn, wellFormed } from "./mapping.ts";

export interface RawHit {
  _score: number | null;
  fields?: Record<string, [string]>;
  matched_queries?: string[];
}

/** As much of an answer as is read. */
export interface Answer {
  hits: { total: { value: number; relation: "eq" | "gte" }; hits: RawHit[] };
  aggregations: Record<string, { buckets: { key: string; doc_count: number }[] }>;
  suggest: Record<string, { options: { text: string; freq: number }[] }[]>;
}

type Item = Answer & { status: number; error?: Fault };

/** A request as text, by which its answer is also known. */
export function requestOf(body: object): string {
  return JSON.stringify(body, (_, value) => (typeof value === "string" ? wellFormed(value) : value));
}

/** Runs the requests in one. A shard that is missing is an error, and not fewer hits. */
export async function searchAll(connection: Connection, alias: string, requests: readonly string[]): Promise<Answer[]> {
  const lines = requests.flatMap((request) => ['{"allow_partial_search_results":false}', request]);
  const { responses } = await connection.call<{ responses: Item[] }>((client) =>
    client.msearch({ index: alias, body: lines as never }),
  );
  for (const { status, error } of responses) {
    if (error && /too_many_(?:nested_)?clauses|too_complex/.test(JSON.stringify(error)))
      throw new ItsyError("usage", "the query is more than OpenSearch takes; shorten it");
    if (error) throw connection.failure(status, error);
  }
  return responses;
}

/** The part of a request that asks for these columns of each hit, and for nothing else of it. */
export function columns(...fields: string[]): object {
  return { stored_fields: "_none_", docvalue_fields: fields };
}

export function shelfField(shelf: number): string {
  return `words.${shelf}`;
}

export function concordanceIn({ fields = {} }: RawHit): Concordance {
  return new Concordance(
    Object.entries(fields).flatMap(([name, values]) => (name.startsWith("words.") ? fromColumn(values[0]) : [])),
  );
}
