// The entry point of a sandbox process. A worker thread parses the file, while the main thread enforces the limits.
import { Piscina } from "piscina";
import { codeOf, messageOf } from "../base/errors.ts";
import { MAX_MEMORY_BYTES, MIB, type ParseLimits } from "./limits.ts";
import type { ParseResult } from "./parse-response.ts";
import type { SandboxJob, SandboxReply } from "./sandbox.ts";

const POLL_MS = 25;
/** The limit is on CPU time, so that a busy machine fails no file. Wall time counts at this rate, to end a hang. */
const WALL_TIME_WEIGHT = 0.25;
/** A process that retains more memory is not reused, because that would count against the next file's limit. */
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
// SIGKILL, because a worker stuck in a library's loop would block a normal exit.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));

function read({ request, limits }: SandboxJob): Promise<SandboxReply> {
  let timer: NodeJS.Timeout;
  return new Promise<SandboxReply>((resolve) => {
    const fail = (reason: "unreadable" | "too-large", detail: string): void =>
      resolve({ result: { kind: "failed", reason, detail }, isReusable: false });
    timer = enforceLimits(limits, (detail) => fail("too-large", detail));
    thread.run(request).then(
      (result: ParseResult) => resolve({ result, isReusable: process.memoryUsage.rss() <= MAX_IDLE_BYTES }),
      (error: unknown) => {
        if (codeOf(error) === "ERR_WORKER_OUT_OF_MEMORY") fail("too-large", outOfMemory(limits));
        else fail("unreadable", `reading it broke down (${messageOf(error)})`);
      },
    );
  }).finally(() => clearInterval(timer));
}

function enforceLimits(limits: ParseLimits, onExceeded: (detail: string) => void): NodeJS.Timeout {
  const start = process.cpuUsage();
  // Counted in timer ticks, so that time during which the machine is suspended does not count.
  let waitedMs = 0;
  return setInterval(() => {
    const { user, system } = process.cpuUsage(start);
    waitedMs += POLL_MS;
    if (process.memoryUsage.rss() > limits.memoryBytes) onExceeded(outOfMemory(limits));
    else if (Math.max((user + system) / 1000, waitedMs * WALL_TIME_WEIGHT) > limits.processorMs)
      onExceeded(`reading it takes more than ${Math.round(limits.processorMs / 1000)} seconds`);
  }, POLL_MS);
}

function outOfMemory({ memoryBytes }: ParseLimits): string {
  return `reading it takes more than ${Math.round(memoryBytes / MIB)} MiB of memory`;
}
