// Each host's folder lists the files that a mirror wrote there, so that the next export replaces no others.
import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { entryOf } from "../../base/collections.ts";
import { ItsyError } from "../../base/errors.ts";
import { asWriteError } from "../whole-file.ts";
import type { OutputFolder } from "./output-folder.ts";

const MANIFEST = ".itsy-mirror";

/** What a server sent, and what the mirror has in its place. */
export interface Written {
  body: Buffer;
  content: string | Buffer;
}

type Wanted = ReadonlyMap<string, () => Promise<Written | null>>;

/** Adds the wanted paths to the manifests. Unless forced, it first throws if that would replace someone else's file. */
export async function claimFiles(folder: OutputFolder, wanted: Wanted, force: boolean): Promise<void> {
  const isFile = (within: string): boolean => {
    try {
      return lstatSync(join(folder.root, within)).isFile();
    } catch {
      return false;
    }
  };
  const read = (within: string): Buffer => {
    try {
      return readFileSync(join(folder.root, within));
    } catch (error) {
      throw asWriteError(error, join(folder.root, within));
    }
  };
  const manifests = new Map<string, Set<string>>();
  const manifestOf = (within: string): Set<string> =>
    entryOf(manifests, `${within.split("/", 1)[0]}/${MANIFEST}`, (path) => {
      return new Set(isFile(path) ? read(path).toString().split("\n") : []);
    });

  const unlisted = [...wanted].filter(([within]) => !manifestOf(within).has(within) && isFile(within));
  const mayLackManifests = [...manifests.values()].every(({ size }) => size === 0);
  const same = new Set<string>();
  let isOurs = force;
  for (const [within, prepare] of unlisted) {
    if (isOurs) break;
    const written = await prepare();
    const content = written && Buffer.from(written.content);
    if (!content?.equals(read(within))) continue;
    same.add(within);
    // Only a mirror has a page just as a mirror rewrites it.
    isOurs = mayLackManifests && !written?.body.equals(content);
  }
  const foreign = isOurs ? undefined : unlisted.find(([within]) => !same.has(within));
  if (foreign)
    throw new ItsyError(
      "usage",
      `${join(folder.root, foreign[0])} exists and is not from an earlier mirror, so no file was written; name another folder, or replace it with "itsy export mirror --force"`,
    );

  // A file that happens to be the same stays its owner's.
  for (const within of wanted.keys()) if (isOurs || !same.has(within)) manifestOf(within).add(within);
  for (const [path, listed] of manifests) folder.write(path, [...listed].join("\n"));
}
