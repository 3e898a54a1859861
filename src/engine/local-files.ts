// From a path on disk to its page, and back.
import { existsSync, lstatSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { mediaTypeOfName } from "../extract/media-type.ts";
import { Addresses } from "../sources/folder/addresses.ts";
import { Folder } from "../sources/folder/folder.ts";
import { type BytePath, onDisk, realPathOf, toBytePath, toText } from "../sources/folder/paths.ts";
import { secretInFile } from "../sources/folder/secrets.ts";
import type { Source } from "../store/sources.ts";
import type { Store } from "../store/store.ts";
import { standingOptions } from "./remembered.ts";

export interface LocalFile {
  /** A buffer if the name is not valid UTF-8. Node's file functions take either. */
  path: string | Buffer;
  /** `application/octet-stream` for a file that is indexed by its name alone. */
  mediaType: string;
}

/**
 * The file from which a folder read the searchable page at `url`. Null if a link has since come into its path, or if it
 * is now a secret that no source was told to take.
 */
export async function localFileOf(store: Store, url: string): Promise<LocalFile | null> {
  for (const path of await store.pages.pathsOf(url)) {
    try {
      if (realPathOf(path) !== path || !lstatSync(onDisk(path)).isFile()) continue;
    } catch {
      continue;
    }
    if ((await secretInFile(path)) !== null && !(await takesSecretsAt(store, path))) continue;
    const mediaType = mediaTypeOfName(basename(path)) ?? "application/octet-stream";
    return { path: toText(path) ?? onDisk(path), mediaType };
  }
  return null;
}

async function takesSecretsAt(store: Store, path: BytePath): Promise<boolean> {
  return (await store.sources.list()).some((source) => {
    const { secrets, baseUrl } = standingOptions(source);
    return (
      source.kind === "folder" &&
      secrets &&
      existsSync(source.seed) &&
      new Folder(source.seed, baseUrl).relative(path) !== null
    );
  });
}

/** The URLs that folders give to the file or folder that `typed` names, as a path or a `file:` URL. */
export function urlsOfPath(sources: readonly Source[], typed: string): string[] {
  const path = pathIn(typed);
  if (path === null) return [];
  return sources
    .filter(({ kind }) => kind === "folder")
    .flatMap((source) => {
      const top = source.seed === path && !isFolder(path) ? dirname(path) : source.seed;
      const steps = relative(top, path).split(sep);
      if (steps[0] === ".." || isAbsolute(steps.join(sep))) return [];
      return new Addresses(top, standingOptions(source).baseUrl).urlOf(toBytePath(steps.join("/")), isFolder(path));
    });
}

function pathIn(typed: string): string | null {
  if (!/^file:/i.test(typed))
    return isAbsolute(typed) || typed.startsWith(".") || existsSync(typed) ? resolve(typed) : null;
  try {
    return fileURLToPath(typed);
  } catch {
    return null;
  }
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}
