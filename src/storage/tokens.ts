import { createHash, randomBytes } from "node:crypto";
import { ItsyError, refuseUsage } from "../base/errors.ts";
import { AND_NOT_RESTORED, madeIn, type SessionDatabase } from "./session-database.ts";
import { postgresOnly, sql } from "./sql.ts";

/** Tells a token from another service's, which a proxy may pass along. */
export const TOKEN_PREFIX = "itsy_";

const TOKEN_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_.@-]{0,99}$/u;

export interface TokenInfo {
  name: string;
  /** Whom it reads as. */
  principals: string[];
  createdAt: string;
}

interface TokenRow {
  name: string;
  principals: string;
  created_at: number;
}

/** Programs' bearer tokens. Only their hashes are stored. */
export class TokenStore {
  readonly #db: SessionDatabase;

  constructor(db: SessionDatabase) {
    this.#db = db;
  }

  async create(name: string, principals: readonly string[]): Promise<string> {
    if (!TOKEN_NAME.test(name))
      refuseUsage(`a token's name must be up to 100 letters, digits, dots and dashes, such as payroll, not "${name}"`);
    const token = TOKEN_PREFIX + randomBytes(32).toString("base64url");
    // A row from a restored dump opens nothing, and must not hold on to its name.
    await this.#db.all(postgresOnly(sql`DELETE FROM tokens WHERE made_in <> tableoid`));
    await this.#db.all(sql`INSERT INTO tokens
      VALUES (${hashOf(token)}, ${name}, ${JSON.stringify(principals)}, ${Date.now()} ${madeIn("tokens")})
      ON CONFLICT DO NOTHING`);
    if (await this.find(token)) return token;
    throw new ItsyError("input", `there is a token named ${name} already; revoke it, or choose another name`);
  }

  async find(token: string): Promise<TokenInfo | undefined> {
    const query = sql`SELECT * FROM tokens WHERE hash = ${hashOf(token)} ${AND_NOT_RESTORED}`;
    return (await this.#db.all<TokenRow>(query)).map(infoOf)[0];
  }

  async list(): Promise<TokenInfo[]> {
    return (await this.#db.all<TokenRow>(sql`SELECT * FROM tokens WHERE true ${AND_NOT_RESTORED} ORDER BY name`)).map(
      infoOf,
    );
  }

  async revoke(name: string): Promise<void> {
    const revoked = await this.#db.all(sql`DELETE FROM tokens WHERE name = ${name} RETURNING name`);
    if (revoked.length === 0)
      throw new ItsyError("not-found", `there is no token named ${name}; "itsy token list" shows them`);
  }
}

function infoOf({ name, principals, created_at }: TokenRow): TokenInfo {
  return { name, principals: JSON.parse(principals), createdAt: new Date(created_at).toISOString() };
}

/** A token is 256 random bits, so a fast hash with no salt is enough. */
function hashOf(token: string): string {
  return createHash("sha256").update(token).digest("base64url");
}
