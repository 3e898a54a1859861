// The files on disk whose permissions hold for a page.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { Folder, isFile } from "../sources/folder/folder.ts";
import type { BytePath } from "../sources/folder/paths.ts";
import { storedOptions } from "../sources/remembered-options.ts";
import type { Provenance } from "../storage/access.ts";
import type { Source } from "../storage/sources.ts";
import { containersOf } from "../url/members.ts";

export interface PageFile {
  /** With no link in it. */
  path: BytePath;
  /** If links led out of the source to the file, the folder that its URL names. */
  linkedFrom?: BytePath;
}

/** The function gives the file that each of a page's folders has read. */
export function pageFilesIn(sources: readonly Source[]): (page: Provenance) => PageFile[] {
  const folders = new Map(
    sources
      .filter(({ kind, seed }) => kind === "folder" && existsSync(seed))
      .map((source) => [source.id, new Folder(source.seed, storedOptions(source).baseUrl)]),
  );
  return ({ url, holders }) =>
    holders.flatMap(([source, path]) => {
      if (path === null) return [];
      const folder = folders.get(source);
      if (!folder || folder.relative(path) !== null) return { path };
      // A member's URL goes on past the name of its file.
      const spelt = folder.addresses.pathOf(containersOf(url).find((one) => isFileAt(folder, one)) ?? url) ?? "";
      return { path, linkedFrom: join(folder.realPath, spelt.slice(0, Math.max(0, spelt.lastIndexOf("/")))) };
    });
}

function isFileAt(folder: Folder, url: string): boolean {
  return isFile(folder.absolute(folder.addresses.pathOf(url) ?? ""));
}
