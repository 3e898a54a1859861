import { AND_NOT_RESTORED, madeIn, type SessionDatabase } from "./session-database.ts";
import { sql } from "./sql.ts";

/** The sessions of those who signed in at a provider. What is known of each is encrypted before it comes here. */
export class AccountSessionStore {
  readonly #db: SessionDatabase;

  constructor(db: SessionDatabase) {
    this.#db = db;
  }

  /** It also forgets those that have expired. */
  async add(id: string, sealed: string, expiresAt: number): Promise<void> {
    await this.#db.all(sql`DELETE FROM account_sessions WHERE expires_at <= ${Date.now()}`);
    await this.#db.all(sql`INSERT INTO account_sessions
      VALUES (${id}, ${expiresAt}, ${sealed}, 0 ${madeIn("account_sessions")}) ON CONFLICT DO NOTHING`);
  }

  async get(id: string): Promise<string | undefined> {
    const [row] = await this.#db.all<{ sealed: string }>(sql`SELECT sealed FROM account_sessions
      WHERE id = ${id} AND expires_at > ${Date.now()} ${AND_NOT_RESTORED}`);
    return row?.sealed;
  }

  /** Takes the sole right to change a session, for a while. False if another has it, or has changed it since it was read. */
  async lock(id: string, sealed: string, until: number): Promise<boolean> {
    const locked = await this.#db.all(sql`UPDATE account_sessions SET locked_until = ${until}
      WHERE id = ${id} AND sealed = ${sealed} AND locked_until <= ${Date.now()} RETURNING id`);
    return locked.length > 0;
  }

  /** False if the session has ended meanwhile. */
  async saveAndUnlock(id: string, sealed: string): Promise<boolean> {
    const saved = await this.#db.all(sql`UPDATE account_sessions SET sealed = ${sealed}, locked_until = 0
      WHERE id = ${id} RETURNING id`);
    return saved.length > 0;
  }

  async delete(id: string): Promise<void> {
    await this.#db.all(sql`DELETE FROM account_sessions WHERE id = ${id}`);
  }
}
