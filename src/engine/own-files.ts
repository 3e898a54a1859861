import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type BytePath, realPathOf, toBytePath } from "../sources/folder/paths.ts";
import { searchLogPath } from "../store/sqlite/search-log.ts";

const SUFFIXES = ["", "-wal", "-shm", "-journal", "-lock"];

/** Whether a path with no link in it is the database, its log of searches, or a file that is kept beside either. */
export function ownFileTest(database: string): (path: BytePath) => boolean {
  if (!existsSync(database)) return () => false;
  const inRealFolder = (path: string): BytePath =>
    join(realPathOf(toBytePath(dirname(path))), toBytePath(basename(path)));
  const files = [realPathOf(toBytePath(database)), inRealFolder(database), inRealFolder(searchLogPath(database))];
  const own = new Set(files.flatMap((file) => SUFFIXES.map((suffix) => file + suffix)));
  return (path) => own.has(path);
}
