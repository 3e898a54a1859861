import { refuseUsage } from "../../base/errors.ts";
import type { Config, ServeOptions } from "../../config/option-types.ts";
import { ConfigWatcher } from "../../database/config-watcher.ts";
import type { Database } from "../../database/database.ts";
import { checkSelectors, configuredSources } from "../../ingest/selection.ts";
import { checkFilePermissions, type ServeFlags, type Settings, settingsFrom } from "../settings.ts";
import { describeChanges, type SourceChanges, sourceChanges } from "./changes.ts";

/** The socket and the threads are made once. */
const FIXED_KEYS = ["host", "port", "threads"] as const;

export interface ConfigStatus {
  /** Null if there is no configuration file. */
  path: string | null;
  /** Why the file is not in force, if it is not. */
  problem: string | null;
  /** The keys whose change holds only after a restart. */
  needsRestart: string[];
}

export interface ReloadListener {
  onSettings(settings: Settings): Promise<void>;
  onSources(changes: SourceChanges): Promise<void>;
  onError(error: unknown): void;
}

/** Keeps a server's settings in agreement with the configuration file. A file with a mistake changes none of them. */
export class Reloader {
  readonly #database: Database;
  readonly #flags: ServeFlags;
  readonly #first: Config | undefined;
  #settings: Settings;
  #watcher: ConfigWatcher | undefined;
  #sourceWork = Promise.resolve();

  constructor(database: Database, flags: ServeFlags, settings: Settings) {
    [this.#database, this.#flags, this.#first, this.#settings] = [database, flags, database.config, settings];
  }

  /** Those in force. */
  get settings(): Settings {
    return this.#settings;
  }

  get status(): ConfigStatus {
    const { config } = this.#database;
    const needsRestart = config ? this.#needingRestart(config) : [];
    return { path: config?.path ?? null, problem: this.#watcher?.problem ?? null, needsRestart };
  }

  async start(listener: ReloadListener): Promise<void> {
    this.#watcher = await ConfigWatcher.start(this.#database, {
      check: (config) => this.#check(config),
      onChange: (config, before) => this.#apply(config, before, listener),
      onError: listener.onError,
    });
  }

  /** Reads the file now, and says what came of that even if it is nothing. */
  async reload(): Promise<void> {
    if (await this.#watcher?.update()) return;
    const { path, problem } = this.status;
    const { notify } = this.#database;
    if (problem !== null) notify(`nothing was reloaded, and the last settings stay: ${problem}`);
    else if (path === null) notify("there is no configuration file to reload");
    else notify(`${path} was reloaded (no new changes)${this.#restartNote()}`);
  }

  async stop(): Promise<void> {
    await this.#watcher?.stop();
    await this.#sourceWork;
  }

  async #check(config: Config): Promise<void> {
    const settings = this.#settingsUnder(config);
    const hasNames = ({ oidc, proxy }: Settings): boolean => oidc !== null || proxy !== null;
    // A file that is cut short must not open a private server.
    if (hasNames(this.#settings) && !hasNames(settings))
      refuseUsage("it has lost oidc-issuer or user-header in [serve], and only a restart turns signing in off");
    const sources = configuredSources(config);
    await checkSelectors(sources.map(({ options }) => options));
    checkFilePermissions(
      settings,
      sources.map(({ seed }) => seed),
      process.platform,
    );
  }

  async #apply(config: Config, before: Config | undefined, listener: ReloadListener): Promise<void> {
    const settings = this.#settingsUnder(config);
    if (JSON.stringify(settings) !== JSON.stringify(this.#settings)) {
      await listener.onSettings(settings);
      this.#settings = settings;
    }
    const changes = describeChanges(before, config).join(", ") || "none that matters";
    this.#database.notify(`${config.path} was reloaded (changes: ${changes})${this.#restartNote()}`);
    // This may wait for a crawl to give way, and the next change of settings must not.
    const sources = sourceChanges(before, config);
    this.#sourceWork = this.#sourceWork.then(() => listener.onSources(sources)).catch(listener.onError);
  }

  #settingsUnder(config: Config): Settings {
    const serve: ServeOptions = { ...config.serve };
    for (const key of FIXED_KEYS) {
      delete serve[key];
      if (this.#first?.serve[key] !== undefined) Object.assign(serve, { [key]: this.#first.serve[key] });
    }
    return settingsFrom({ ...config, serve }, this.#flags);
  }

  #needingRestart(config: Config): string[] {
    const first = this.#first;
    const { location } = this.#database;
    const places = (["db", "opensearch"] as const).filter(
      (key) => config[key] !== first?.[key] && config[key] !== location[key],
    );
    const fixed = FIXED_KEYS.filter(
      (key) =>
        this.#flags.serve[key] === undefined &&
        config.serve[key] !== first?.serve[key] &&
        config.serve[key] !== this.#settings[key],
    );
    return [...places, ...fixed.map((key) => `serve.${key}`)];
  }

  #restartNote(): string {
    const { needsRestart } = this.status;
    return needsRestart.length > 0 ? `; a restart is needed for ${needsRestart.join(", ")}` : "";
  }
}
