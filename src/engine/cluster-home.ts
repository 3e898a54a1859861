import { ItsyError } from "../base/errors.ts";
import type { Cluster } from "../cluster/cluster.ts";
import type { Backend } from "./backend.ts";
import type { Home, HomeSetup } from "./home.ts";

export const NO_BACKUPS = 'a database in PostgreSQL is backed up with pg_dump; after pg_restore, run "itsy reindex"';

/** PostgreSQL and OpenSearch. Their clients are loaded here, and so never for a file. */
export class ClusterHome implements Home {
  readonly #setup: HomeSetup;
  #cluster: Promise<Cluster> | undefined;
  #backend: Promise<Backend> | undefined;

  constructor(setup: HomeSetup) {
    this.#setup = setup;
  }

  cluster(): Promise<Cluster> {
    const { location, workers } = this.#setup;
    this.#cluster ??= import("../cluster/cluster.ts").then(
      ({ Cluster }) => new Cluster(location.db, location.opensearch, workers),
    );
    return this.#cluster;
  }

  async exists(): Promise<boolean> {
    return (await this.cluster()).exists();
  }

  async existing(): Promise<Backend> {
    if (this.#backend || !this.#setup.mustExist || (await this.exists())) return this.created();
    const { label } = await this.cluster();
    throw new ItsyError(
      "not-found",
      `${label} has nothing of itsy's yet; fill it with "itsy crawl URL" or "itsy export cluster"`,
    );
  }

  /** A failure is not remembered, as a server outlives an outage. */
  created(): Promise<Backend> {
    this.#backend ??= this.#connect().catch((error) => {
      this.#backend = undefined;
      throw error;
    });
    return this.#backend;
  }

  async backup(): Promise<void> {
    throw new ItsyError("usage", NO_BACKUPS);
  }

  restore(): Promise<void> {
    return this.backup();
  }

  async close(): Promise<void> {
    // One that could not be made has said so already, and has nothing open.
    await this.#cluster?.then(
      (cluster) => cluster.close(),
      () => {},
    );
  }

  async #connect(): Promise<Backend> {
    const { workers, notify } = this.#setup;
    const cluster = await this.cluster();
    return {
      path: "",
      workers,
      ...(await cluster.open(notify)),
      join: async (signal, onNotice) => ({ path: "", workers, ...(await cluster.join(signal, onNotice)) }),
    };
  }
}
