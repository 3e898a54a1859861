import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

/** A path in the user's cache folder. */
export function cachePath(...parts: string[]): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), ...parts);
}

/** Has `make` write the file or folder for `path`, unless it is there. Other processes see all of it or none. */
export async function makeOnce(path: string, make: (partial: string) => Promise<void>): Promise<string> {
  if (existsSync(path)) return path;
  const partial = `${path}.${randomBytes(4).toString("hex")}.partial`;
  mkdirSync(dirname(path), { recursive: true });
  try {
    await make(partial);
    if (!existsSync(path)) renameSync(partial, path);
    return path;
  } finally {
    rmSync(partial, { recursive: true, force: true });
  }
}
