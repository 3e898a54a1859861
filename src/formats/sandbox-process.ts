// The program of a sandbox's process. A thread reads the file, which leaves the main thread free to watch what it costs.
import { Piscina } from "piscina";
import { codeOf, messageOf } from "../base/errors.ts";
import { type Allowance, MAX_MEMORY_BYTES, MIB } from "./limits.ts";
import type { ParseResult } from "./parse-response.ts";
import type { SandboxJob, SandboxReply } from "./sandbox.ts";

const WATCH_MS = 25;
/** Processor time is what counts, so that a busy machine fails no file. Waiting counts for this much, so that it ends too. */
const WAITING_SHARE = 0.25;
/** What a process holds on to counts against the next file. */
const MAX_IDLE_BYTES = 400 * MIB;

const thread = new Piscina({
  filename: new URL("./tasks.js", import.meta.url).href,
  name: "parseResponse",
  minThreads: 1,
  maxThreads: 1,
  recordTiming: false,
  resourceLimits: { maxOldGenerationSizeMb: MAX_MEMORY_BYTES / MIB },
});

process.on("message", async (job: SandboxJob) => process.send?.(await read(job)));
// A thread that is deep in a library's loop would hold up an orderly exit.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));

function read({ request, allowance }: SandboxJob): Promise<SandboxReply> {
  let timer: NodeJS.Timeout;
  return new Promise<SandboxReply>((resolve) => {
    const fail = (reason: "unreadable" | "too-large", detail: string): void =>
      resolve({ result: { kind: "failed", reason, detail }, isReusable: false });
    timer = watch(allowance, (detail) => fail("too-large", detail));
    thread.run(request).then(
      (result: ParseResult) => resolve({ result, isReusable: process.memoryUsage.rss() <= MAX_IDLE_BYTES }),
      (error: unknown) => {
        if (codeOf(error) === "ERR_WORKER_OUT_OF_MEMORY") fail("too-large", outOfMemory(allowance));
        else fail("unreadable", `reading it broke down (${messageOf(error)})`);
      },
    );
  }).finally(() => clearInterval(timer));
}

function watch(allowance: Allowance, onSpent: (detail: string) => void): NodeJS.Timeout {
  const start = process.cpuUsage();
  // Counted in ticks, which stop while the machine sleeps.
  let waitedMs = 0;
  return setInterval(() => {
    const { user, system } = process.cpuUsage(start);
    waitedMs += WATCH_MS;
    if (process.memoryUsage.rss() > allowance.memoryBytes) onSpent(outOfMemory(allowance));
    else if (Math.max((user + system) / 1000, waitedMs * WAITING_SHARE) > allowance.processorMs)
      onSpent(`reading it takes more than ${Math.round(allowance.processorMs / 1000)} seconds`);
  }, WATCH_MS);
}

function outOfMemory({ memoryBytes }: Allowance): string {
  return `reading it takes more than ${Math.round(memoryBytes / MIB)} MiB of memory`;
}
