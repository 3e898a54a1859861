import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";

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
