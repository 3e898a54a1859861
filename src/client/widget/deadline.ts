/** A browser waits minutes for a script whose download has stalled. */
const SCRIPT_TIMEOUT_MS = 12_000;

/** Rejects if a script takes too long to load, so that the next try asks for it again. */
export function inTime<Result>(loading: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    loading.then(resolve, reject);
    setTimeout(() => reject(new Error("a script of the bundle did not load in time")), SCRIPT_TIMEOUT_MS);
  });
}
