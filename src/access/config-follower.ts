import { readFileSync } from "node:fs";
import { messageOf } from "../base/errors.ts";
import type { Config, Restriction } from "../config/option-types.ts";

export interface ConfiguredRules {
  /** The file as it last could be read. */
  config: Config;
  /** While it cannot: what it seems to restrict. Those rules hold beside the others. */
  inDoubt: Pick<Config, "sources"> & { restrictions: Restriction[] };
}

const NO_DOUBT: ConfiguredRules["inDoubt"] = { sources: [], restrictions: [] };

/** Follows the configuration file. It is read for each request, as a file's time is too coarse to show every change. */
export class ConfigFollower {
  readonly #notify: (message: string) => void;
  #lastGood: Config;
  #known: { content: Buffer | string; rules: Promise<ConfiguredRules> } | undefined;

  constructor(config: Config, notify: (message: string) => void) {
    this.#lastGood = config;
    this.#notify = notify;
  }

  /** The same object for as long as the file is the same. */
  current(): Promise<ConfiguredRules> {
    let content: Buffer | string;
    try {
      content = readFileSync(this.#lastGood.absolutePath);
    } catch (error) {
      content = `cannot read ${this.#lastGood.path} (${messageOf(error)})`;
    }
    const old = this.#known?.content;
    const isSame = typeof old === "object" && typeof content === "object" ? old.equals(content) : old === content;
    if (!this.#known || !isSame) this.#known = { content, rules: this.#read(content) };
    return this.#known.rules;
  }

  async #read(content: Buffer | string): Promise<ConfiguredRules> {
    const { configText, parseConfig } = await import("../config/config-file.ts");
    const text = typeof content === "string" ? "" : await configText(content);
    try {
      if (typeof content === "string") throw new Error(content);
      this.#lastGood = parseConfig(text, this.#lastGood.path, this.#lastGood.absolutePath);
      return { config: this.#lastGood, inDoubt: NO_DOUBT };
    } catch (error) {
      this.#notify(
        `${messageOf(error)}. Until that is mended, its last rules hold, and what it seems to restrict is shut.`,
      );
      return { config: this.#lastGood, inDoubt: (await import("../config/broken-config.ts")).rulesIn(text) };
    }
  }
}
