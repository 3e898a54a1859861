import { pathToFileURL } from "node:url";
import type { Piscina } from "piscina";
import { packageFile } from "./package.ts";

type Task = (input: never) => unknown;

/** A job of fewer bytes is done sooner than a thread can start, and runs on the calling thread. */
const MAX_INLINE_BYTES = 20_000;
const ENTRY = "dist/base/thread-entry.cjs";
const IDLE_MS = 10_000;
/** Little of what a job allocates outlives it, so a larger young generation would only cost memory. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 12 };

/** Runs a module's functions in threads, so that they hold up neither the network nor searches. They start on demand. */
export class ThreadPool<Tasks extends Record<keyof Tasks, Task>> {
  readonly #path: string;
  readonly #load: () => Promise<Tasks>;
  readonly #size: object;
  #threads: Promise<Piscina> | undefined;
  #running = 0;

  /** `path` is the built module that `load` imports. */
  constructor(path: string, load: () => Promise<Tasks>, size: object = { minThreads: 0, maxThreads: 2 }) {
    this.#path = path;
    this.#load = load;
    this.#size = size;
  }

  /**
   * `bytes` is about how large the input is. A job with a `signal` takes a thread to itself. The buffers in
   * `transferList` are moved and not copied, so the caller cannot use them again.
   */
  async run<Name extends keyof Tasks & string>(
    name: Name,
    input: Parameters<Tasks[Name]>[0],
    bytes: number,
    { signal, transferList }: { signal?: AbortSignal; transferList?: ArrayBuffer[] } = {},
  ): Promise<Awaited<ReturnType<Tasks[Name]>>> {
    signal?.throwIfAborted();
    if (bytes <= MAX_INLINE_BYTES) return (await (await this.#load())[name](input)) as Awaited<ReturnType<Tasks[Name]>>;
    this.#running++;
    try {
      return await (await this.start()).run({ name, input }, { signal, transferList });
    } finally {
      this.#running--;
    }
  }

  start(): Promise<Piscina> {
    this.#threads ??= import("piscina").then(({ Piscina }) => {
      // Flags of the host program, such as --input-type, may not be valid for a thread.
      const options = { idleTimeout: IDLE_MS, execArgv: [], recordTiming: false, resourceLimits: RESOURCE_LIMITS };
      const [filename, workerData] = [packageFile(ENTRY), pathToFileURL(packageFile(this.#path)).href];
      // Without stricterFIFO, a job that finds the threads busy goes to the back of the queue.
      return new Piscina({ ...options, filename, workerData, stricterFIFO: true, ...this.#size });
    });
    return this.#threads;
  }

  /** Ends all threads, whatever they are doing. A later job starts new ones. */
  async stop(): Promise<void> {
    const threads = this.#threads;
    this.#threads = undefined;
    await (await threads)?.destroy();
  }

  /** Frees the threads' memory, unless one has a job. */
  async stopIfIdle(): Promise<void> {
    if (this.#running === 0) await this.stop();
  }
}
