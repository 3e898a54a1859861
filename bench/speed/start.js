// Times `itsy search` and `node -e 0` in turn. It is a process of its own, as a large one is slow to start any child.
//   node start.js DATABASE QUERIES
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { ITSY, quantile } from "./measure.js";

const STARTS = 30;

/** The environment is empty, since a variable such as NODE_EXTRA_CA_CERTS can treble the time of `node -e 0`. */
function timeStart(...args) {
  const started = performance.now();
  execFileSync(process.execPath, args, { stdio: "ignore", env: {} });
  return performance.now() - started;
}

const [ours, theirs] = [[], []];
for (const query of readFileSync(process.argv[3], "utf8").split("\n").slice(0, STARTS)) {
  ours.push(timeStart(ITSY, "search", "--db", process.argv[2], query));
  theirs.push(timeStart("-e", "0"));
}
console.log(JSON.stringify([quantile(ours, 0.5), quantile(theirs, 0.5)]));
