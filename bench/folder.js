// Indexes a folder, refreshes it with nothing changed, and prints both times. Usage: node bench/folder.js FOLDER
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const MAIN = fileURLToPath(new URL("../dist/bin/itsy.cjs", import.meta.url));

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error("usage: node bench/folder.js FOLDER");
  process.exit(2);
}
const scratch = mkdtempSync(join(tmpdir(), "itsy-bench-"));
const db = join(scratch, "itsy.db");

/** The time is the whole command's, with its start. */
function crawl() {
  const started = performance.now();
  const output = execFileSync(process.execPath, [MAIN, "crawl", folder, "--db", db, "--json"], { stdio: "pipe" });
  const { pages, added, unchanged, failed } = JSON.parse(output);
  return { seconds: Math.round(performance.now() - started) / 1000, pages, added, unchanged, failed };
}

try {
  const [first, refresh] = [crawl(), crawl()];
  console.table({ first, refresh });
  console.log(`The refresh took ${((100 * refresh.seconds) / first.seconds).toFixed(1)}% of the first crawl's time.`);
  console.log(`The database has ${Math.round(statSync(db).size / 2 ** 20)} MiB.`);
} finally {
  rmSync(scratch, { recursive: true });
}
