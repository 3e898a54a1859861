import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type BytePath, realPathOf, toBytePath } from "../sources/folder/paths.ts";
import { searchLogPath } from "../store/sqlite/search-log.ts";
import { sessionsPath } from "../store/sqlite/session-store.ts";

const SUFFIXES = ["", "-wal", "-shm", "-journal", "-lock"];

/** Whether a path with no link in it is the database, its log of searches, its sessions, or a file that is kept beside one. */
export function ownFileTest(database: string): (path: BytePath) => boolean {
  if (!existsSync(database)) return () => false;
  const inRealFolder = (path: string): BytePath =>
    join(realPathOf(toBytePath(dirname(path))), toBytePath(basename(path)));
  const files = [
    realPathOf(toBytePath(database)),
    ...[database, searchLogPath(database), sessionsPath(database)].map(inRealFolder),
  ];
  const own = new Set(files.flatMap((file) => SUFFIXES.map((suffix) => file + suffix)));
  return (path) => own.has(path);
}
