import { type ChildProcess, fork } from "node:child_process";
import { availableParallelism, constants, setPriority } from "node:os";
import { ConditionVariable } from "../base/async.ts";
import { packageFile } from "../base/package.ts";
import type { LocalModel } from "./model-files.ts";
import type { SessionJob, SessionReply } from "./session-process.ts";
import { ModelUnavailable } from "./types.ts";

/** Each has a copy of the model. On more cores than this, each has several threads. */
const MAX_PROCESSES = 4;

/** Queries are short and come one by one, an answer is waited for, and indexing can give way to both. */
export type Workload = "queries" | "answers" | "indexing";

/**
 * Runs a model in child processes, which start on demand. The runtime blocks its caller, and a thread that is inside it
 * cannot be stopped safely.
 */
export class InferenceProcessPool {
  readonly size: number;
  readonly #setup: { runtimePath: string; model: LocalModel; threads: number };
  readonly #workload: Workload;
  readonly #children = new Set<ChildProcess>();
  readonly #idle = new Set<ChildProcess>();
  readonly #freed = new ConditionVariable();
  #isClosed = false;

  constructor(runtimePath: string, model: LocalModel, workload: Workload) {
    const cores = workload === "queries" ? 1 : availableParallelism();
    this.size = Math.min(cores, MAX_PROCESSES);
    this.#setup = { runtimePath, model, threads: workload === "indexing" ? Math.ceil(cores / this.size) : 1 };
    this.#workload = workload;
  }

  async run<Output>(job: SessionJob): Promise<Output[]> {
    while (this.#idle.size === 0 && this.#children.size >= this.size) await this.#freed.wait();
    if (this.#isClosed) throw new ModelUnavailable("the model has been closed");
    const [child = this.#start()] = this.#idle;
    this.#idle.delete(child);
    const reply = await this.#ask(child, job);
    if (this.#children.has(child)) this.#idle.add(child);
    this.#freed.wake();
    if ("outputs" in reply) return reply.outputs as Output[];
    throw new ModelUnavailable(`the model ${this.#setup.model.name} cannot be run: ${reply.error.split("\n", 1)[0]}`);
  }

  close(): void {
    this.#isClosed = true;
    for (const child of this.#children) child.kill("SIGKILL");
  }

  /** Only a process that is at work keeps this one alive. */
  #ask(child: ChildProcess, job: SessionJob): Promise<SessionReply> {
    return new Promise((resolve) => {
      const finish = (reply: SessionReply): void => {
        child.off("message", finish).off("close", onClose).unref();
        resolve(reply);
      };
      const onClose = (code: number | null, signal: string | null): void =>
        finish({ error: `its process ended (${signal ?? code})` });
      child.on("message", finish).on("close", onClose).ref();
      child.send({ ...job, setup: this.#setup }, () => {});
    });
  }

  #start(): ChildProcess {
    const child = fork(packageFile("dist/models/session-process.js"), {
      execArgv: [],
      serialization: "advanced",
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      env: { ...process.env, ORT_DISABLE_TELEMETRY: "1" },
    });
    this.#children.add(child);
    child.channel?.unref();
    // A failure to start is followed by "close", which reports it.
    child.on("error", () => {});
    child.on("close", () => {
      this.#children.delete(child);
      this.#idle.delete(child);
      this.#freed.wake();
    });
    child.on(
      "spawn",
      () => this.#workload === "indexing" && child.pid && setPriority(child.pid, constants.priority.PRIORITY_LOW),
    );
    return child;
  }
}
