import { statSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { Addresses } from "./addresses.ts";
import { type BytePath, realPathOf, toBytePath } from "./paths.ts";

/** Where a source's files are just now. A single file is a folder of which only that name counts. */
export class Folder {
  readonly addresses: Addresses;
  readonly soleName: BytePath | null;
  /** The seed, with no link in it. */
  readonly realPath: BytePath;
  /** Differs once another folder has taken its place, as when a drive is mounted or unmounted. */
  readonly identity: string;

  /** Throws the system's error if there is nothing at `seed`. */
  constructor(seed: string, baseUrl: string | undefined) {
    const stats = statSync(seed);
    const isFolder = stats.isDirectory();
    this.addresses = new Addresses(isFolder ? seed : dirname(seed), baseUrl);
    this.soleName = isFolder ? null : toBytePath(basename(seed));
    this.realPath = realPathOf(toBytePath(seed));
    this.identity = isFolder ? `${stats.dev} ${stats.ino} ${this.realPath}` : this.realPath;
  }

  absolute(path: BytePath): BytePath {
    return this.soleName === null ? join(this.realPath, path) : this.realPath;
  }

  /** Null for a path that is no longer the folder's. */
  relative(path: BytePath): BytePath | null {
    if (path === this.realPath) return this.soleName ?? "";
    const prefix = join(this.realPath, sep);
    return path.startsWith(prefix) ? path.slice(prefix.length).replaceAll(sep, "/") : null;
  }
}
