import { hash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { gunzipSync, gzip } from "node:zlib";
import { sumOf } from "../../base/collections.ts";
import { refuseUsage } from "../../base/errors.ts";
import { NAME_BYTES } from "../../storage/static/file-list.ts";
import { DATA_EXTENSION, DATA_FOLDER, MANIFEST_FILE, SCRIPT_FILE } from "../../storage/static/format.ts";

const NAME_LENGTH = 2 * NAME_BYTES;
const DATA_FILE = new RegExp(`^[\\da-f]{${NAME_LENGTH}}\\${DATA_EXTENSION}(?:\\.partial)?$`);
/** Each script starts with this, which tells it from a site's own. */
export const SCRIPT_MARK = "/* itsy */";

const compress = (bytes: Uint8Array): Promise<Buffer> => promisify(gzip)(bytes, { level: 9 });

export function shortHash(content: Uint8Array | string): string {
  return hash("sha256", content).slice(0, NAME_LENGTH);
}

function isMarked(path: string): boolean {
  return existsSync(path) && readFileSync(path, "utf8").trimStart().startsWith(SCRIPT_MARK);
}

/** Whether itsy has written it. A file of the owner's may have a name like a hash, but not that of its content. */
function isDataFile(folder: string, name: string): boolean {
  if (!DATA_FILE.test(name)) return false;
  try {
    return name.endsWith(".partial") || name.startsWith(shortHash(gunzipSync(readFileSync(join(folder, name)))));
  } catch {
    return false;
  }
}

/** The folder that a bundle is written to. The bundle that was there stays whole until `finish` replaces it. */
export class BundleFolder {
  readonly #path: string;
  readonly #signal: AbortSignal;
  /** By file name, its size. */
  readonly #data = new Map<string, number>();

  /** Refuses a folder in which something else has one of the `scripts`' names or the manifest's, unless it is forced. */
  constructor(path: string, scripts: readonly string[], force: boolean, signal: AbortSignal) {
    if (path.trim() === "") refuseUsage("the name of the bundle's folder is empty; give one, such as public/itsy");
    this.#path = path;
    this.#signal = signal;
    const isForeign = (name: string): boolean =>
      existsSync(join(path, name)) && !isMarked(join(path, name === MANIFEST_FILE ? SCRIPT_FILE : name));
    const foreign = force ? undefined : [...scripts, MANIFEST_FILE].find(isForeign);
    if (foreign)
      refuseUsage(
        `${join(path, foreign)} is no part of an earlier bundle, so it was left alone; name another folder, or replace it with --force`,
      );
    mkdirSync(join(path, DATA_FOLDER), { recursive: true });
  }

  /** Returns the file's name, less its extension. */
  async addData(content: Uint8Array): Promise<string> {
    const name = shortHash(content);
    const packed = await compress(content);
    this.#signal.throwIfAborted();
    this.#write(join(DATA_FOLDER, name + DATA_EXTENSION), packed);
    this.#data.set(name + DATA_EXTENSION, packed.length);
    return name;
  }

  /** Makes the new bundle the current one. The old one's files are deleted, as they may have pages that are now hidden. */
  async finish(manifest: Uint8Array, scripts: Record<string, string>): Promise<{ files: number; bytes: number }> {
    const texts = Object.entries(scripts).map(([name, text]) => [name, Buffer.from(text)] as const);
    const named = [...texts, [MANIFEST_FILE, await compress(manifest)] as const];
    for (const [name, content] of named) this.#write(name, content);
    const data = join(this.#path, DATA_FOLDER);
    for (const name of readdirSync(data)) if (!this.#data.has(name) && isDataFile(data, name)) rmSync(join(data, name));
    const sizes = [...this.#data.values(), ...named.map(([, content]) => content.length)];
    return { files: sizes.length, bytes: sumOf(sizes, (size) => size) };
  }

  /** A file that has not changed keeps its time, by which tools such as rsync tell what to upload. */
  #write(name: string, content: Buffer): void {
    const path = join(this.#path, name);
    if (existsSync(path) && readFileSync(path).equals(content)) return;
    writeFileSync(`${path}.partial`, content);
    renameSync(`${path}.partial`, path);
  }
}
