import type { ItsyError } from "../base/errors.ts";
import type { SearchIndex } from "../indexing/search-index.ts";
import type { Member } from "../store/crew.ts";
import type { Store } from "../store/store.ts";
import type { Workers } from "../workers/workers.ts";
import { parseAddress, parsePostgresAddress } from "./address.ts";
import { Connection } from "./opensearch/connection.ts";
import { OpenSearchIndex } from "./opensearch/opensearch-index.ts";
import { Database } from "./postgres/database.ts";
import { IndexRecords } from "./postgres/index-records.ts";
import { Lease } from "./postgres/lease.ts";
import { loadFile } from "./postgres/load-file.ts";
import { PostgresMember } from "./postgres/member.ts";
import { migrate, schemaVersion } from "./postgres/schema.ts";
import { PostgresStore } from "./postgres/store.ts";

/** How long a crawl waits for a database that has gone away. */
const PATIENCE_MS = 10 * 60_000;
const NOTICE_INTERVAL_MS = 60_000;

export interface Seams {
  store: Store;
  index: SearchIndex;
}

/** One PostgreSQL database and one OpenSearch. Nothing is connected to until it is first used. */
export class Cluster {
  readonly label: string;
  readonly #db: Database;
  readonly #connection: Connection | undefined;
  readonly #workers: Workers;

  constructor(postgres: string, opensearch: string | undefined, workers: Workers) {
    const address = parsePostgresAddress(postgres);
    this.#connection = opensearch
      ? new Connection(parseAddress(opensearch, "OpenSearch", ["http:", "https:"], "https://user:password@host:9200"))
      : undefined;
    this.label = address.label;
    this.#db = new Database(address);
    this.#workers = workers;
  }

  async exists(): Promise<boolean> {
    return (await schemaVersion(this.#db)) > 0;
  }

  /** Creates the schema, or brings it up to date. */
  async open(notify: (message: string) => void): Promise<Seams> {
    await migrate(this.#db);
    return this.#seamsOver(this.#db, notify);
  }

  /** Joins the crew. The seams that come with it wait out an outage, and write only for as long as the lease lasts. */
  async join(signal: AbortSignal, notify: (message: string) => void): Promise<Seams & { member: Member }> {
    let noticedAt = Number.NEGATIVE_INFINITY;
    const onWaiting = ({ message }: ItsyError): void => {
      if (performance.now() - noticedAt < NOTICE_INTERVAL_MS) return;
      noticedAt = performance.now();
      notify(`${message.split(";", 1)[0]}; the crawl waits for it`);
    };
    const { address } = this.#db;
    const member = new PostgresMember(address, await Lease.take(address), { ms: PATIENCE_MS, signal, onWaiting });
    return { member, ...this.#seamsOver(member.db, notify) };
  }

  load(rowsOf: (table: string) => Iterable<Record<string, unknown>>, signal: AbortSignal): Promise<void> {
    return loadFile(this.#db, rowsOf, signal);
  }

  async close(): Promise<void> {
    await Promise.all([this.#db.close(), this.#connection?.close()]);
  }

  #seamsOver(db: Database, notify: (message: string) => void): Seams {
    const store = new PostgresStore(db);
    const setup = {
      connection: this.#connection,
      store,
      records: new IndexRecords(db),
      workers: this.#workers,
      notify,
    };
    return { store, index: new OpenSearchIndex(setup) };
  }
}
