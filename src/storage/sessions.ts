import { AND_NOT_RESTORED, madeIn, type SessionDatabase } from "./session-database.ts";
import { sql } from "./sql.ts";

/** The ids of the browser sessions that were started with the access token or the admin token, and have not ended. */
export class SessionStore {
  readonly #db: SessionDatabase;

  constructor(db: SessionDatabase) {
    this.#db = db;
  }

  /** It also forgets those that have expired. */
  async add(id: string, expiresAt: number): Promise<void> {
    await this.#db.all(sql`DELETE FROM sessions WHERE expires_at <= ${Date.now()}`);
    await this.#db.all(sql`INSERT INTO sessions VALUES (${id}, ${expiresAt} ${madeIn("sessions")})
      ON CONFLICT DO NOTHING`);
  }

  async has(id: string): Promise<boolean> {
    const query = sql`SELECT id FROM sessions WHERE id = ${id} AND expires_at > ${Date.now()} ${AND_NOT_RESTORED}`;
    return (await this.#db.all(query)).length > 0;
  }

  async delete(id: string): Promise<void> {
    await this.#db.all(sql`DELETE FROM sessions WHERE id = ${id}`);
  }
}
