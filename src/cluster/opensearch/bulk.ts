import { setTimeout as sleep } from "node:timers/promises";
import { type Connection, type Fault, OpenSearchFailure } from "./connection.ts";
import { documentId } from "./mapping.ts";

const REQUEST_CHARACTERS = 4 * 2 ** 20;
const RETRY = { times: 6, firstMs: 100 };
/** These say that the page is at fault, and would be again. */
const REFUSALS = ["mapper_parsing_exception", "illegal_argument_exception"];

export interface Action {
  /** An alias. An index that has been deleted is then not made again, without its mapping, by a write. */
  target: string;
  url: string;
  revision: number;
  /** A line of JSON, or null to delete. */
  document: string | null;
}

interface Outcome {
  status: number;
  error?: Fault;
}

/**
 * Sends the actions one request at a time. Those that fail are sent again, ever more slowly, and the rest wait for them.
 * It throws once that has gone on for some seconds. A page that OpenSearch can never take is passed to `onRefused`.
 */
export async function sendAll(
  connection: Connection,
  actions: readonly Action[],
  onRefused: (url: string, cause: string) => void,
): Promise<void> {
  for (const request of inRequests(actions)) {
    let left = request;
    for (let attempt = 0; left.length > 0; attempt++) {
      if (attempt > 0) await sleep(RETRY.firstMs * 2 ** (attempt - 1) * (0.5 + Math.random()));
      const outcomes = await send(connection, left);
      left = left.filter(({ url }, i) => {
        const { status, error } = outcomes[i];
        // A conflict is a later revision that is there already.
        if (error === undefined || status === 409) return false;
        const failure = connection.failure(status, error);
        const isRefused = status === 413 || REFUSALS.includes(error.type ?? "");
        if (isRefused) onRefused(url, failure.message);
        else if (attempt >= RETRY.times || status === 404) throw failure;
        return !isRefused;
      });
    }
  }
}

function* inRequests(actions: readonly Action[]): Generator<Action[]> {
  let request: Action[] = [];
  let characters = 0;
  for (const action of actions) {
    characters += action.document?.length ?? 0;
    if (request.length > 0 && characters > REQUEST_CHARACTERS) {
      yield request;
      [request, characters] = [[], action.document?.length ?? 0];
    }
    request.push(action);
  }
  yield request;
}

/** The revision is the document's version, so writes may come twice and in any order. */
async function send(connection: Connection, actions: readonly Action[]): Promise<Outcome[]> {
  const lines = actions.flatMap(({ target, url, revision, document }) => {
    const head = { _index: target, _id: documentId(url), version: revision, version_type: "external_gte" };
    return document === null ? JSON.stringify({ delete: head }) : [JSON.stringify({ index: head }), document];
  });
  try {
    const { items } = await connection.call<{ items: Record<string, Outcome>[] }>((client) =>
      client.bulk({ body: lines as never, require_alias: true, timeout: "10s" }),
    );
    return items.map((item) => Object.values(item)[0]);
  } catch (error) {
    if (!(error instanceof OpenSearchFailure && [413, 429].includes(error.status))) throw error;
    if (error.status === 429 || actions.length === 1) return actions.map(() => ({ status: error.status, error: {} }));
    const half = actions.length >> 1;
    return [...(await send(connection, actions.slice(0, half))), ...(await send(connection, actions.slice(half)))];
  }
}
