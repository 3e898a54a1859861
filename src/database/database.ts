import { resolve } from "node:path";
import type { AccessControl } from "../access/access-control.ts";
import type { ConfigFollower } from "../access/config-follower.ts";
import { withAbort } from "../base/async.ts";
import { ItsyError } from "../base/errors.ts";
import type { ClusterConnection } from "../cluster/cluster.ts";
import type { Config } from "../config/option-types.ts";
import type { Backend, BackendOpener } from "../ingest/backend.ts";
import { hasContent, IN_MEMORY } from "../storage/sqlite/connection.ts";
import { missingFile } from "../storage/sqlite/errors.ts";
import { openFile } from "./file-backend.ts";
import { isCluster, type Location } from "./location.ts";
import { PageCounter } from "./page-counter.ts";
import { QueryTimeModels } from "./query-models.ts";
import { ON_THIS_THREAD, type SearchExecutor } from "./search-tasks.ts";

export interface DatabaseSetup {
  location: Location;
  config: Config | undefined;
  /** Where a configuration file may yet be written, whose rules of access then hold. */
  defaultConfig?: string;
  /** Whether it is an error to read a database that is not there. If not, that reads as empty. */
  mustExist?: boolean;
  notify?: (message: string) => void;
  /** How long a search waits for its model before it goes by words alone. By default it waits out a download. */
  modelPatienceMs?: number;
  /** Where searches run. By default it is the calling thread. */
  executor?: SearchExecutor;
}

/** A file or a cluster, which is opened when it is first needed. The cluster's clients are never loaded for a file. */
export class Database implements BackendOpener {
  readonly location: Location;
  /** A `ConfigWatcher` replaces it when the file changes. */
  config: Config | undefined;
  readonly notify: (message: string) => void;
  readonly models: QueryTimeModels;
  readonly executor: SearchExecutor;
  readonly pageCounter = new PageCounter();
  readonly #mustExist: boolean;
  readonly #defaultConfig: string | undefined;
  /** Null for a cluster. */
  readonly #path: string | null;
  readonly #closing = new AbortController();
  readonly #running = new Set<Promise<unknown>>();
  #cluster: Promise<ClusterConnection> | undefined;
  #backend: Promise<Backend> | undefined;
  /** It stands in for a file that is not there yet. */
  #empty: Backend | undefined;
  #configApplied: Promise<void> | undefined;
  #follower: Promise<ConfigFollower> | undefined;
  #rebuilding: Promise<void> | undefined;
  #access: { backend: Backend; control: Promise<AccessControl> } | undefined;

  /** A file that is there is opened at once, so that one which is not itsy's is refused here. */
  constructor(setup: DatabaseSetup) {
    const { location, config, mustExist = false, notify = () => {}, modelPatienceMs, executor } = setup;
    this.#defaultConfig = setup.defaultConfig;
    this.executor = executor ?? ON_THIS_THREAD;
    this.models = new QueryTimeModels({ notify, signal: this.#closing.signal }, modelPatienceMs);
    [this.location, this.config, this.notify, this.#mustExist] = [location, config, notify, mustExist];
    this.#path = isCluster(location.db) ? null : resolve(location.db);
    if (this.#path && hasContent(this.#path)) this.#backend = Promise.resolve(openFile(this.#path, notify));
  }

  async exists(): Promise<boolean> {
    return this.#path ? hasContent(this.#path) : (await this.cluster()).exists();
  }

  /** A failure is not remembered, as a server outlives an outage. */
  async openOrCreate(): Promise<Backend> {
    this.#checkOpen();
    const open = async (): Promise<Backend> =>
      this.#path ? openFile(this.#path, this.notify) : (await this.cluster()).open(this.notify);
    this.#backend ??= open();
    return this.#backend.catch((error) => {
      this.#backend = undefined;
      throw error;
    });
  }

  async openExisting(): Promise<Backend> {
    const backend = await this.unconfigured();
    this.#configApplied ??= this.#applyConfig(backend).catch((error) => {
      this.#configApplied = undefined;
      throw error;
    });
    await this.#configApplied;
    return backend;
  }

