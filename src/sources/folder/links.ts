// Where a folder's symbolic links lead, for `--follow-symlinks`.

import type { Stats } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { codeOf } from "../../base/errors.ts";
import type { Cause } from "../../storage/visits.ts";
import { type BytePath, onDisk } from "./paths.ts";

const refusal = (detail: string): Cause => ({ reason: "symlink", detail });

export const UNFOLLOWED = refusal("it is a symbolic link; --follow-symlinks follows those");
export const DANGLING = refusal("it is a symbolic link that leads nowhere, or only to itself");
const REPEATED = refusal(
  "links make it a second way to something that the source takes or leaves out under its own path",
);
const OF_SYSTEM = refusal("it leads to the system's own state, which may hold secrets");
const SYSTEM_FOLDERS = ["/proc", "/sys"];

export interface LinkTarget {
  /** With no link in it. */
  path: BytePath;
  stats: Stats;
}

/** Null if there is nothing at its end. It rejects if that cannot be known, as when permission is denied. */
export async function targetOf(link: BytePath): Promise<LinkTarget | null> {
  try {
    const path = await realpath(onDisk(link), "latin1");
    return { path, stats: await stat(onDisk(path)) };
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ELOOP"].includes(codeOf(error))) return null;
    throw error;
  }
}

/** The folders and files at which one walk has set out. Nothing in them is come to by a second way, so loops end. */
export class WalkRoots {
  readonly #roots: Set<BytePath>;

  constructor(top: BytePath) {
    this.#roots = new Set([top]);
  }

  /** Adds a link's target, or says why it is not followed. */
  add(target: BytePath): Cause | null {
    for (let at = target; ; at = dirname(at)) {
      const cause = this.refusalOf(at);
      if (cause) return cause;
      if (dirname(at) === at) break;
    }
    this.#roots.add(target);
    return null;
  }

  /** For what a walk meets in a folder, which may lie above an earlier root. */
  refusalOf(path: BytePath): Cause | null {
    return this.#roots.has(path) ? REPEATED : SYSTEM_FOLDERS.includes(path) ? OF_SYSTEM : null;
  }
}
