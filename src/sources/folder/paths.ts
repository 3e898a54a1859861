import { isUtf8 } from "node:buffer";
import { constants, existsSync, lstatSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { getSystemErrorMap } from "node:util";
import { messageOf } from "../../base/errors.ts";
import { escapedByte, legible } from "../../url/parts.ts";

/** A path with one character for each of its bytes, since a file's name need not be valid UTF-8. */
export type BytePath = string;

/** How to open a file that was seen earlier, since a pipe or a link may have taken its place. */
export const SAFE_READ_FLAGS = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW;

export function toBytePath(text: string): BytePath {
  return Buffer.from(text).toString("latin1");
}

/** What the file system takes. */
export function onDisk(path: BytePath): Buffer {
  return Buffer.from(path, "latin1");
}

/** Null if it is not UTF-8. */
export function toText(path: BytePath): string | null {
  const bytes = onDisk(path);
  return isUtf8(bytes) ? bytes.toString() : null;
}

/**
 * The bytes of an absolute path that was typed. A name in Latin-1 may be typed as it is shown, and comes from a shell
 * with U+FFFD for each byte past ASCII.
 */
export function typedPathOf(text: string): BytePath {
  const path = toBytePath(text);
  if (path === text || existsSync(text)) return path;
  const [folder, name] = [typedPathOf(dirname(text)), basename(text)];
  const isMeant = (entry: BytePath): boolean =>
    onDisk(entry).toString() === name || legible(entry.replace(/[%\x80-\xff]/g, escapedByte)) === name;
  try {
    return join(folder, readdirSync(onDisk(folder), "latin1").find(isMeant) ?? toBytePath(name));
  } catch {
    return join(folder, toBytePath(name));
  }
}

export function realPathOf(path: BytePath): BytePath {
  return realpathSync.native(onDisk(path), "latin1");
}

/** With no link in its folder. The file itself need not exist. */
export function inRealFolder(path: string): BytePath {
  return join(realPathOf(toBytePath(dirname(path))), toBytePath(basename(path)));
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

// The rest are for paths within a folder. They have `/` on every system, and the folder itself is "".

export function childOf(folder: BytePath, name: BytePath): BytePath {
  return folder === "" ? name : `${folder}/${name}`;
}

export function nameOf(path: BytePath): BytePath {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The folders that hold it, the nearest first. */
export function ancestorsOf(path: BytePath): BytePath[] {
  const ancestors: BytePath[] = [];
  for (let at = path; at !== ""; ancestors.push(at)) at = at.slice(0, Math.max(0, at.lastIndexOf("/")));
  return ancestors;
}

export function isAtOrUnder(path: BytePath, places: ReadonlySet<BytePath>): boolean {
  return places.has("") || places.has(path) || ancestorsOf(path).some((folder) => places.has(folder));
}

/** Such as "permission denied". Node's own message repeats the path. */
export function causeOf(error: unknown): string {
  return getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? messageOf(error);
}

/** Whether a regular file is still at a path that had no link in it. */
export function isStillAFile(path: BytePath): boolean {
  try {
    return realPathOf(path) === path && lstatSync(onDisk(path)).isFile();
  } catch {
    return false;
  }
}

/** The start of a file's stamp, which stays the same when it is moved or renamed. */
export function fingerprintOf({ size, mtimeMs }: { size: number; mtimeMs: number }): string {
  return `${size}@${mtimeMs}`;
}
