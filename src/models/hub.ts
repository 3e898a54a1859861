// Downloads from the Hugging Face hub, into the cache that its own libraries use.

import { createWriteStream, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { EnvHttpProxyAgent, fetch, type Response } from "undici";
import { cachePath } from "../base/cache-folder.ts";
import { codeOf, messageOf } from "../base/errors.ts";
import { makeOnce } from "./cache.ts";
import { type Loading, ModelUnavailable } from "./types.ts";

const COMMIT = /^[\da-f]{40}$/;
const SILENCE_MS = 300_000;

/** One revision of one model. What is in the cache is used without asking the hub. */
export class HubModel {
  readonly #repository: string;
  readonly #revision: string;
  readonly #root: string;
  readonly #loading: Loading;
  #listing: Promise<{ commit: string; files: string[] }> | undefined;

  /** `name` is `owner/model`, and may end in `@revision`. */
  constructor(name: string, loading: Loading) {
    const { HF_HUB_CACHE, HF_HOME } = process.env;
    [this.#repository, this.#revision = "main"] = name.split("@");
    const cache = HF_HUB_CACHE || join(HF_HOME || cachePath("huggingface"), "hub");
    this.#root = join(cache, `models--${this.#repository.replace("/", "--")}`);
    this.#loading = loading;
  }

  /** The name with the commit that its revision stands for. */
  async pinnedName(): Promise<string> {
    return `${this.#repository}@${await this.#commit()}`;
  }

  /** The path of one of its files, or null if it has no such file. */
  async file(name: string): Promise<string | null> {
    const commit = await this.#commit();
    const [path, absence] = ["snapshots", ".no_exist"].map((folder) => join(this.#root, folder, commit, name));
    if (existsSync(path)) return path;
    if (existsSync(absence)) return null;
    if ((await this.#list(commit)).files.includes(name))
      return makeOnce(path, (partial) => this.#download(`${this.#repository}/resolve/${commit}/${name}`, partial));
    write(absence, "");
    return null;
  }

  async #commit(): Promise<string> {
    if (COMMIT.test(this.#revision)) return this.#revision;
    const reference = join(this.#root, "refs", this.#revision);
    if (!existsSync(reference)) write(reference, (await this.#list(this.#revision)).commit);
    return readFileSync(reference, "utf8").trim();
  }

  #list(revision: string): Promise<{ commit: string; files: string[] }> {
    this.#listing ??= this.#get(`api/models/${this.#repository}/revision/${revision}`, async (response) => {
      const { sha, siblings } = (await response.json()) as { sha: string; siblings: { rfilename: string }[] };
      if (!COMMIT.test(sha)) throw new Error("the hub named no commit");
      this.#loading.notify(`Downloading the model ${this.#repository} to ${this.#root}.`);
      return { commit: sha, files: siblings.map(({ rfilename }) => rfilename) };
    });
    return this.#listing;
  }

  #download(path: string, to: string): Promise<void> {
    return this.#get(path, ({ body }) => pipeline(body ?? [], createWriteStream(to, { flush: true })));
  }

  async #get<Result>(path: string, read: (response: Response) => Promise<Result>): Promise<Result> {
    const { HF_ENDPOINT, HF_TOKEN, HF_HUB_OFFLINE = "" } = process.env;
    const { signal } = this.#loading;
    const dispatcher = new EnvHttpProxyAgent({ headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS });
    try {
      if (/^(?:1|on|yes|true)$/i.test(HF_HUB_OFFLINE)) throw new Error("HF_HUB_OFFLINE is set");
      const url = `${(HF_ENDPOINT || "https://huggingface.co").replace(/\/$/, "")}/${path}`;
      const headers = HF_TOKEN ? { authorization: `Bearer ${HF_TOKEN.trim()}` } : undefined;
      const response = await fetch(url, { headers, dispatcher, signal });
      if (!response.ok) throw new Error(`HTTP ${response.status}`);
      return await read(response);
    } catch (error) {
      signal.throwIfAborted();
      const cause = codeOf((error as Error).cause) || codeOf(error) || messageOf(error).slice(0, 60);
      const cure = /^HTTP 40[134]/.test(cause) ? "check its name, and HF_TOKEN if it is private" : "try again";
      throw new ModelUnavailable(
        `the model ${this.#repository} could not be downloaded (${cause}); ${cure}, or name a folder that has it`,
      );
    } finally {
      await dispatcher.destroy();
    }
  }
}

function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
