/** V8's own thresholds for optimising JavaScript. It complains of a flag that it does not have, so they are by version. */
const BY_INVOCATIONS = { "invocation-count-for-maglev": 500, "invocation-count-for-turbofan": 3000 };
const THRESHOLDS: Record<number, Record<string, number>> = {
  11: { "interrupt-budget": 135_168 },
  12: BY_INVOCATIONS,
  13: BY_INVOCATIONS,
};

/**
 * Has V8 optimise only the code that runs `factor` times as long as it would ask. Otherwise a short command spends a
 * quarter of its time on optimised code that it never uses. This holds for the whole process.
 */
export function deferOptimisation(factor: number, ...otherFlags: string[]): void {
  const thresholds = THRESHOLDS[Number.parseInt(process.versions.v8, 10)];
  if (!thresholds) return;
  const flags = Object.entries(thresholds).map(([name, usual]) => `--${name}=${factor * usual}`);
  process.getBuiltinModule("node:v8").setFlagsFromString([...flags, ...otherFlags].join(" "));
}

/** A crawl's time is spread over thousands of functions, so compiling them hard costs more than it saves. */
export function optimiseSparingly(): void {
  deferOptimisation(2, "--max-inlined-bytecode-size-cumulative=150", "--no-wasm-loop-unrolling");
}
