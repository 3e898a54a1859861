import { BatchLoader } from "../../base/batch-loader.ts";
import { entryOf } from "../../base/collections.ts";
import { ItsyError, messageOf } from "../../base/errors.ts";
import { GenerationalCache } from "../../base/generational-cache.ts";
import { DATA_EXTENSION, DATA_FOLDER } from "./format.ts";

const KEPT_FILES = 250;
/** Searches share a download, so one that hangs must end. */
const TIMEOUT_MS = 20_000;

/** One search's files of one kind, by name. */
export type FileLoader = BatchLoader<string, Uint8Array>;

/** Downloads and unpacks a file. The error's code is `not-found` if the host has no such file. */
export async function download(url: URL, cache?: "no-cache"): Promise<Uint8Array> {
  const unreachable = (error: unknown): never => {
    throw new ItsyError("database", `cannot get ${url} (${messageOf(error)})`, { cause: error });
  };
  const init = { cache, signal: AbortSignal.timeout(TIMEOUT_MS) };
  const response = await fetch(url, init).catch(unreachable);
  const body = await response.blob().catch(unreachable);
  if (response.status >= 500 || response.status === 429) unreachable(`it answers ${response.status}`);
  const unpacking = new Response(body.stream().pipeThrough(new DecompressionStream("gzip")));
  const unpacked = await unpacking.arrayBuffer().catch(() => null);
  if (response.ok && unpacked?.byteLength) return new Uint8Array(unpacked);
  // Some hosts answer any path with their home page.
  const cause = response.ok ? "is no file of a bundle" : `answers ${response.status}`;
  const hint =
    response.ok && response.headers.has("content-encoding") ? ", and have the host send its files as they are" : "";
  throw new ItsyError("not-found", `${url} ${cause}; deploy the whole folder that itsy wrote${hint}`);
}

/** A bundle's data files. Their names are hashes, so what is kept stays right across deploys. */
export class BundleFiles {
  readonly #base: URL;
  readonly #kept = new GenerationalCache<string, Uint8Array>(KEPT_FILES);
  readonly #underWay = new Map<string, Promise<Uint8Array>>();

  constructor(base: URL) {
    this.#base = base;
  }

  newLoader(): FileLoader {
    return new BatchLoader(
      (names) => Promise.all(names.map((name) => entryOf(this.#underWay, name, () => this.#fetch(name)))),
      (name) => this.#kept.get(name),
    );
  }

  async #fetch(name: string): Promise<Uint8Array> {
    const url = new URL(`${DATA_FOLDER}/${name}${DATA_EXTENSION}`, this.#base);
    return this.#kept.set(name, await download(url).finally(() => this.#underWay.delete(name)));
  }
}

/** Returns a function that parses each file only once. */
export function parsedOnce<Parsed>(parse: (file: Uint8Array) => Parsed): (file: Uint8Array) => Parsed {
  const parsed = new WeakMap<Uint8Array, Parsed>();
  return (file) => {
    if (!parsed.has(file)) parsed.set(file, parse(file));
    return parsed.get(file) as Parsed;
  };
}
