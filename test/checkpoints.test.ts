import { existsSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CHECKPOINT_PAGES } from "../src/storage/sqlite/checkpointer.ts";
import { SqliteStore } from "../src/storage/sqlite/store.ts";
import { scratch, until } from "./support/itsy.ts";

const PAGE_BYTES = 8192;
/** Enough for the thread to checkpoint, and too little for the commit to. */
const BYTES = (CHECKPOINT_PAGES.background + 100) * PAGE_BYTES;

function newFile() {
  const path = join(scratch(), "itsy.db");
  const store = new SqliteStore(path);
  const { connection } = store;
  connection.write(() => connection.run("CREATE TABLE filler (bytes BLOB)"));
  const fill = (bytes) => connection.write(() => connection.run("INSERT INTO filler VALUES (zeroblob(?))", bytes));
  return { path, store, fill };
}

test("a long WAL is copied into the file after its commit has returned, and then starts over", async () => {
  const { path, store, fill } = newFile();
  const wal = () => store.connection.get("PRAGMA wal_checkpoint(NOOP)");
  fill(BYTES);
  expect(statSync(path).size).toBeLessThan(BYTES);
  await until(() => wal().checkpointed === wal().log);
  expect(statSync(path).size).toBeGreaterThan(BYTES);
  fill(1);
  expect(wal().log).toBeLessThan(10);
  await store.close();
});

test("a file that is closed during a checkpoint is whole, and has no WAL beside it", async () => {
  const { path, store, fill } = newFile();
  fill(BYTES);
  await store.close();
  expect(existsSync(`${path}-wal`)).toBe(false);
  const reopened = new SqliteStore(path);
  expect(reopened.connection.value("SELECT length(bytes) FROM filler")).toBe(BYTES);
  expect(await reopened.check()).toEqual([]);
  await reopened.close();
});

test("a writer that never yields still has a WAL of bounded length", async () => {
  const { path, store, fill } = newFile();
  for (let i = 0; i < 5; i++) fill(BYTES);
  expect(statSync(`${path}-wal`).size).toBeLessThan(4 * BYTES);
  await store.close();
});

test("a checkpoint does not bring back a file that has been deleted", async () => {
  const { path, store, fill } = newFile();
  fill(BYTES);
  rmSync(path);
  await store.close();
  expect(existsSync(path)).toBe(false);
});
