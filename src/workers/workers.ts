import { availableParallelism } from "node:os";
import type { Piscina } from "piscina";
import { packageFile } from "../base/built-files.ts";
import type { DigestRequest } from "../extract/digest.ts";
import { needsSandbox } from "./needs-sandbox.ts";
import { Sandbox } from "./sandbox.ts";

type Tasks = typeof import("./tasks.ts");
type Input<Name extends keyof Tasks> = Parameters<Tasks[Name]>[0];
type Output<Name extends keyof Tasks> = Awaited<ReturnType<Tasks[Name]>>;

/** A job of fewer bytes is done sooner than a thread can start, and runs on the calling thread. */
const MAX_INLINE_BYTES = 20_000;
const MAX_READING_THREADS = 8;
const IDLE_MS = 10_000;

/** Threads for the work that would hold up the network and searches. They start when first needed. */
export class Workers {
  // Reading pages has threads of its own, so that a long merge never stands in its way.
  readonly #pools = new Map<"reading" | "indexing", Promise<Piscina>>();
  #sandbox = new Sandbox();

  /** `bytes` is about how large the input is. */
  async run<Name extends keyof Tasks>(
    name: Name,
    input: Input<Name>,
    bytes: number,
    signal?: AbortSignal,
  ): Promise<Output<Name>> {
    signal?.throwIfAborted();
    if (name !== "digest" && bytes <= MAX_INLINE_BYTES) {
      const tasks: Tasks = await import("./tasks.ts");
      return (tasks[name] as (input: unknown) => Promise<Output<Name>>)(input);
    }
    if (name === "digest" && needsSandbox(input as DigestRequest))
      return this.#sandbox.digest(input as DigestRequest, signal) as Promise<Output<Name>>;
    const pool = await this.#pool(name === "digest" || name === "packDocuments" ? "reading" : "indexing");
    // A job that can be aborted needs a thread to itself, and a web page is soon read.
    return pool.run(input, { name, signal: name === "digest" ? undefined : signal });
  }

  /** Starts the threads that read pages, so that they are ready by the time that the first one has been fetched. */
  warmUp(): void {
    void this.#pool("reading");
  }

  /** Ends all threads and processes, whatever they are doing. Later jobs start new ones. */
  async stop(): Promise<void> {
    this.#sandbox.stop();
    this.#sandbox = new Sandbox();
    const pools = [...this.#pools.values()];
    this.#pools.clear();
    await Promise.all(pools.map(async (pool) => (await pool).destroy()));
  }

  #pool(kind: "reading" | "indexing"): Promise<Piscina> {
    const pool =
      this.#pools.get(kind) ??
      import("piscina").then(({ Piscina }) => {
        // The network and the index need a core between them, and each thread costs memory and compiles its code anew.
        const cores = Math.max(1, availableParallelism() - 1);
        const reading = {
          minThreads: 1,
          maxThreads: Math.min(cores, MAX_READING_THREADS),
          concurrentTasksPerWorker: 8,
        };
        // Flags of the host program, such as --input-type, may not be valid for a worker.
        const shared = {
          filename: packageFile("dist/workers/tasks.js"),
          idleTimeout: IDLE_MS,
          execArgv: [],
          recordTiming: false,
          // Otherwise a job that finds the threads busy goes to the back, and its host cannot change hands meanwhile.
          stricterFIFO: true,
        };
        return new Piscina({ ...shared, ...(kind === "reading" ? reading : { minThreads: 0, maxThreads: 3 }) });
      });
    this.#pools.set(kind, pool);
    return pool;
  }
}
