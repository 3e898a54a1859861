// Indexes a generated mbox, and again after one more message. It needs GNU time. Usage: node bench/mailbox.js MIB
import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const MAIN = fileURLToPath(new URL("../dist/bin/itsy.cjs", import.meta.url));
/** A mebibyte of base64. */
const PHOTO = randomBytes(776_000).toString("base64").replace(/.{76}/g, "$&\n");

const count = Number(process.argv[2]);
if (!(count > 0)) {
  console.error("usage: node bench/mailbox.js MIB");
  process.exit(2);
}
const scratch = mkdtempSync(join(tmpdir(), "itsy-bench-"));
const [mailbox, db] = [join(scratch, "Inbox"), join(scratch, "itsy.db")];

function deliver(number) {
  const lines = [
    ["From - Mon Mar 03 09:00:00 2014", "X-Mozilla-Status: 0001", "From: ann@example.com", `Subject: Photo ${number}`],
    ["Content-Type: multipart/mixed; boundary=part", "", "--part", "", `This is photo ${number}.`, "--part"],
    ['Content-Type: image/jpeg; name="photo.jpg"', "Content-Transfer-Encoding: base64", "", PHOTO, "--part--", "", ""],
  ];
  appendFileSync(mailbox, lines.flat().join("\n"));
}

/** The memory is the peak of the command's own process. */
function crawl() {
  const command = [process.execPath, MAIN, "crawl", mailbox, "--db", db, "--json"];
  const { stdout, stderr } = spawnSync("time", ["-f", "%e %M", ...command], { encoding: "utf8" });
  const [seconds, kib] = stderr.trim().split("\n").at(-1).split(" ").map(Number);
  const { pages, added } = JSON.parse(stdout);
  return { seconds, MiB: Math.round(kib / 1024), pages, added };
}

try {
  for (let number = 0; number < count; number++) deliver(number);
  const first = crawl();
  deliver(count);
  console.table({ first, "one more": crawl() });
} finally {
  rmSync(scratch, { recursive: true });
}
