// Which pages lie in a source's part of a site or a disk, whoever has found them.
import { existsSync } from "node:fs";
import { escaped, Folder, FolderUrls } from "../sources/folder/folder.ts";
import type { BytePath } from "../sources/folder/paths.ts";
import { storedOptions } from "../sources/remembered-options.ts";
import { CrawlScope } from "../sources/scope.ts";
import type { Source } from "../storage/sources.ts";
import { pathOf } from "../url/parts.ts";
import { folderOf } from "../url/scope.ts";
import { respelt } from "../url/spellings.ts";

/** A page's URL, that `respelt`, and the files that it was read from. */
export interface Place {
  url: string;
  plainUrl: string;
  paths: readonly BytePath[];
}

export const OUTSIDE = Number.POSITIVE_INFINITY;
/** Longer than any path, so that a folder that only links to a file is wider than every folder that has it. */
const BY_LINK = 2 ** 20;

export interface SourceReach {
  /** The length of the way from the source's root to the page, or `OUTSIDE`. The narrowest source has the least. */
  distanceTo(place: Place): number;
  /** For a folder: the URLs by which `--exclude` would know the page. */
  addressesOf?(place: Place): string[];
}

export function reachOf(source: Source): SourceReach {
  if (source.kind === "folder") return folderReach(source);
  return source.kind === "web" ? siteReach(source) : { distanceTo: () => OUTSIDE };
}

function siteReach(source: Source): SourceReach {
  const options = storedOptions(source);
  const scope = new CrawlScope(source, options);
  const root = source.root ?? folderOf(source.seed);
  const plainRoot = respelt(root);
  if ((options.scope ?? "path") !== "path")
    return { distanceTo: ({ url, plainUrl }) => (scope.covers(url) ? plainUrl.length - scope.narrowness : OUTSIDE) };
  return {
    distanceTo({ url, plainUrl }) {
      if (!plainUrl.startsWith(plainRoot) && `${plainUrl}/` !== plainRoot) return OUTSIDE;
      const rest = plainUrl.slice(plainRoot.length);
      return scope.covers(url) || (!pathOf(url).startsWith(pathOf(root)) && scope.covers(root + rest))
        ? rest.length
        : OUTSIDE;
    },
  };
}

function folderReach(source: Source): SourceReach {
  const { baseUrl } = storedOptions(source);
  // The folder may be on another machine.
  const folder = existsSync(source.seed) ? new Folder(source.seed, baseUrl) : undefined;
  const addresses = folder?.addresses ?? new FolderUrls(source.seed, baseUrl);
  const ownPathOf = ({ paths }: Place): BytePath | null =>
    paths.map((path) => folder?.relative(path) ?? null).find((within) => within !== null) ?? null;
  const speltPathOf = ({ url }: Place): BytePath | null => (folder?.soleName ? null : addresses.pathOf(url));
  return {
    distanceTo(place) {
      const detour = folder && place.paths.length > 0 ? BY_LINK : 0;
      return ownPathOf(place)?.length ?? detour + (speltPathOf(place)?.length ?? OUTSIDE);
    },
    addressesOf(place) {
      const path = ownPathOf(place) ?? speltPathOf(place);
      if (path === null) return [];
      // A member's URL goes on past the path of its file.
      const fromTop = place.url.startsWith(addresses.root) ? [`file:///${place.url.slice(addresses.root.length)}`] : [];
      return [...new Set([addresses.urlOf(path), `file:///${escaped(path)}`, ...fromTop])];
    },
  };
}
