import { spawn } from "node:child_process";
import { pipeline, type Readable, type Transform, type Writable } from "node:stream";
import { createGunzip, createInflateRaw, inflateRawSync } from "node:zlib";
import { codeOf } from "../../base/errors.ts";
import { UnreadableDocumentError } from "../../document/document.ts";
import type { Compression } from "./container-types.ts";
import { asDamage } from "./entry.ts";

const OPTIONS = { chunkSize: 65_536 };
const DAMAGE = "its compressed data is cut short or altered";

/** The decoders on npm for these formats cannot stream in bounded memory, so each format's own program does it. */
const ARGUMENTS = { bzip2: ["-dc"], xz: ["-dc", "--memlimit-decompress=1GiB"], zstd: ["-dc"] };

export function decompress(method: Compression | "deflate", input: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  if (method === "gzip") return throughZlib(() => createGunzip(OPTIONS), input);
  return method === "deflate" ? throughZlib(() => createInflateRaw(OPTIONS), input) : throughProgram(method, input);
}

/** For a small file, a stream costs many times what the inflating does. */
export async function* inflateAtOnce(input: AsyncIterable<Buffer>, maxOutputLength: number): AsyncGenerator<Buffer> {
  const chunks: Buffer[] = [];
  try {
    for await (const chunk of input) chunks.push(chunk);
    yield inflateRawSync(Buffer.concat(chunks), { maxOutputLength });
  } catch (error) {
    throw asDamage(error, DAMAGE);
  }
}

async function* throughZlib(create: () => Transform, input: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  try {
    // The stream that is read gets any error.
    yield* pipeline(input, create(), () => {}) as Readable;
  } catch (error) {
    throw asDamage(error, DAMAGE);
  }
}

async function* throughProgram(program: keyof typeof ARGUMENTS, input: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  // Ctrl-C is sent to the whole process group, and must not be mistaken for damage.
  const detached = process.platform !== "win32";
  const child = spawn(program, ARGUMENTS[program], { stdio: ["pipe", "pipe", "ignore"], detached });
  const ended = new Promise<unknown>((resolve) => child.on("error", resolve).on("close", resolve));
  let inputError: unknown;
  pipeline(input, child.stdin as Writable, (error) => {
    if (error instanceof UnreadableDocumentError) inputError = error;
  });
  try {
    yield* child.stdout;
    const status = await ended;
    if (codeOf(status) === "ENOENT") throw new MissingProgramError(program);
    if (status !== 0) throw asDamage(inputError ?? status, DAMAGE);
  } finally {
    child.kill("SIGKILL");
  }
}

/** The file may well be readable by the next crawl. */
export class MissingProgramError extends UnreadableDocumentError {
  constructor(program: string) {
    super("unreadable", `unpacking it needs the program ${program}; install that, and crawl again`);
  }
}
