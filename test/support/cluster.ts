import { inject, onTestFinished } from "vitest";

const folder = inject("engines");

/** The running servers, or undefined in the tests that need none. */
export const engines = folder && new (await import("./engines.js")).Engines(folder);

/** An empty database, whose indexes last until the test ends. */
export async function newCluster() {
  const db = await engines.newDatabase();
  onTestFinished(() => engines.dropIndexes(db));
  return { db, opensearch: engines.opensearch };
}
