// Runs Tesseract and Poppler. Each gets its input through a pipe, so neither sees a file's name or writes a file.
import { execFile } from "node:child_process";
import { codeOf } from "../../base/errors.ts";
import { UnreadableDocumentError } from "../../document/document.ts";
import { asTitle } from "../../document/plain-text.ts";
import { MIB } from "../limits.ts";

/** A program cannot do its work, through no fault of the input. */
export class OcrUnavailable extends Error {}

export interface ProgramRun {
  signal: AbortSignal;
  timeoutMs: number;
}

const PACKAGES = {
  tesseract: '"apt install tesseract-ocr" or "brew install tesseract"',
  pdftoppm: '"apt install poppler-utils" or "brew install poppler"',
};
const MAX_OUTPUT_BYTES = 64 * MIB;
/** These come from outside, and say nothing about the input. */
const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"];

/** Rejects with an `UnreadableDocumentError` if the input is at fault. */
export function runProgram(
  name: keyof typeof PACKAGES,
  args: readonly string[],
  input: Uint8Array,
  { signal, timeoutMs }: ProgramRun,
): Promise<{ stdout: Buffer; stderr: string }> {
  return new Promise((resolve, reject) => {
    // Pages are read side by side, which is faster than Tesseract's own threads.
    const env = { ...process.env, OMP_THREAD_LIMIT: "1" };
    const options = { env, signal, timeout: timeoutMs, maxBuffer: MAX_OUTPUT_BYTES, windowsHide: true };
    const child = execFile(name, args, { ...options, encoding: "buffer" }, (error, stdout, stderr) => {
      if (!error) resolve({ stdout, stderr: stderr.toString() });
      else if (signal.aborted) reject(signal.reason);
      else if (codeOf(error) === "ENOENT")
        reject(new OcrUnavailable(`--ocr needs ${name}, which is not on PATH; install it with ${PACKAGES[name]}`));
      else if (error.syscall) reject(new OcrUnavailable(`${name} cannot be started (${error.code})`));
      else if (error.killed)
        reject(new UnreadableDocumentError("too-large", `${name} takes more than ${timeoutMs / 1000} seconds`));
      else if (STOP_SIGNALS.includes(error.signal ?? ""))
        reject(new OcrUnavailable(`${name} was ended from outside (${error.signal})`));
      else reject(failure(name, stderr.toString() || (error.signal ?? `status ${error.code}`)));
    });
    // A program that refuses its input closes the pipe early.
    child.stdin?.on("error", () => {}).end(input);
  });
}

export function failure(name: string, stderr: string): UnreadableDocumentError {
  return new UnreadableDocumentError(
    "unreadable",
    `${name} fails: ${asTitle(stderr.trim().split("\n")[0]) || "it gives no result"}`,
  );
}
