import { setTimeout as sleep } from "node:timers/promises";
import type pg from "pg";
import { LeaseLost } from "../../store/crew.ts";
import type { Address } from "../address.ts";
import { connect } from "./connect.ts";
import { PostgresFailure } from "./errors.ts";
import { parametersOf } from "./parameters.ts";
import { Pool } from "./pool.ts";
import { Queries, Session } from "./session.ts";
import { raw, type Sql } from "./sql.ts";

/** "itsy" in ASCII. */
const WRITE_LOCK = 0x69747379;
const LOCKS = {
  /** For work on many rows, which then needs to lock none of them. */
  alone: `SELECT pg_advisory_xact_lock(${WRITE_LOCK});`,
  /** For work that locks the rows of the URLs that it is about. */
  beside: `SELECT pg_advisory_xact_lock_shared(${WRITE_LOCK});`,
  /** For work on other things than URLs. */
  apart: "",
};
/** A merge join bounds only one of its tables by a scan's key, so each batch would read the other from its start. */
const SETTINGS = "SET search_path = itsy; SET jit = off; SET enable_mergejoin = off;";
const RETRY_MS = { first: 50, most: 2000 };
/** Long enough to replace the connections that a restart has left behind. */
const USUAL_PATIENCE_MS = 1000;

export interface DatabaseOptions {
  connections?: number;
  /** Statements that set each connection up. */
  settings?: string;
  /** The worker without whose row no write succeeds. */
  fence?: number;
  /** How long to wait out an outage, unless `signal` aborts. */
  patience?: { ms: number; signal: AbortSignal; onWaiting(failure: PostgresFailure): void };
}

/** A pool of connections. It repeats work that a conflict or an outage cut short, so all work must bear repeating. */
export class Database extends Queries {
  readonly address: Address;
  readonly #options: DatabaseOptions;
  readonly #pool: Pool;
  readonly #prepared = new WeakSet<pg.Client>();

  constructor(address: Address, options: DatabaseOptions = {}) {
    super();
    this.address = address;
    this.#options = options;
    const parameters = parametersOf(address, process.env);
    this.#pool = new Pool(address.label, options.connections ?? 6, () => connect(parameters, address.label));
  }

  all<Row>(statement: Sql): Promise<Row[]> {
    return this.#persistently((session) => session.all<Row>(statement));
  }

  /** Makes all of `work`'s changes, or none. */
  write<Result>(lock: keyof typeof LOCKS, work: (session: Session) => Promise<Result>): Promise<Result> {
    const { fence } = this.#options;
    // The worker's row cannot be deleted, and so its hosts cannot be taken, until this transaction has ended.
    const check = fence === undefined ? "SELECT 1" : `SELECT 1 FROM workers WHERE id = ${fence} FOR KEY SHARE`;
    return this.#persistently(async (session) => {
      if (!(await session.get(raw(`BEGIN ISOLATION LEVEL READ COMMITTED; ${LOCKS[lock]} ${check}`))))
        throw new LeaseLost();
      const result = await work(session);
      await session.run(raw("COMMIT"));
      return result;
    });
  }

  /** A transaction of one statement. */
  change<Row>(lock: keyof typeof LOCKS, statement: Sql): Promise<Row[]> {
    return this.write(lock, (session) => session.all<Row>(statement));
  }

  close(): Promise<void> {
    return this.#pool.close();
  }

  async #persistently<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    const { patience } = this.#options;
    let failingSince: number | undefined;
    for (let waitMs = RETRY_MS.first; ; waitMs = Math.min(2 * waitMs, RETRY_MS.most)) {
      try {
        return await this.#once(work);
      } catch (error) {
        if (!(error instanceof PostgresFailure) || error.kind === "lasting" || this.#pool.isClosed) throw error;
        failingSince ??= performance.now();
        if (error.kind === "outage" && performance.now() - failingSince > USUAL_PATIENCE_MS) {
          if (!patience || patience.signal.aborted || performance.now() - failingSince > patience.ms) throw error;
          patience.onWaiting(error);
        }
        await sleep(waitMs * (0.5 + Math.random()));
      }
    }
  }

  #once<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    return this.#pool.use(async (client) => {
      const session = new Session(client, this.address.label);
      if (!this.#prepared.has(client)) await session.run(raw(`${SETTINGS} ${this.#options.settings ?? ""}`));
      this.#prepared.add(client);
      return work(session);
    });
  }
}
