/**
 * V8 lets a heap grow to four times what is live before it collects, and each thread has a heap. This holds for the
 * whole process, so it is for commands to call, and never for the library.
 */
export async function limitHeapGrowth(): Promise<void> {
  (await import("node:v8")).setFlagsFromString("--heap-growing-percent=50");
}
