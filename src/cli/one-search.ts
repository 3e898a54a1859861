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
  // After a search, the cache has the functions that a search needs. It is valid only under the flags that it was made with.
  if (!launcher.isCached) {
    launcher.cacheAtExit();
    return;
  }
  // Most searches end before optimised code would be ready.
  deferOptimisation(20, "--wasm-tiering-budget=100000000");
}
