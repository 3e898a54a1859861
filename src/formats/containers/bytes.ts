// The two ways in which a container's bytes are read: at any position, and from start to end.
import type { FileHandle } from "node:fs/promises";
import { UnreadableDocumentError } from "../../document/document.ts";
import { MIB } from "../limits.ts";

const CHUNK_BYTES = MIB / 4;

export interface RandomAccess {
  size: number;
  /** Gives fewer bytes only at the end. */
  read(position: number, length: number): Promise<Buffer>;
}

export function bytesInMemory(bytes: Uint8Array): RandomAccess {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return { size: buffer.length, read: async (position, length) => buffer.subarray(position, position + length) };
}

/** What is appended to the file later is not seen. */
export async function bytesInFile(handle: FileHandle): Promise<RandomAccess> {
  const { size } = await handle.stat();
  const read = async (position: number, length: number): Promise<Buffer> => {
    if (position >= size) return Buffer.alloc(0);
    const buffer = Buffer.allocUnsafe(Math.min(length, size - position));
    return buffer.subarray(0, (await handle.read(buffer, 0, buffer.length, position)).bytesRead);
  };
  // A zip is read in many small pieces.
  return size <= 4 * MIB ? bytesInMemory(await read(0, size)) : { size, read };
}

export async function* chunksOf(bytes: RandomAccess, start = 0, end = bytes.size): AsyncGenerator<Buffer> {
  for (let at = start; at < end; ) {
    const chunk = await bytes.read(at, Math.min(CHUNK_BYTES, end - at));
    if (chunk.length === 0) return;
    at += chunk.length;
    yield chunk;
  }
}

/** Bytes that can be read only once, and whose start can be looked at before that. Nothing is read until it is asked for. */
export class ByteStream implements AsyncIterable<Buffer> {
  readonly #source: AsyncIterator<Buffer> | Iterator<Buffer>;
  #buffered: Buffer[] = [];
  #length = 0;
  #failure: { error: unknown } | undefined;

  constructor(source: AsyncIterator<Buffer> | Iterator<Buffer>) {
    this.#source = source;
  }

  /** The first `length` bytes, or those before the end or a fault. Reading on reports the fault. */
  async peek(length: number): Promise<Buffer> {
    while (this.#length < length && (await this.#fill()));
    if (this.#buffered.length !== 1) this.#buffered = [Buffer.concat(this.#buffered)];
    return this.#buffered[0].subarray(0, length);
  }

  async whole(maxBytes: number): Promise<Buffer> {
    const bytes = await this.peek(maxBytes + 1);
    if (bytes.length > maxBytes) throw largerThan(maxBytes);
    if (this.#failure) throw this.#failure.error;
    return bytes;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer> {
    while (this.#length > 0 || (await this.#fill())) {
      this.#length = 0;
      yield* this.#buffered.splice(0);
    }
    if (this.#failure) throw this.#failure.error;
  }

  async close(): Promise<void> {
    await this.#source.return?.();
  }

  async #fill(): Promise<boolean> {
    if (this.#failure) return false;
    try {
      const { done, value } = await this.#source.next();
      if (done) return false;
      this.#buffered.push(value);
      this.#length += value.length;
      return true;
    } catch (error) {
      this.#failure = { error };
      return false;
    }
  }
}

export function largerThan(maxBytes: number): UnreadableDocumentError {
  const size = maxBytes >= MIB ? `${Math.round(maxBytes / MIB)} MiB` : `${maxBytes} bytes`;
  return new UnreadableDocumentError("too-large", `it is larger than ${size}`);
}
