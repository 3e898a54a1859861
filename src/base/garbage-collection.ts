const GROWTH_PERCENT = { least: 50, most: 300 };
/** A small heap may grow by this much, or it would be marked all over again several times a second. */
const SPARE_BYTES = 48 * 2 ** 20;
/** Once any flag has changed, Node compiles its own modules anew. Most threads have started by this time. */
const INTERVAL_MS = 2500;

/**
 * V8 lets a heap grow to four times what is live before it collects, and each thread has a heap. This holds for the
 * whole process, so it is for commands to call, and never for the library.
 */
export function limitHeapGrowth(): void {
  setInterval(async () => {
    const { getHeapStatistics, setFlagsFromString } = await import("node:v8");
    const wanted = Math.round((100 * SPARE_BYTES) / getHeapStatistics().used_heap_size);
    const percent = Math.min(GROWTH_PERCENT.most, Math.max(GROWTH_PERCENT.least, wanted));
    setFlagsFromString(`--heap-growing-percent=${percent}`);
  }, INTERVAL_MS).unref();
}
