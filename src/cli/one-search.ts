// How a process that makes one search and ends is made quick.
import { deferOptimisation } from "./optimisation.ts";

/** What launch.ts hands to the first file of the joined command, which has this module. */
export interface Launcher {
  /** Whether the command's bytecode came from the cache. */
  isCached: boolean;
  cacheAtExit(): void;
  importModule(id: string): Promise<unknown>;
}

declare const launcher: Launcher;

export function prepareForOneSearch(): void {
  // Most searches end before optimised code would be ready. A cache must be made under the flags that Node starts with.
  if (launcher.isCached) deferOptimisation(20, "--wasm-tiering-budget=100000000");
}

/** The cache has only the functions that have run, so it is made after a search that ranked pages and cut snippets. */
export function cacheCodeAfterHits(): void {
  if (!launcher.isCached) launcher.cacheAtExit();
}
