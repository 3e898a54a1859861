import { codeOf, messageOf } from "../../../base/errors.ts";

type FailureReason =
  | "dns"
  | "connection"
  | "tls"
  | "timeout"
  | "too-large"
  | "unreadable"
  | "http-status"
  | "private-address"
  | "robots"
  | "credentials";

/** A request that got no usable answer. The message is a clause for a person, with the way out if there is one. */
export class FetchFailure extends Error {
  readonly reason: FailureReason;
  /** Whether it is worth asking again. */
  readonly isTransient: boolean;

  constructor(reason: FailureReason, detail: string, isTransient = false) {
    super(detail);
    this.reason = reason;
    this.isTransient = isTransient;
  }
}

export function privateAddress(hostname: string): FetchFailure {
  return new FetchFailure(
    "private-address",
    `${hostname} is a private address that no seed names; --allow-private allows it`,
  );
}

export function tooLarge(maxBytes: number): FetchFailure {
  return new FetchFailure("too-large", `it is larger than ${maxBytes} bytes; --max-bytes allows more`);
}

/** Whether an error's code says that no trusted authority has signed a certificate. */
export function isUntrusted(code: string): boolean {
  return /SELF_SIGNED|UNABLE_TO_(?:VERIFY|GET_ISSUER)|UNTRUSTED/.test(code);
}

/** Names the cause of an error from Node's sockets, its TLS or undici. */
export function toFailure(thrown: unknown, host: string): FetchFailure {
  // With several addresses to try, Node reports each one's error.
  const error = thrown instanceof AggregateError ? thrown.errors[0] : thrown;
  return error instanceof FetchFailure ? error : new FetchFailure(...classify(error, host));
}

function classify(error: unknown, host: string): [reason: FailureReason, detail: string, isTransient?: boolean] {
  const code = codeOf(error);
  const message = messageOf(error).split("\n", 1)[0];
  if (code === "ENOTFOUND" || code.startsWith("EAI_"))
    return ["dns", `the name ${host} does not resolve; check its spelling and the network`, code === "EAI_AGAIN"];
  if (code === "ECONNREFUSED")
    return ["connection", `${host} refused the connection; check the port, and that the server is running`, true];
  if (code === "UND_ERR_CONNECT_TIMEOUT" || code === "ETIMEDOUT")
    return ["timeout", `connecting to ${host} timed out`, true];
  if (isUntrusted(code)) {
    const cure = "name a private authority's file in NODE_EXTRA_CA_CERTS";
    return ["tls", `the certificate of ${host} is not trusted (${message}); ${cure}`];
  }
  if (code === "ERR_SSL_WRONG_VERSION_NUMBER" || code === "ERR_SSL_PACKET_LENGTH_TOO_LONG")
    return ["tls", `${host} does not speak TLS; try its http:// address`];
  if (/CERT|^ERR_(?:SSL|TLS)_/.test(code)) return ["tls", `no secure connection to ${host} could be made (${message})`];
  if (code === "UND_ERR_HEADERS_OVERFLOW") return ["too-large", "its headers are too large"];
  return ["connection", `the connection to ${host} failed (${message})`, true];
}