  /** As `openExisting`, but it leaves the sources as they are, whatever the configuration says. */
  async unconfigured(): Promise<Backend> {
    this.#checkOpen();
    if (this.#backend || (!this.#path && !this.#mustExist) || (await this.exists())) return this.openOrCreate();
    if (!this.#path) {
      const { label } = (await this.cluster()).db.address;
      const cure = 'fill it with "itsy crawl URL" or "itsy export cluster"';
      throw new ItsyError("not-found", `${label} has nothing of itsy's yet; ${cure}`);
    }
    if (this.#mustExist) throw missingFile(this.#path);
    this.#empty ??= openFile(IN_MEMORY);
    return this.#empty;
  }

  /** As `openExisting`. An index that another release wrote, or that OpenSearch lacks, is first built again. */
  async searchable(): Promise<Backend> {
    const backend = await this.openExisting();
    const rebuild = async (): Promise<void> => {
      if (!(await backend.index.startRebuildIfNeeded(false))) return;
      this.notify(`building the index of ${await backend.store.pages.count()} pages anew; it is done once`);
      await backend.indexer.analyse({ signal: this.#closing.signal });
    };
    this.#rebuilding ??= rebuild().finally(() => (this.#rebuilding = undefined));
    await this.#rebuilding;
    return backend;
  }

  /** Who may read which pages. Its code is loaded for the first visitor. */
  async access(): Promise<AccessControl> {
    const backend = await this.openExisting();
    if (this.#access?.backend !== backend) {
      const control = Promise.all([import("../access/access-control.ts"), this.configFollower()]).then(
        ([{ AccessControl }, follower]) => new AccessControl(backend, follower, this.notify),
      );
      this.#access = { backend, control };
    }
    return this.#access.control;
  }

  configFollower(): Promise<ConfigFollower> {
    this.#follower ??= import("../access/config-follower.ts").then(
      ({ ConfigFollower }) => new ConfigFollower(this.config, this.#defaultConfig, this.notify),
    );
    return this.#follower;
  }

  /** A server outlives edits to the file, and must not bring back a source that has left it. */
  async currentConfig(): Promise<Config | undefined> {
    const { config } = this;
    if (!config || config.isLastGood) return config;
    return (await import("../config/config-file.ts")).loadConfig(config.path, config.absolutePath);
  }

  cluster(): Promise<ClusterConnection> {
    const { db, opensearch } = this.location;
    this.#cluster ??= import("../cluster/cluster.ts").then(
      ({ ClusterConnection }) => new ClusterConnection(db, opensearch),
    );
    return this.#cluster;
  }

  /** Runs work that `close` waits for. The signal that it is given aborts with `signal`, or when `close` is called. */
  async track<Result>(work: (signal: AbortSignal) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const running = withAbort([this.#closing.signal, ...(signal ? [signal] : [])], async (stop) => {
      // The work must be on the list before it opens the database, as `close` may be called at once.
      await null;
      return work(stop.signal);
    });
    this.#running.add(running);
    return running.finally(() => this.#running.delete(running));
  }

  /** Verifies the store and the index, and describes each piece of damage. */
  async check(): Promise<{ ok: boolean; problems: string[] }> {
    const { store, index } = await this.unconfigured();
    const problems = [...(await store.check()), ...(await index.check())];
    return { ok: problems.length === 0, problems };
  }

  async close(): Promise<void> {
    this.#closing.abort(new ItsyError("usage", "the engine was closed"));
    await Promise.allSettled(this.#running);
    this.models.close();
    // One that could not be opened has said so already.
    for (const part of [this.#backend, this.#empty, this.#cluster])
      await (await Promise.resolve(part).catch(() => {}))?.close();
  }

  #checkOpen(): void {
    if (this.#running.size === 0) this.#closing.signal.throwIfAborted();
  }

  /** A source that has left the configuration file is hidden by the next command, whichever that is. */
  async #applyConfig(backend: Backend): Promise<void> {
    if (!this.config) return;
    const { rememberRules, unrememberedRules } = await import("../ingest/remembered-rules.ts");
    // The file may have changed since a server's job was given it.
    const current =
      (await unrememberedRules(backend, this.config)).length > 0 && (await this.currentConfig().catch(() => {}));
    if (current) await rememberRules(backend, current);
    if (!(await backend.store.sources.list()).some(({ options }) => options.configured)) return;
    const { hideUnlisted, describeUnlisted } = await import("../ingest/reconcile.ts");
    for (const source of await hideUnlisted(backend, (await this.currentConfig()) ?? this.config))
      this.notify(await describeUnlisted(backend, source));
  }
}
