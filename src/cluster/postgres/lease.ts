import { hostname } from "node:os";
import { ConditionVariable } from "../../base/async.ts";
import { type Sql, sql } from "../../storage/sql.ts";
import { databaseTime } from "../../storage/tables.ts";
import type { ServerAddress } from "../address.ts";
import { LeaseLost } from "../coordination/protocol.ts";
import { PostgresDatabase } from "./database.ts";

export const LEASE_MS = 20_000;
const RENEWAL_MS = 1000;
/** A worker stops asking hosts this long before its lease could end. */
const MARGIN_MS = 5000;
/** After a restart of the database no lease ends for so long, as nobody could renew theirs. */
const GRACE_MS = 8000;

export function interval(ms: number | Sql): Sql {
  return sql`${ms}::float8 * interval '1 millisecond'`;
}

/** What a worker's connections are called, so that the others can end them. */
export function applicationName(worker: number): string {
  return `itsy worker ${worker}`;
}

/**
 * A row in `workers`, which is renewed every second and deleted by another worker once it has expired. All that a worker
 * holds refers to that row, and is freed with it.
 */
export class WorkerLease {
  readonly id: number;
  /** By the database's clock. */
  readonly takenAt: number;
  lengthMs = LEASE_MS;
  /** A connection of its own, which waits for no other work. */
  readonly #db: PostgresDatabase;
  readonly #lost = new AbortController();
  /** Aborts with `LeaseLost`. */
  readonly lost: AbortSignal = this.#lost.signal;
  readonly #outcome = new ConditionVariable();
  readonly #renewing: Promise<void>;
  #renewed: Stopwatch;
  #hasEnded = false;

  private constructor(db: PostgresDatabase, id: number, takenAt: number, asked: Stopwatch) {
    this.id = id;
    this.takenAt = takenAt;
    this.#db = db;
    this.#renewed = asked;
    this.#renewing = this.#keepRenewing();
  }

  static async take(address: ServerAddress): Promise<WorkerLease> {
    const db = new PostgresDatabase(address, { connections: 1, settings: `SET lock_timeout = ${RENEWAL_MS}` });
    try {
      const asked = new Stopwatch();
      const [{ id, now }] = await db.all<{ id: number; now: number }>(sql`
        INSERT INTO workers (machine, heard_at, expires_at)
        VALUES (${`${hostname()}, process ${process.pid}`}, now(), now() + ${interval(LEASE_MS)}) RETURNING id, ${databaseTime()} AS now`);
      await expel(db).catch(() => {});
      return new WorkerLease(db, id, now, asked);
    } catch (error) {
      await db.close();
      throw error;
    }
  }

  /** Whether it is certain to last for some seconds more, so that its worker may start a request. */
  isSure(): boolean {
    return !this.lost.aborted && this.#renewed.ageMs() < LEASE_MS - MARGIN_MS;
  }

  /** If the database cannot be told, the lease runs out by itself. */
  async end(): Promise<void> {
    this.#hasEnded = true;
    this.#outcome.wake();
    await this.#renewing;
    await this.#db.all(dismissal(sql`SELECT ${this.id}::bigint`)).catch(() => {});
    await this.#db.close();
  }

  async #keepRenewing(): Promise<void> {
    while (!this.lost.aborted) {
      await this.#outcome.wait(RENEWAL_MS);
      if (this.#hasEnded) return;
      // An outage is reported by the work that it holds up, and this only tries again.
      await this.#renew().catch(() => {});
      if (this.#hasEnded) return;
    }
  }

  /** A lease that has expired may be renewed while its row is there, as nobody has taken anything from it. */
  async #renew(): Promise<void> {
    const asked = new Stopwatch();
    const isHeld = await this.#db.get(sql`
      UPDATE workers SET heard_at = now(), expires_at = now() + ${interval(this.lengthMs)} WHERE id = ${this.id} RETURNING 1`);
    if (!isHeld) return this.#lost.abort(new LeaseLost());
    this.#renewed = asked;
    await expel(this.#db);
  }
}

/** The monotonic clock stands still while a machine sleeps, and the wall clock may be set back. One of them has gone on. */
class Stopwatch {
  readonly #monotonic = performance.now();
  readonly #wallClock = Date.now();

  ageMs(): number {
    return Math.max(performance.now() - this.#monotonic, Date.now() - this.#wallClock);
  }
}

/** Deletes the expired workers. One that is only paused may be in a transaction, which is ended for it. */
async function expel(db: PostgresDatabase): Promise<void> {
  const expired = sql`SELECT id FROM workers
    WHERE expires_at < now() AND pg_postmaster_start_time() < now() - ${interval(GRACE_MS)}`;
  const ids = await db.column<number>(expired);
  if (ids.length === 0) return;
  await db.all(sql`SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE application_name = ANY(${ids.map(applicationName)}) AND datname = current_database() AND usename = session_user`);
  await db.all(dismissal(sql`${expired} FOR UPDATE SKIP LOCKED`));
}

/** Nobody knows when these workers last asked their hosts, so the next delay counts from now. */
function dismissal(workers: Sql): Sql {
  return sql`
    WITH dismissed (id) AS (${workers}),
    freed AS (UPDATE hosts SET ended_at = clock_timestamp() WHERE asker IN (SELECT id FROM dismissed))
    DELETE FROM workers WHERE id IN (SELECT id FROM dismissed)`;
}
