/**
 * Processes that read one document at a time, and end when it costs too much. Threads would not do: their limits leave
 * out buffers, which is what a compressed stream expands into, and one that runs out of heap can abort its whole process.
 */

import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { packageFile } from "../base/package.ts";
import { type Allowance, allowanceFor } from "./limits.ts";
import type { ParseRequest, ParseResult } from "./parse-response.ts";

export interface SandboxJob {
  request: ParseRequest;
  allowance: Allowance;
}

export interface SandboxReply {
  result: ParseResult;
  /** False if the process is still busy with the file, or has been left swollen by it. */
  isReusable: boolean;
}

/** At least two, so that a file that never ends does not hold up all others. */
const PROCESSES = Math.max(2, Math.min(availableParallelism(), 4));
const IDLE_MS = 10_000;

export class ParserSandbox {
  /** With the timer that ends each. */
  readonly #idle = new Map<ChildProcess, NodeJS.Timeout>();
  readonly #waiting: (() => void)[] = [];
  /** One for each job that has its turn. */
  readonly #running = new Set<AbortController>();
  #turns = 0;
  #isStopped = false;

  /** It rejects only if it is stopped, or no process can be started. Whatever is wrong with the file is in the result. */
  async parse(
    request: ParseRequest,
    signal?: AbortSignal,
    allowance = allowanceFor(request.body.length),
  ): Promise<ParseResult> {
    if (this.#turns < PROCESSES) this.#turns++;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    const job = new AbortController();
    const abort = (): void => job.abort(signal?.reason);
    this.#running.add(job);
    signal?.addEventListener("abort", abort);
    try {
      if (this.#isStopped) throw new Error("reading has been stopped");
      signal?.throwIfAborted();
      return await this.#run({ request, allowance }, job.signal);
    } finally {
      // This also takes the job's listeners off its process.
      job.abort();
      this.#running.delete(job);
      signal?.removeEventListener("abort", abort);
      const next = this.#waiting.shift();
      if (next) next();
      else this.#turns--;
    }
  }

  /** Ends all processes, and refuses further jobs. */
  stop(): void {
    this.#isStopped = true;
    for (const job of this.#running) job.abort();
    for (const child of this.#idle.keys()) this.#end(child);
  }

  async #run(job: SandboxJob, signal: AbortSignal): Promise<ParseResult> {
    const child = this.#take();
    try {
      const { result, isReusable } = await ask(child, job, signal);
      if (isReusable && !signal.aborted) this.#park(child);
      else this.#end(child);
      return result;
    } catch (error) {
      this.#end(child);
      throw error;
    }
  }

  #take(): ChildProcess {
    for (const [child, timer] of this.#idle) {
      clearTimeout(timer);
      this.#idle.delete(child);
      if (!child.connected) continue;
      child.ref();
      child.channel?.ref();
      return child;
    }
    return start();
  }

  /** An idle process does not keep the program from ending. */
  #park(child: ChildProcess): void {
    this.#idle.set(child, setTimeout(() => this.#end(child), IDLE_MS).unref());
    child.unref();
    child.channel?.unref();
  }

  #end(child: ChildProcess): void {
    clearTimeout(this.#idle.get(child));
    this.#idle.delete(child);
    child.kill("SIGKILL");
  }
}

function start(): ChildProcess {
  const child = fork(packageFile("dist/formats/sandbox-process.js"), {
    serialization: "advanced",
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    execArgv: [],
    // Ctrl-C goes to the whole process group, and must not look like a file that broke its reader.
    detached: process.platform !== "win32",
  });
  // A write that is under way when the process is ended fails, with nobody left to hear of it.
  return child.on("error", () => {});
}

async function ask(child: ChildProcess, job: SandboxJob, signal: AbortSignal): Promise<SandboxReply> {
  const reply = once(child, "message", { signal }).then(([message]): SandboxReply => message);
  const exit = once(child, "exit", { signal }).then(([status, cause]): SandboxReply => {
    const detail = `the process that read it broke down (${cause ?? `status ${status}`})`;
    return { result: { kind: "failed", reason: "unreadable", detail }, isReusable: false };
  });
  // A process that could not be started has no channel, and says why with an error.
  if (child.connected) child.send(job);
  return Promise.race([reply, exit]);
}
