// How a process that makes one search and ends is made quick.

/** What launch.ts hands to the first file of the joined command, which has this module. */
export interface Launcher {
  /** Whether the command's bytecode came from the cache. */
  isCached: boolean;
  cacheAtExit(): void;
  importModule(id: string): Promise<unknown>;
}

declare const launcher: Launcher;

const LATE_WASM = "--wasm-tiering-budget=100000000";
const LATE_JS = "--invocation-count-for-maglev=15000 --invocation-count-for-turbofan=90000";
/**
 * With these, code must run many times as long before it is optimised. V8 complains of a flag that it does not have,
 * so they are by its version.
 */
const LATE_OPTIMISATION: Record<number, string> = {
  11: `${LATE_WASM} --interrupt-budget=2000000`,
  12: `${LATE_WASM} ${LATE_JS}`,
  13: `${LATE_WASM} ${LATE_JS}`,
};

export function prepareForOneSearch(): void {
  // After a search, the cache has the functions that a search needs. It is valid only under the flags that it was made with.
  if (!launcher.isCached) {
    launcher.cacheAtExit();
    return;
  }
  // Most searches end before optimised code is ready, and making it costs half as much as all the rest.
  const flags = LATE_OPTIMISATION[Number.parseInt(process.versions.v8, 10)];
  if (flags) process.getBuiltinModule("node:v8").setFlagsFromString(flags);
}
