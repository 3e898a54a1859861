import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { entryOf } from "../../base/collections.ts";
import { ItsyError, refuseUsage } from "../../base/errors.ts";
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

  delete(within: string): void {
    const path = join(this.root, within);
    if (!existsSync(path)) return;
    try {
      this.#makeFolder(dirname(path));
      rmSync(path);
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

// Each host's folder lists the files that a mirror wrote there, so that the next export replaces no others.

const MANIFEST = ".itsy-mirror";

function manifestPathOf(within: string): string {
  return `${within.split("/", 1)[0]}/${MANIFEST}`;
}

/** Deletes those of these files that a mirror wrote, and their names in its manifests. */
export function deleteClaimed(folder: OutputFolder, files: readonly string[]): void {
  const unwanted = new Set(files);
  for (const manifest of new Set(files.map(manifestPathOf))) {
    if (!existsSync(join(folder.root, manifest))) continue;
    const listed = readFileSync(join(folder.root, manifest), "utf8").split("\n");
    for (const within of listed) if (unwanted.has(within)) folder.delete(within);
    folder.write(manifest, listed.filter((within) => !unwanted.has(within)).join("\n"));
  }
}

/** What a server sent, and what the mirror has in its place. */
export interface Written {
  body: Buffer;
  content: string | Buffer;
}

type Wanted = ReadonlyMap<string, () => Promise<Written | null>>;

/** Adds the wanted paths to the manifests. Unless forced, it first throws if that would replace someone else's file. */
export async function claimFiles(folder: OutputFolder, wanted: Wanted, force: boolean): Promise<void> {
  const isFile = (within: string): boolean => {
    try {
      return lstatSync(join(folder.root, within)).isFile();
    } catch {
      return false;
    }
  };
  const read = (within: string): Buffer => {
    try {
      return readFileSync(join(folder.root, within));
    } catch (error) {
      throw asWriteError(error, join(folder.root, within));
    }
  };
  const manifests = new Map<string, Set<string>>();
  const linesOf = (within: string): Set<string> => new Set(isFile(within) ? read(within).toString().split("\n") : []);
  const manifestOf = (within: string): Set<string> => entryOf(manifests, manifestPathOf(within), linesOf);

  const unlisted = [...wanted].filter(([within]) => !manifestOf(within).has(within) && isFile(within));
  const mayLackManifests = [...manifests.values()].every(({ size }) => size === 0);
  const same = new Set<string>();
  let isOurs = force;
  for (const [within, prepare] of unlisted) {
    if (isOurs) break;
    const written = await prepare();
    const content = written && Buffer.from(written.content);
    if (!content?.equals(read(within))) continue;
    same.add(within);
    // Only a mirror has a page just as a mirror rewrites it.
    isOurs = mayLackManifests && !written?.body.equals(content);
  }
  const foreign = isOurs ? undefined : unlisted.find(([within]) => !same.has(within));
  if (foreign)
    refuseUsage(
      `${join(folder.root, foreign[0])} exists and is not from an earlier mirror, so no file was written; name another folder, or replace it with "itsy export mirror --force"`,
    );

  // A file that happens to be the same stays its owner's.
  for (const within of wanted.keys()) if (isOurs || !same.has(within)) manifestOf(within).add(within);
  for (const [path, listed] of manifests) folder.write(path, [...listed].join("\n"));
}
