import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { messageOf, refuseUsage } from "../base/errors.ts";
import { counted } from "../base/format.ts";
import { rulesIn } from "../config/broken-config.ts";
import { configText, parseConfig } from "../config/config-file.ts";
import type { Config, Restriction } from "../config/option-types.ts";

/** An editor may empty a file before it writes it, and an empty file has no rules. So a change must last so long. */
const SETTLE_MS = { usual: 100, empty: 2000 };

export interface ConfiguredRules {
  /** The file as it last could be read. */
  config: Config | undefined;
  /** Why it cannot be read now, or null. */
  problem: string | null;
  /** While it cannot: what it seems to restrict. Those rules hold beside the others. */
  inDoubt: Pick<Config, "sources" | "folder"> & { restrictions: Restriction[] };
}

const NO_DOUBT: ConfiguredRules["inDoubt"] = { sources: [], folder: "", restrictions: [] };

/** The file's bytes, or why it cannot be read, or null if there has never been one. */
type Content = Buffer | string | null;

function areSame(a: Content, b: Content): boolean {
  return a instanceof Buffer && b instanceof Buffer ? a.equals(b) : a === b;
}

/** Follows the configuration file. It is read for each request, as a file's time is too coarse to show every change. */
export class ConfigFollower {
  /** Throws if this process cannot run with a file, which then counts as one with a mistake. */
  check: ((config: Config) => Promise<void>) | undefined;
  readonly #path: string | undefined;
  readonly #notify: (message: string) => void;
  #lastGood: Config | undefined;
  #known: { content: Content; rules: Promise<ConfiguredRules> } | undefined;

  /** Without a `config`, it waits for a file at `defaultPath`. */
  constructor(config: Config | undefined, defaultPath: string | undefined, notify: (message: string) => void) {
    const path = config?.absolutePath ?? defaultPath;
    // A pipe can be read only once.
    this.#path = path !== undefined && statSync(path, { throwIfNoEntry: false })?.isFile() === false ? undefined : path;
    this.#lastGood = config;
    this.#notify = notify;
  }

  /** The same object for as long as the file is the same. */
  current(): Promise<ConfiguredRules> {
    const content = this.#content();
    if (!this.#known) this.#known = { content, rules: this.#read(content) };
    else if (!areSame(this.#known.content, content)) this.#known = { content, rules: this.#readSettled(content) };
    return this.#known.rules;
  }

  #content(): Content {
    if (this.#path === undefined || (!this.#lastGood && !existsSync(this.#path))) return null;
    try {
      return readFileSync(this.#path);
    } catch (error) {
      return `cannot read ${this.#path} (${messageOf(error)})`;
    }
  }

  async #readSettled(content: Content): Promise<ConfiguredRules> {
    const { usual, empty } = SETTLE_MS;
    for (let waited = 0; waited < (content?.length === 0 ? empty : usual); waited += usual) {
      await sleep(usual);
      if (!areSame(content, this.#content())) return this.current();
    }
    const before = this.#lastGood;
    const rules = await this.#read(content);
    if (!isDeepStrictEqual(before?.restrictions, rules.config?.restrictions))
      this.#notify(`${this.#path} now has ${counted(rules.config?.restrictions?.length ?? 0, "[[restrict]] rule")}`);
    return rules;
  }

  async #read(content: Content): Promise<ConfiguredRules> {
    if (content === null || this.#path === undefined)
      return { config: this.#lastGood, problem: null, inDoubt: NO_DOUBT };
    const text = typeof content === "string" ? "" : await configText(content);
    try {
      if (typeof content === "string") throw new Error(content);
      const config = parseConfig(text, this.#lastGood?.path ?? this.#path, this.#path);
      await this.check?.(config).catch((error) => refuseUsage(`${config.path}: ${messageOf(error)}`));
      this.#lastGood = config;
      return { config, problem: null, inDoubt: NO_DOUBT };
    } catch (error) {
      const problem = messageOf(error);
      this.#notify(
        `${problem.replace(/(?<!\?)$/, ".")} Until that is mended, its last settings and rules hold, and so do the new rules that can be made out.`,
      );
      return { config: this.#lastGood, problem, inDoubt: { ...rulesIn(text), folder: dirname(this.#path) } };
    }
  }
}
