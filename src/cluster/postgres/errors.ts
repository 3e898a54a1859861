import pg from "pg";
import { codeOf, ItsyError, messageOf } from "../../base/errors.ts";
import { isUntrusted } from "../../sources/web/net/failure.ts";

// The codes are those of appendix A of PostgreSQL's manual.
const CONFLICT = /^40(?:001|P01)$/;
/** The connection, a shutdown or start, no free slot, a session that was ended, or a standby after a failover. */
const OUTAGE = /^(?:08|57P0[1235]|53300|25P03|25006)/;

/** What the server, or the way to it, did wrong. */
export class PostgresFailure extends ItsyError {
  /** A `conflict` passes at once, and an `outage` may in time. */
  readonly kind: "conflict" | "outage" | "lasting";

  constructor(thrown: unknown, label: string, cause = messageOf(firstCause(thrown))) {
    const error = firstCause(thrown);
    const isOutage = !(error instanceof pg.DatabaseError) || OUTAGE.test(codeOf(error));
    super("database", `${label} ${isOutage ? "cannot be reached" : "refused"}: ${cause}${cureFor(error)}`);
    this.kind = isOutage ? "outage" : CONFLICT.test(codeOf(error)) ? "conflict" : "lasting";
  }
}

/** With several addresses to try, Node reports each one's error. */
export function firstCause(thrown: unknown): unknown {
  return thrown instanceof AggregateError ? thrown.errors[0] : thrown;
}

function cureFor(error: unknown): string {
  const code = codeOf(error);
  if (isUntrusted(code)) return "; name its authority's file with sslrootcert= in the URL";
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID") return "; name the host as its certificate does";
  if (/CERT|CRL/.test(code)) return "; the server needs another certificate";
  if (/does not support SSL|channel binding/.test(messageOf(error)))
    return "; set that up on the server, or ask for less";
  if (code.startsWith("28") || /SASL/.test(messageOf(error)))
    return "; check the user, the password and sslmode= in the URL, or set PGPASSWORD";
  if (code === "3D000") return '; make it with "createdb"';
  if (code === "42501") return "; the user needs to own the schema itsy, or to be allowed to create it";
  if (code === "53100") return "; make room, then run the same command to carry on";
  return error instanceof pg.DatabaseError ? "" : "; check the address, and that the server is running";
}
