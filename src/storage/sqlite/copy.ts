import { closeSync, fsyncSync, mkdirSync, mkdtempSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type Database from "#sqlite";

/** Gives `work` the path for a database in a private folder within `parent`, which is deleted afterwards. */
export async function withStaging<Result>(parent: string, work: (path: string) => Promise<Result>): Promise<Result> {
  mkdirSync(parent, { recursive: true });
  const folder = mkdtempSync(join(parent, ".itsy-"));
  try {
    return await work(join(folder, "staged.db"));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Writes one state of a database, less its free pages, to a new file that only its owner can read. */
export function copyTo(db: Database.Database, path: string): void {
  writeFileSync(path, "", { mode: 0o600 });
  db.prepare("VACUUM INTO ?").run(path);
}

/** As `copyTo`, but `path` holds its old content until the copy is whole. */
export function replaceWithCopy(db: Database.Database, path: string): void {
  const partial = `${path}.${process.pid}.partial`;
  mkdirSync(dirname(path), { recursive: true });
  try {
    copyTo(db, partial);
    const descriptor = openSync(partial, "r+");
    fsyncSync(descriptor);
    closeSync(descriptor);
    removeSideFiles(path);
    renameSync(partial, path);
  } finally {
    rmSync(partial, { force: true });
  }
}

/** SQLite would apply an old file's journal to the new file of that name. */
export function removeSideFiles(path: string): void {
  for (const suffix of ["-wal", "-shm", "-journal"]) rmSync(path + suffix, { force: true });
}
