/**
 * A pool of child processes that each parse one document at a time, and are killed if it exceeds its limits. Worker
 * threads are not enough: their limits do not cover buffers, which is where compressed streams expand, and one that
 * runs out of heap can abort the whole process.
 */

import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { packageFile } from "../base/package.ts";
import { type ParseLimits, parseLimitsFor } from "./limits.ts";
import type { ParseRequest, ParseResult } from "./parse-response.ts";

export interface SandboxJob {
  request: ParseRequest;
  limits: ParseLimits;
}

export interface SandboxReply {
  result: ParseResult;
  /** False if the process is still busy with the file, or retains too much memory. */
  isReusable: boolean;
}

/** At least two, so that one file that hangs does not block all others. */
const PROCESSES = Math.max(2, Math.min(availableParallelism(), 4));
const IDLE_MS = 10_000;

export class ParserSandbox {
  /** Idle processes, each with the timer that will kill it. */
  readonly #idle = new Map<ChildProcess, NodeJS.Timeout>();
  readonly #waiting: (() => void)[] = [];
  readonly #running = new Set<AbortController>();
  #activeJobs = 0;
  #isStopped = false;

  /** Rejects only when stopped or aborted, or if no process can be started. A bad file gives a `failed` result. */
  async parse(
    request: ParseRequest,
    signal?: AbortSignal,
    limits = parseLimitsFor(request.body.length),
  ): Promise<ParseResult> {
    if (this.#activeJobs < PROCESSES) this.#activeJobs++;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    const job = new AbortController();
    const abort = (): void => job.abort(signal?.reason);
    this.#running.add(job);
    signal?.addEventListener("abort", abort);
    try {
      if (this.#isStopped) throw new Error("reading has been stopped");
      signal?.throwIfAborted();
      return await this.#run({ request, limits }, job.signal);
    } finally {
      // This also takes the job's listeners off its process.
      job.abort();
      this.#running.delete(job);
      signal?.removeEventListener("abort", abort);
      const next = this.#waiting.shift();
      if (next) next();
      else this.#activeJobs--;
    }
  }

  /** Ends all processes, and refuses further jobs. */
  stop(): void {
    this.#isStopped = true;
    for (const job of this.#running) job.abort();
    for (const child of this.#idle.keys()) this.#kill(child);
  }

  async #run(job: SandboxJob, signal: AbortSignal): Promise<ParseResult> {
    const child = this.#acquire();
    try {
      const { result, isReusable } = await sendJob(child, job, signal);
      if (isReusable && !signal.aborted) this.#release(child);
      else this.#kill(child);
      return result;
    } catch (error) {
      this.#kill(child);
      throw error;
    }
  }

  #acquire(): ChildProcess {
    for (const [child, timer] of this.#idle) {
      clearTimeout(timer);
      this.#idle.delete(child);
      if (!child.connected) continue;
      child.ref();
      child.channel?.ref();
      return child;
    }
    return startProcess();
  }

  /** An idle process does not keep the program from ending. */
  #release(child: ChildProcess): void {
    this.#idle.set(child, setTimeout(() => this.#kill(child), IDLE_MS).unref());
    child.unref();
    child.channel?.unref();
  }

  #kill(child: ChildProcess): void {
    clearTimeout(this.#idle.get(child));
    this.#idle.delete(child);
    child.kill("SIGKILL");
  }
}

function startProcess(): ChildProcess {
  const child = fork(packageFile("dist/formats/sandbox-process.js"), {
    serialization: "advanced",
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    execArgv: [],
    // Ctrl-C is sent to the whole process group, and must not be mistaken for a parser's crash.
    detached: process.platform !== "win32",
  });
  // Killing the process fails any write in progress, and an unhandled error event would crash the parent.
  return child.on("error", () => {});
}

async function sendJob(child: ChildProcess, job: SandboxJob, signal: AbortSignal): Promise<SandboxReply> {
  const reply = once(child, "message", { signal }).then(([message]): SandboxReply => message);
  const exit = once(child, "exit", { signal }).then(([status, cause]): SandboxReply => {
    const detail = `the process that read it broke down (${cause ?? `status ${status}`})`;
    return { result: { kind: "failed", reason: "unreadable", detail }, isReusable: false };
  });
  // A process that failed to start has no channel. Its error event rejects both promises.
  if (child.connected) child.send(job);
  return Promise.race([reply, exit]);
}
