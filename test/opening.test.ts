import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, test } from "vitest";
import Database from "#sqlite";
import { SqliteStore } from "../src/storage/sqlite/store.ts";
import { scratch } from "./support/itsy.ts";

const WRITER = `
  const db = new (require("#sqlite"))(process.argv[1]).exec("BEGIN IMMEDIATE");
  console.log("writing");
  setTimeout(() => db.close(), 500);`;

test("opening a file that is not yet in WAL mode waits for another process that is writing to it", async () => {
  const path = join(scratch(), "itsy.db");
  await new SqliteStore(path).close();
  new Database(path).exec("PRAGMA journal_mode = DELETE").close();
  const writer = spawn(process.execPath, ["--input-type=commonjs", "-e", WRITER, path], { stdio: "pipe" });
  await once(writer.stdout, "data");
  const store = new SqliteStore(path);
  expect(store.connection.db.pragma("journal_mode", { simple: true })).toBe("wal");
  await store.close();
});
