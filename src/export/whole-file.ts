import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { codeOf, ItsyError, isSystemError, refuseUsage } from "../base/errors.ts";
import type { CaptureReader } from "../reader/captures.ts";
import { causeOf, inRealFolder } from "../sources/folder/paths.ts";
import { hasContent } from "../storage/sqlite/connection.ts";
import { removeSideFiles } from "../storage/sqlite/copy.ts";
import { isItsyDatabase, peek } from "../storage/sqlite/read-only-file.ts";

export interface FileExport {
  path: string;
  /** Whether to replace a file that is no earlier export of the same kind. */
  force: boolean;
  signal: AbortSignal;
}

/** Has `write` fill a file beside `target`, which takes its place only once it is whole. */
export async function writeWhole<Result>(
  { path: target, force }: FileExport,
  isEarlierExport: (path: string) => boolean | Promise<boolean>,
  { isOwnFile, sources }: CaptureReader,
  write: (partial: string) => Promise<Result>,
): Promise<Result> {
  const path = resolve(target);
  const partial = join(dirname(path), `.itsy-${process.pid}.partial`);
  const refuse = (what: string): ItsyError => new ItsyError("usage", `${target} is ${what}; name another file`);
  try {
    mkdirSync(dirname(path), { recursive: true });
    if (existsSync(path) && !statSync(path).isFile()) throw refuse("a folder or a device");
    if (isOwnFile(inRealFolder(path)) || isItsyDatabase(path)) throw refuse("an itsy database, or a part of one");
    if (sources.some(({ seed }) => seed === path)) throw refuse("one of the sources");
    if (!force && hasContent(path) && !(await isEarlierExport(path)))
      refuseUsage(
        `${target} exists and is not an earlier export of this kind, so it was left alone; name another file, or replace it with --force`,
      );
    // It is as secret as the database that it is made from.
    const descriptor = openSync(partial, "w", 0o600);
    try {
      const result = await write(partial);
      fsyncSync(descriptor);
      if (peek(path, () => true)) removeSideFiles(path);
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
  if (!isSystemError(error) && !codeOf(error).startsWith("SQLITE_")) return error;
  const message = `cannot write ${path} (${causeOf(error)}); check the path, and that the disk has room`;
  return new ItsyError("input", message, { cause: error });
}
