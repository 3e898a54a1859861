// The process that does one job for a server, and ends.
import { once } from "node:events";
import { ItsyError, messageOf } from "../../base/errors.ts";
import { tuneGarbageCollection } from "../../base/garbage-collection.ts";
import { Engine } from "../../engine.ts";
import type { JobMessage, JobOrder } from "./runner.ts";
import { TASKS, type TaskContext } from "./tasks.ts";

const stop = new AbortController();
// Ctrl-C reaches the whole process group. If the server is killed, the channel to it closes.
for (const event of ["SIGINT", "SIGTERM", "disconnect"])
  process.on(event, () => stop.abort(new ItsyError("busy", "it was stopped")));

const order = once(process, "message") as Promise<[JobOrder]>;
tuneGarbageCollection();
const send = (message: JobMessage): Promise<unknown> => new Promise((resolve) => process.send?.(message, resolve));
const [{ name, input, location, config }] = await order;
try {
  const engine = new Engine({ location, config });
  const task = TASKS[name] as (context: TaskContext, input: unknown) => Promise<unknown>;
  const output = await task({ engine, signal: stop.signal, emit: send }, input).finally(() => engine.close());
  // JSON would drop an undefined output.
  await send({ output: output ?? null });
} catch (error) {
  await send({ error: messageOf(error), code: error instanceof ItsyError ? error.code : null });
}
process.exit();
