import { accessSync, constants, lstatSync, mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ItsyError } from "../../base/errors.ts";
import { type BytePath, toBytePath } from "../../sources/folder/paths.ts";
import { asWriteError } from "../whole-file.ts";

/** Creates the folder for a mirror, or says why it cannot be written. Returns its real path. */
export function prepareFolder(path: string): string {
  try {
    mkdirSync(path, { recursive: true });
    accessSync(path, constants.W_OK);
    return realpathSync(path);
  } catch (error) {
    throw asWriteError(error, path);
  }
}

/** Writes files within one folder. It follows no link that it finds there, so none can lead out. */
export class OutputFolder {
  readonly root: string;
  readonly #isOwnFile: (path: BytePath) => boolean;
  readonly #checked: Set<string>;

  constructor(path: string, isOwnFile: (path: BytePath) => boolean) {
    this.root = prepareFolder(path);
    this.#isOwnFile = isOwnFile;
    this.#checked = new Set([this.root]);
  }

  write(within: string, content: Uint8Array | string): void {
    const path = join(this.root, within);
    if (this.#isOwnFile(toBytePath(path))) throw inTheWay(path, "the database");
    // No URL is given a name that starts with a dot.
    const partial = join(dirname(path), `.itsy-${process.pid}.partial`);
    try {
      this.#makeFolder(dirname(path));
      if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) throw inTheWay(path, "a folder");
      try {
        writeFileSync(partial, content, { flag: "wx" });
        renameSync(partial, path);
      } finally {
        rmSync(partial, { force: true });
      }
    } catch (error) {
      throw asWriteError(error, path);
    }
  }

  #makeFolder(path: string): void {
    if (this.#checked.has(path)) return;
    this.#makeFolder(dirname(path));
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) mkdirSync(path);
    else if (!stats.isDirectory()) throw inTheWay(path, stats.isSymbolicLink() ? "a link" : "a file");
    this.#checked.add(path);
  }
}

function inTheWay(path: string, what: string): ItsyError {
  return new ItsyError("input", `${path} is ${what}, and is in the mirror's way; move it, or name an empty folder`);
}
