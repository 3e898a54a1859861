// Opens a connection as libpq does: each host in turn, with TLS and without as sslmode allows.
import pg from "pg";
import { codeOf, messageOf } from "../../base/errors.ts";
import { firstCause, PostgresFailure } from "./errors.ts";
import type { ConnectionParameters, Endpoint } from "./parameters.ts";
import { tlsOptionsFor } from "./tls.ts";

const CONNECT_MS = 10_000;
/** No line of pg_hba.conf lets this kind of connection in. */
const NOT_AUTHORISED = "28000";
/** The server is starting or stopping. */
const CANNOT_CONNECT_NOW = "57P03";

/** Ids, times and counts are all far below 2^53. */
const TYPES: pg.CustomTypesConfig = {
  getTypeParser: ((oid: number) =>
    oid === pg.types.builtins.INT8 ? Number : pg.types.getTypeParser(oid)) as typeof pg.types.getTypeParser,
};

/** What each kind of `target_session_attrs` asks of a server. */
const CONDITIONS = {
  "read-write": "current_setting('transaction_read_only') = 'off'",
  "read-only": "current_setting('transaction_read_only') = 'on'",
  primary: "NOT pg_is_in_recovery()",
  standby: "pg_is_in_recovery()",
};
type Target = keyof typeof CONDITIONS | "any";

interface Failure {
  endpoint: Endpoint;
  error: unknown;
  /** Whether the server may yet take a connection with TLS in place of one without, or the reverse. */
  allowsOtherTransport?: boolean;
}

export async function connect(parameters: ConnectionParameters, label: string): Promise<pg.Client> {
  const failures: Failure[] = [];
  let candidates = parameters.endpoints;
  for (const target of targetsOf(parameters)) {
    const unsuited: Endpoint[] = [];
    for (const endpoint of candidates) {
      const client = await connectTo(endpoint, parameters, failures);
      if (client === undefined) {
        // A server that refuses the user or the database has given the answer for all of them.
        const { error } = failures[failures.length - 1];
        if (error instanceof pg.DatabaseError && error.code !== CANNOT_CONNECT_NOW) throw summarise(failures, label);
        continue;
      }
      if (await isSuited(client, target)) return client;
      void client.end();
      unsuited.push(endpoint);
      failures.push({ endpoint, error: new Error(`the server is not ${target}`) });
    }
    candidates = unsuited;
  }
  throw summarise(failures, label);
}

/** itsy writes, so unless it is told otherwise, it takes a standby only if no host will take writes. */
function targetsOf({ target_session_attrs: target, endpoints }: ConnectionParameters): Target[] {
  if (target === undefined) return endpoints.length > 1 ? ["read-write", "any"] : ["any"];
  return target === "prefer-standby" ? ["standby", "any"] : [target];
}

async function isSuited(client: pg.Client, target: Target): Promise<boolean> {
  if (target === "any") return true;
  const query = { text: `SELECT WHERE ${CONDITIONS[target]}`, query_timeout: CONNECT_MS };
  return (await client.query(query).catch(() => null))?.rowCount === 1;
}

/** Undefined if it failed, and then the causes are added to `failures`. */
async function connectTo(
  endpoint: Endpoint,
  parameters: ConnectionParameters,
  failures: Failure[],
): Promise<pg.Client | undefined> {
  for (const usesTls of transportsOf(endpoint, parameters)) {
    const outcome = await attempt(endpoint, parameters, usesTls);
    if (outcome instanceof pg.Client) return outcome;
    failures.push(outcome);
    if (!outcome.allowsOtherTransport) break;
  }
  return undefined;
}

/** Whether each attempt uses TLS. */
function transportsOf({ address }: Endpoint, { sslmode }: ConnectionParameters): boolean[] {
  if (sslmode === "disable" || address.startsWith("/")) return [false];
  return sslmode === "allow" ? [false, true] : sslmode === "prefer" ? [true, false] : [true];
}

async function attempt(
  endpoint: Endpoint,
  parameters: ConnectionParameters,
  usesTls: boolean,
): Promise<pg.Client | Failure> {
  const { user, password, dbname, options, application_name, channel_binding } = parameters;
  const timeoutMs = 1000 * Number(parameters.connect_timeout);
  const config = {
    host: endpoint.address,
    port: endpoint.port,
    user,
    password,
    database: dbname,
    options,
    application_name,
    fallback_application_name: "itsy",
    ssl: usesTls && tlsOptionsFor(parameters, endpoint.host),
    sslnegotiation: (usesTls && parameters.sslnegotiation) || "postgres",
    enableChannelBinding: usesTls && channel_binding !== "disable",
    connectionTimeoutMillis: timeoutMs > 0 ? timeoutMs : CONNECT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: CONNECT_MS,
    types: TYPES,
  } as const;
  const client = new pg.Client(config);
  // A broken connection fails its next statement, and is reported there.
  client.on("error", () => {});
  const { connection } = client;
  let isNegotiatingTls = false;
  connection.once("connect", () => (isNegotiatingTls = usesTls));
  connection.once("sslconnect", () => connection.stream.once("secureConnect", () => (isNegotiatingTls = false)));
  const checkBinding = channel_binding === "require" ? requireChannelBinding(connection) : undefined;
  try {
    await client.connect();
    checkBinding?.();
    return client;
  } catch (error) {
    connection.stream.destroy();
    // In TLS 1.3, a server's refusal of the client's certificate comes after the handshake.
    const isTlsFailure = isNegotiatingTls
      ? messageOf(error) !== "timeout expired"
      : codeOf(error).startsWith("ERR_SSL_");
    return { endpoint, error, allowsOtherTransport: isTlsFailure || codeOf(error) === NOT_AUTHORISED };
  }
}

/**
 * Ends the connection before a password is sent in any way that is not bound to the TLS session. The function that it
 * returns throws if the server let the client in without that proof.
 */
function requireChannelBinding(connection: pg.Connection): () => void {
  const unbound = new Error(
    "the server did not authenticate with channel binding, which channel_binding=require asks for",
  );
  const refuse = (): void => void connection.stream.destroy(unbound);
  let isBound = false;
  connection.once("authenticationCleartextPassword", refuse).once("authenticationMD5Password", refuse);
  connection.once("authenticationSASL", ({ mechanisms }: { mechanisms: string[] }) => {
    if (!("encrypted" in connection.stream && mechanisms.includes("SCRAM-SHA-256-PLUS"))) refuse();
  });
  connection.once("authenticationSASLFinal", () => (isBound = true));
  return () => {
    if (!isBound) throw unbound;
  };
}

/** The last cause decides whether to try again. The message has them all, as the first may be the one to mend. */
function summarise(failures: readonly Failure[], label: string): PostgresFailure {
  const hasSeveralHosts = failures.some(({ endpoint }) => endpoint !== failures[0].endpoint);
  const causes = failures.map(
    ({ endpoint, error }) =>
      (hasSeveralHosts ? `${endpoint.host}:${endpoint.port}: ` : "") + messageOf(firstCause(error)),
  );
  return new PostgresFailure(failures[failures.length - 1].error, label, [...new Set(causes)].join(", then "));
}
