import { unescape as percentDecoded } from "node:querystring";
import { Client, errors } from "@opensearch-project/opensearch";
import { ItsyError, messageOf } from "../../base/errors.ts";
import { IndexUnavailable } from "../../indexing/search-index.ts";
import type { Address } from "../address.ts";

const TIMEOUT_MS = 30_000;

/** How OpenSearch describes the failure of a request, or of one item in it. */
export interface Fault {
  type?: string;
  reason?: string;
  root_cause?: Fault[];
}

/** A refusal that the caller may know what to do about. */
export class OpenSearchFailure extends IndexUnavailable {
  readonly status: number;

  constructor(label: string, status: number, fault: Fault | undefined) {
    const { type = "", reason = "" } = fault?.root_cause?.[0] ?? fault ?? {};
    super(
      `${label} answered ${[status, type, reason].filter(Boolean).join(": ").slice(0, 400)}${cureFor(status, reason)}`,
    );
    this.status = status;
  }
}

function cureFor(status: number, reason: string): string {
  if (status === 413) return `; raise its limit on a request's size, or its proxy's, and run "itsy reindex"`;
  return reason.includes("no write index") ? '; mend the alias with "itsy reindex"' : "";
}

export class Connection {
  readonly label: string;
  readonly #client: Client;
  #closing: Promise<void> | undefined;

  constructor({ url, label }: Address) {
    this.label = label;
    this.#client = new Client({
      node: url.origin + url.pathname,
      auth: url.username
        ? { username: percentDecoded(url.username), password: percentDecoded(url.password) }
        : undefined,
      requestTimeout: TIMEOUT_MS,
      // For a kept connection that the server has closed. Callers do their own waiting.
      maxRetries: 1,
    });
  }

  /** The client's errors hold the request with its credentials, so none of them is passed on. */
  async call<Body = unknown>(request: (client: Client) => Promise<{ body: unknown }>): Promise<Body> {
    try {
      return (await request(this.#client)).body as Body;
    } catch (error) {
      if (!(error instanceof errors.OpenSearchClientError)) throw error;
      throw error instanceof errors.ResponseError
        ? this.failure(error.statusCode, error.body?.error)
        : this.#unreachable(messageOf(error).split("\n", 1)[0]);
    }
  }

  failure(status: number, fault: Fault | undefined): ItsyError {
    return status === 401
      ? new ItsyError(
          "database",
          `${this.label} does not take the user and password; give them as in https://user:password@host:9200`,
        )
      : new OpenSearchFailure(this.label, status, fault);
  }

  /** The client never answers a second request to close. */
  async close(): Promise<void> {
    this.#closing ??= this.#client.close();
    await this.#closing;
  }

  #unreachable(cause: string): ItsyError {
    // The client keeps only the message of a socket's error.
    if (/certificate/i.test(cause))
      return new ItsyError(
        "database",
        `the certificate of ${this.label} is not trusted (${cause}); name a private authority's file in NODE_EXTRA_CA_CERTS`,
      );
    return new IndexUnavailable(
      `${this.label} cannot be reached (${cause || "no connection"}); check the address, and that it is running`,
    );
  }
}
