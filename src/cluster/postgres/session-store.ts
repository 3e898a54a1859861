import type { SessionStore } from "../../storage/sessions.ts";
import { raw, type Sql, sql } from "../../storage/sql.ts";
import { parsePostgresAddress } from "../address.ts";
import { PostgresDatabase } from "./database.ts";

// The table is no part of the versioned schema: it holds nothing that must last, and whoever needs it makes it.
// A restored table has a new oid, so `made_in` keeps a dump from bringing back a session that has ended since.
const SCHEMA = `
  SELECT pg_advisory_xact_lock(hashtext('itsy.sessions'));
  CREATE TABLE IF NOT EXISTS sessions (id text PRIMARY KEY, expires_at bigint NOT NULL, made_in oid NOT NULL)`;

export function postgresSessionStore(url: string): SessionStore {
  const db = new PostgresDatabase(parsePostgresAddress(url), { connections: 2 });
  let hasTable = false;

  async function run(statement: Sql): Promise<unknown[]> {
    if (!hasTable && !(await db.value(sql`SELECT to_regclass('sessions')`))) await db.change("none", raw(SCHEMA));
    hasTable = true;
    return db.all(statement);
  }

  return {
    add: (id, expiresAt) =>
      run(sql`WITH expired AS (DELETE FROM sessions WHERE expires_at <= ${Date.now()})
        INSERT INTO sessions VALUES (${id}, ${expiresAt}, 'sessions'::regclass) ON CONFLICT DO NOTHING`),
    async has(id) {
      const query = sql`SELECT FROM sessions WHERE id = ${id} AND expires_at > ${Date.now()} AND made_in = tableoid`;
      return (await run(query)).length > 0;
    },
    delete: (id) => run(sql`DELETE FROM sessions WHERE id = ${id}`),
    close: () => db.close(),
  };
}
