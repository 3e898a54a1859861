// The limits that a container shares with all the containers within it. docs/containers.md lists them.
import { grouped } from "../../base/format.ts";
import { UnreadableDocumentError } from "../../document/document.ts";
import { MIB } from "../limits.ts";

export const MAX_NESTING = 5;
const UNPACKED = { bytes: 256 * MIB, perByte: 100 };
/** An empty file takes about ten bytes of a compressed tar archive, and far more in any other. */
const MEMBERS = { count: 10_000, perByte: 1 / 10, most: 1_000_000 };

/** It ends the reading of the outermost container. */
export class ExpansionError extends UnreadableDocumentError {
  constructor(detail: string) {
    super("too-large", detail);
  }
}

/** Counts what one container unpacks to. The limits grow with its size, so a small bomb fails soon. */
export class Expansion {
  readonly #maxBytes: number;
  readonly #maxMembers: number;
  readonly #signal: AbortSignal | undefined;
  #bytes = 0;
  #members = 0;

  constructor(size: number, signal?: AbortSignal) {
    this.#maxBytes = UNPACKED.bytes + UNPACKED.perByte * size;
    this.#maxMembers = Math.min(Math.floor(MEMBERS.count + MEMBERS.perByte * size), MEMBERS.most);
    this.#signal = signal;
  }

  addMembers(count: number): void {
    this.#members += count;
    this.check();
  }

  addBytes(count: number): void {
    this.#bytes += count;
    this.check();
  }

  async *counting(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      this.addBytes(chunk.length);
      yield chunk;
    }
  }

  /** Throws if a limit is passed, or the work is to stop. */
  check(): void {
    this.#signal?.throwIfAborted();
    if (this.#bytes > this.#maxBytes)
      throw new ExpansionError(`it unpacks to more than ${grouped(Math.floor(this.#maxBytes / MIB))} MiB`);
    if (this.#members > this.#maxMembers)
      throw new ExpansionError(`it holds more than ${grouped(this.#maxMembers)} files`);
  }
}
