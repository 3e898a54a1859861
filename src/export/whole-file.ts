import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { codeOf, ItsyError } from "../base/errors.ts";
import type { Holdings } from "../engine/holdings.ts";
import { causeOf, realPathOf, toBytePath } from "../sources/folder/paths.ts";
import { isItsyDatabase } from "../store/sqlite/signature.ts";

/** Has `write` fill a file beside `target`, which takes its place only once it is whole. */
export async function writeWhole<Result>(
  target: string,
  { isOwnFile, sources }: Holdings,
  write: (partial: string) => Promise<Result>,
): Promise<Result> {
  const path = resolve(target);
  const partial = join(dirname(path), `.itsy-${process.pid}.partial`);
  const refuse = (what: string): ItsyError => new ItsyError("usage", `${target} is ${what}; name another file`);
  try {
    mkdirSync(dirname(path), { recursive: true });
    if (existsSync(path) && !statSync(path).isFile()) throw refuse("a folder or a device");
    if (isOwnFile(join(realPathOf(toBytePath(dirname(path))), toBytePath(basename(path)))) || isItsyDatabase(path))
      throw refuse("an itsy database, or a part of one");
    if (sources.some(({ seed }) => seed === path)) throw refuse("one of the sources");
    // It is as secret as the database that it is made from.
    const descriptor = openSync(partial, "w", 0o600);
    try {
      const result = await write(partial);
      fsyncSync(descriptor);
      renameSync(partial, path);
      return result;
    } finally {
      closeSync(descriptor);
      rmSync(partial, { force: true });
    }
  } catch (error) {
    throw asWriteError(error, target);
  }
}

export function asWriteError(error: unknown, path: string): unknown {
  const isOfDisk = (error instanceof Error && "syscall" in error) || codeOf(error).startsWith("SQLITE_");
  if (!isOfDisk) return error;
  const message = `cannot write ${path} (${causeOf(error)}); check the path, and that the disk has room`;
  return new ItsyError("input", message, { cause: error });
}
