import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

export const ITSY = fileURLToPath(new URL("../../dist/bin/itsy.cjs", import.meta.url));

/** Runs a program to its end under GNU time, which reports its peak memory and processor time. `allowed` lists the good exit statuses. */
export async function timed(command, args, { allowed = [0], ...options } = {}) {
  // A program that syncs its own file would otherwise wait for all that the one before it has written.
  execFileSync("sync");
  const started = performance.now();
  const child = spawn("time", ["--format=%M %U %S", command, ...args.map(String)], options);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  if (!allowed.includes(status)) throw new Error(`${command} ended with ${status}: ${stderr.slice(-2000)}`);
  const seconds = (performance.now() - started) / 1000;
  const [kibibytes, user, system] = stderr.trim().split("\n").at(-1).split(" ").map(Number);
  return { seconds, cpuSeconds: user + system, megabytes: (kibibytes * 1024) / 1e6, stdout };
}

export async function itsy(db, ...args) {
  const run = await timed(process.execPath, [ITSY, ...args, "--db", db, "--json"]);
  return { ...run, result: JSON.parse(run.stdout) };
}

/** Runs one of this folder's scripts in a process of its own. It prints JSON. */
export async function script(name, ...args) {
  const run = await timed(process.execPath, ["--expose-gc", fileURLToPath(new URL(name, import.meta.url)), ...args]);
  return { ...run, result: JSON.parse(run.stdout) };
}

export function removeDatabase(path) {
  for (const suffix of ["", "-wal", "-shm"]) rmSync(path + suffix, { force: true });
}

export async function repeat(count, run) {
  const results = [];
  for (let i = 0; i < count; i++) results.push(await run(i));
  return results;
}

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))];

/** The mean and the 99th percentile of the time that each query takes, in microseconds, after `warmUps` passes. */
export async function timeQueries(queries, warmUps, search) {
  let times = [];
  let hits = 0;
  for (let pass = 0; pass <= warmUps; pass++) {
    [times, hits] = [[], 0];
    for (const query of queries) {
      const started = performance.now();
      const count = search(query);
      hits += typeof count === "number" ? count : await count;
      times.push((performance.now() - started) * 1000);
    }
  }
  return { mean: mean(times), p99: quantile(times, 0.99), hits, searches: (warmUps + 1) * queries.length };
}

const rounded = (value) => Number(value.toPrecision(3)).toLocaleString("en");

function withSpread(values) {
  const [least, median, most] = [0, 0.5, 1].map((share) => rounded(quantile(values, share)));
  return least === most ? median : `${median} (${least} to ${most})`;
}

/** Prints the median of each side and of their ratio in each run. Without a peer, the target is for `ours` itself. */
export function report(work, unit, ours, { peer, theirs, atMost, atLeast } = {}) {
  const figures = theirs ? ours.map((value, i) => value / theirs[i]) : ours;
  const median = quantile(figures, 0.5);
  const target = atMost !== undefined ? `at most ${atMost}` : atLeast !== undefined && `at least ${atLeast}`;
  const parts = [
    `${withSpread(ours)} ${unit}`,
    theirs && `${peer} ${withSpread(theirs)} ${unit}, ratio ${withSpread(figures)}`,
    target && `target ${target}: ${median <= atMost || median >= atLeast ? "met" : "MISSED"}`,
  ];
  console.log(`${work}: ${parts.filter(Boolean).join("; ")}`);
}

/** A seeded source of numbers in [0, 1). */
export function randomOf(seed) {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const first = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
    return ((second ^ (second >>> 16)) >>> 0) / 2 ** 32;
  };
}
