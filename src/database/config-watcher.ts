import { isDeepStrictEqual } from "node:util";
import type { ConfigFollower } from "../access/config-follower.ts";
import type { Config } from "../config/option-types.ts";
import { toRequest, withOwnerDefaults } from "../search/request.ts";
import type { Database } from "./database.ts";

/** A watch of the file system would miss a file that is replaced, or mounted from elsewhere. */
const POLL_MS = 500;

export interface ConfigListener {
  /** Throws if the process cannot run with it. The last good one then stays. */
  check?(config: Config): Promise<void>;
  onChange?(config: Config, before: Config | undefined): Promise<void>;
  onError(error: unknown): void;
}

/** Keeps a database's `config` the same as the file, for a process that runs for long. */
export class ConfigWatcher {
  /** Why the file is not in force, if it is not. */
  problem: string | null = null;
  readonly #database: Database;
  readonly #follower: ConfigFollower;
  readonly #listener: ConfigListener;
  readonly #timer: NodeJS.Timeout;
  #inForce: Config | undefined;
  #latest = Promise.resolve(false);

  static async start(database: Database, listener: ConfigListener): Promise<ConfigWatcher> {
    return new ConfigWatcher(database, await database.configFollower(), listener);
  }

  private constructor(database: Database, follower: ConfigFollower, listener: ConfigListener) {
    [this.#database, this.#follower, this.#listener, this.#inForce] = [database, follower, listener, database.config];
    follower.check = async (config) => {
      // A default that no search accepts would fail them all.
      toRequest("", withOwnerDefaults({}, config.search), {});
      await listener.check?.(config);
    };
    this.#timer = setInterval(() => this.update(), POLL_MS).unref();
  }

  /** Reads the file now, and says whether that changed anything. One change is applied at a time. */
  update(): Promise<boolean> {
    this.#latest = this.#latest
      .then(() => this.#update())
      .catch((error) => {
        this.#listener.onError(error);
        return false;
      });
    return this.#latest;
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    await this.#latest;
  }

  async #update(): Promise<boolean> {
    const { config, problem } = await this.#follower.current();
    const before = this.#inForce;
    if (config && this.problem !== null && problem === null) this.#database.notify(`${config.path} is in order again`);
    [this.problem, this.#inForce] = [problem, config];
    this.#database.config = config && problem !== null ? { ...config, isLastGood: true } : config;
    if (!config || config === before || isDeepStrictEqual(config, before)) return false;
    await this.#listener.onChange?.(config, before);
    return true;
  }
}
