import { availableParallelism } from "node:os";
import { unlessAborted } from "../base/async.ts";
import { messageOf } from "../base/errors.ts";
import { ThreadPool } from "../base/thread-pool.ts";
import type { ConverterRunner } from "./converter.ts";
import { fileNameOf, fileTypeOf } from "./media-type.ts";
import { ParseBatcher } from "./parse-batcher.ts";
import type { ParseRequest, ParseResult } from "./parse-response.ts";
import { ParserSandbox } from "./sandbox.ts";

/** One core is left for fetching and indexing. Each thread costs memory and JIT warm-up, hence the maximum. */
const THREADS = Math.min(Math.max(1, availableParallelism() - 1), 8);
/** Text is not compressed, so a small text file is as safe to parse as a web page. */
const MAX_UNSANDBOXED_TEXT_BYTES = 256 * 1024;
const TEXT_FORMATS = new Set(["text", "code", "csv", "markdown", "notebook", "vcard", "icalendar"]);
/** A binary format, a named or uuencoded file, or a part that is anything but text. */
const SIGN_OF_ATTACHMENT =
  /\0|;\s*(?:file)?name[*=]|^begin(?:-base64)? \d|^content-disposition:\s*attachment|^content-type:(?!\s*(?:text\/(?:plain|html)|multipart\/(?!digest)))/im;
/** How long a stopping crawl waits for a parse to finish. A page that takes longer stays queued. */
const STOP_GRACE_MS = 400;

/** Parses responses off the main thread: web pages in worker threads, and risky files in sandbox processes. */
export class ParserPool {
  readonly threads = new ThreadPool("dist/threads/parser/tasks.js", () => import("./tasks.ts"), {
    minThreads: 1,
    maxThreads: THREADS,
    // A thread needs enough batches at hand to last while this one is held up by a commit.
    concurrentTasksPerWorker: 4,
  });
  readonly #batcher = new ParseBatcher(
    async (requests, transferList) =>
      (await this.threads.run("parseResponses", requests, Number.POSITIVE_INFINITY, { transferList })).results,
    THREADS,
  );
  readonly #sandbox = new ParserSandbox();
  #converters: ConverterRunner | undefined;

  /**
   * It rejects only if `signal` aborts. A parser that crashes gives a failure with `isCrash`. With `takesBody`, the
   * caller cannot read the request's body again, which saves copying it.
   */
  async parse(
    request: ParseRequest,
    signal: AbortSignal,
    takesBody = false,
  ): Promise<ParseResult & { isCrash?: true }> {
    if (request.converter && !request.nameOnly && !request.asAsset && !request.converted) {
      const { ConverterRunner } = await import("./converter.ts");
      this.#converters ??= new ConverterRunner();
      const file = { name: fileNameOf(request.url, request.headers), body: request.body };
      const converted = await this.#converters.convert(request.converter, file, signal);
      return converted instanceof Uint8Array ? this.parse({ ...request, converted }, signal) : converted;
    }
    const { buffer, length } = request.body;
    // A small buffer is a part of one that others share.
    const transferList = takesBody && buffer.byteLength === length ? [buffer as ArrayBuffer] : [];
    const isPlain = isPlainMessage(request);
    // If a message hides an attachment from that test, it is not read outside the sandbox.
    const task = isPlain ? { ...request, skipsAttachments: true } : request;
    const parsing =
      !isPlain && needsSandbox(request) ? this.#parseInSandbox(request) : this.#batcher.parse(task, transferList);
    return unlessAborted(parsing, signal, STOP_GRACE_MS).catch((error) => {
      signal.throwIfAborted();
      return {
        kind: "failed",
        reason: "unreadable",
        detail: `reading it broke down (${messageOf(error)})`,
        isCrash: true,
      };
    });
  }

  /** An attachment may exhaust the limits of the whole process. Its message is then read without the attachments. */
  async #parseInSandbox(request: ParseRequest): Promise<ParseResult> {
    const result = await this.#sandbox.parse(request);
    const isMessage = result.kind === "failed" && fileTypeOf(request)?.format === "message";
    return isMessage ? this.#sandbox.parse({ ...request, skipsAttachments: true }) : result;
  }

  stop(): Promise<void> {
    this.#sandbox.stop();
    return this.threads.stop();
  }
}

function needsSandbox(request: ParseRequest): boolean {
  if (request.converted) return request.converted.length > MAX_UNSANDBOXED_TEXT_BYTES;
  const format = request.nameOnly || request.asAsset ? undefined : fileTypeOf(request)?.format;
  if (format === undefined || format === "html") return false;
  return !TEXT_FORMATS.has(format) || request.body.length > MAX_UNSANDBOXED_TEXT_BYTES;
}

/** Most mail is a little text, which takes less time to read than to send to a sandbox. */
function isPlainMessage(request: ParseRequest): boolean {
  const { buffer, byteOffset, length } = request.body;
  if (length > MAX_UNSANDBOXED_TEXT_BYTES || fileTypeOf(request)?.format !== "message") return false;
  return !SIGN_OF_ATTACHMENT.test(Buffer.from(buffer, byteOffset, length).toString("latin1"));
}
