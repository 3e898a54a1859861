// Runs the owner's command that prints the text of a kind of file.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { ConditionVariable } from "../base/async.ts";
import { codeOf, messageOf } from "../base/errors.ts";
import { wordsOfCommand } from "../config/command-line.ts";
import { oneLine, shorten } from "../document/plain-text.ts";
import { MIB, parseLimitsFor } from "./limits.ts";

export interface Converter {
  /** The extension that it is for. */
  type: string;
  /** Empty if the source is known to have one, and this crawl was not given it. */
  command: string;
  /** Where it runs. */
  folder: string | undefined;
}

/** With `isCrash`, the fault is not the file's. */
export type ConversionFailure = { kind: "failed"; reason: "unreadable" | "too-large"; detail: string; isCrash?: true };

const PROCESSES = Math.max(2, Math.min(availableParallelism(), 4));
const MAX_OUTPUT_BYTES = 64 * MIB;
const MAX_COMPLAINT_LENGTH = 300;
const KEPT_STDERR_LENGTH = 4096;
/** Even in UTF-8, so many characters are within the 255 bytes that a name may have. */
const MAX_NAME_LENGTH = 60;
const HAS_PROCESS_GROUPS = process.platform !== "win32";

export class ConverterRunner {
  readonly #room = new ConditionVariable();
  #running = 0;

  /** What the command prints for the file. It rejects only if `signal` aborts. */
  async convert(
    converter: Converter,
    file: { name: string; body: Uint8Array },
    signal: AbortSignal,
    timeoutMs = parseLimitsFor(file.body.length).processorMs,
  ): Promise<Uint8Array | ConversionFailure> {
    if (converter.command === "")
      return crash(`the command that converts ${converter.type} is never stored; crawl with the itsy.toml that has it`);
    while (this.#running >= PROCESSES) await this.#room.wait();
    this.#running++;
    let scratch: string | undefined;
    try {
      signal.throwIfAborted();
      scratch = await mkdtemp(join(resolve(tmpdir()), "itsy-convert-"));
      const path = join(scratch, harmlessName(file.name));
      await writeFile(path, file.body);
      return await run(converter, { path, body: file.body }, signal, timeoutMs);
    } catch (error) {
      signal.throwIfAborted();
      const cause = codeOf(error) === "ENOENT" && scratch ? "there is no such program" : messageOf(error);
      return crash(`${wordsOfCommand(converter.command)[0]} cannot be run (${cause})`);
    } finally {
      if (scratch) await rm(scratch, { recursive: true, force: true }).catch(() => {});
      this.#running--;
      this.#room.wake();
    }
  }
}

function crash(detail: string): ConversionFailure {
  return { kind: "failed", reason: "unreadable", detail, isCrash: true };
}

/** The command gets a copy under this name, so even a script that forgets its quotes is safe. */
function harmlessName(name: string): string {
  const characters = [...name.replace(/[^\p{L}\p{N}._-]/gu, "_")].slice(-MAX_NAME_LENGTH);
  return characters.join("").replace(/^[.-]/, "_");
}

async function run(
  { command, folder }: Converter,
  file: { path: string; body: Uint8Array },
  signal: AbortSignal,
  timeoutMs: number,
): Promise<Uint8Array | ConversionFailure> {
  const [program, ...words] = wordsOfCommand(command);
  const child = spawn(
    program,
    words.map((word) => word.split("{}").join(file.path)),
    // Tokens and keys are no business of the command's.
    { cwd: folder, detached: HAS_PROCESS_GROUPS, windowsHide: true, env: withoutOwnVariables(process.env) },
  );
  const output: Buffer[] = [];
  let [length, complaints, passedLimit] = [0, "", ""];
  const stop = (limit: string): void => {
    passedLimit ||= limit;
    killWithChildren(child);
    // A process that has left the group may still hold the pipes.
    child.stdout.destroy();
    child.stderr.destroy();
  };
  child.stdout.on("data", (chunk: Buffer) => {
    length += chunk.length;
    if (length > MAX_OUTPUT_BYTES) stop(`prints more than ${MAX_OUTPUT_BYTES / MIB} MiB`);
    else output.push(chunk);
  });
  child.stderr.setEncoding("utf8").on("data", (text) => (complaints = (complaints + text).slice(-KEPT_STDERR_LENGTH)));
  // A command need not read all of its input.
  child.stdin.on("error", () => {}).end(command.includes("{}") ? undefined : file.body);
  const timer = setTimeout(() => stop(`takes more than ${Math.round(timeoutMs / 1000)} seconds`), timeoutMs);
  try {
    const [status, killedBy] = await once(child, "close", { signal });
    if (passedLimit) return { kind: "failed", reason: "too-large", detail: `${program} ${passedLimit}` };
    if (status === null) return crash(`${program} was ended by ${killedBy}`);
    if (status === 0) return Buffer.concat(output);
    const complaint = oneLine(complaints.trim().split("\n").slice(-3).join(" "));
    const cause = complaint && `: ${shorten(complaint, MAX_COMPLAINT_LENGTH)}`;
    return { kind: "failed", reason: "unreadable", detail: `${program} ended with status ${status}${cause}` };
  } finally {
    clearTimeout(timer);
    if (signal.aborted) stop("");
  }
}

function withoutOwnVariables(variables: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(variables).filter(([name]) => !name.startsWith("ITSY_")));
}

function killWithChildren(child: ChildProcess): void {
  try {
    if (HAS_PROCESS_GROUPS && child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
    else child.kill("SIGKILL");
  } catch {
    // It has ended already.
  }
}
