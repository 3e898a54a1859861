const GROWTH_PERCENT = { least: 50, most: 300 };
/** A small heap may grow by this much, or it would be marked all over again several times a second. */
const SPARE_BYTES = 80 * 2 ** 20;
const INTERVAL_MS = 2500;

/** Suits V8's collector to a process of several busy threads. It is for commands to call, and never for the library. */
export function tuneGarbageCollection(): void {
  const { getHeapStatistics, setFlagsFromString } = process.getBuiltinModule("node:v8");
  // When every core is busy, a scavenge only waits for its helpers.
  setFlagsFromString("--no-parallel-scavenge");
  // V8 would let each thread's heap grow to four times what is live.
  setInterval(() => {
    const wanted = Math.round((100 * SPARE_BYTES) / getHeapStatistics().used_heap_size);
    const percent = Math.min(GROWTH_PERCENT.most, Math.max(GROWTH_PERCENT.least, wanted));
    setFlagsFromString(`--heap-growing-percent=${percent}`);
  }, INTERVAL_MS).unref();
}
