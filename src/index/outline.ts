// Reads a document's outline. outline-format.ts has the format.
import { ByteReader } from "../base/bytes.ts";
import { hashText } from "../base/hash.ts";
import { NAME_HASHES, SKETCH_BYTES } from "./outline-format.ts";

/** Of a folded name such as `pg_roles`. It tells a query for the name from one for a part of it, and is never 0. */
export function nameHashOf(form: string): number {
  return 1 + ((hashText(form) >>> 0) % NAME_HASHES);
}

/** A place in the text where tokenising may start. */
interface Checkpoint {
  position: number;
  block: number;
  offset: number;
}

/** It reads the record where it lies, as a search opens a hundred and looks at little of most. */
export class Outline {
  readonly #bytes: Uint8Array;
  readonly #start: number;
  readonly #labels: number;
  readonly #checkpoints: number;
  readonly #end: number;
  #labelBytes: Uint8Array | undefined;
  #lastCheckpoint: number | undefined;

  /** `reader` is at the record's start. */
  constructor(reader: ByteReader, end: number) {
    this.#bytes = reader.buffer;
    this.#start = reader.offset;
    this.#end = end;
    reader.offset += SKETCH_BYTES;
    const payloadLength = reader.varint();
    reader.offset += payloadLength;
    const labelsLength = reader.varint();
    this.#labels = reader.offset;
    this.#checkpoints = reader.offset + labelsLength;
  }

  /** For `similarity`. */
  get sketch(): Uint8Array {
    return this.#bytes.subarray(this.#start, this.#start + SKETCH_BYTES);
  }

  /** A reader at its start. */
  payload(): ByteReader {
    const reader = new ByteReader(this.#bytes, this.#start + SKETCH_BYTES);
    reader.varint();
    return reader;
  }

  /** As they are stored. kernels/rerank/outline.ts reads them. */
  get labels(): Uint8Array {
    this.#labelBytes ??= this.#bytes.subarray(this.#labels, this.#checkpoints);
    return this.#labelBytes;
  }

  /** The position of the first word that a snippet can show, or infinity. */
  get firstShown(): number {
    return this.#checkpoints < this.#end
      ? new ByteReader(this.#bytes, this.#checkpoints).varint()
      : Number.POSITIVE_INFINITY;
  }

  /** The position of the last checkpoint, which is near the document's end. */
  get lastCheckpoint(): number {
    this.#lastCheckpoint ??= checkpointBefore(this.checkpoints, Number.POSITIVE_INFINITY).position;
    return this.#lastCheckpoint;
  }

  /** For `checkpointBefore`. */
  get checkpoints(): Uint8Array {
    return this.#bytes.subarray(this.#checkpoints, this.#end);
  }
}

/** The last one that is not after `position`, which must not be before the first. */
export function checkpointBefore(checkpoints: Uint8Array, position: number): Checkpoint {
  const found = { position: 0, block: 0, offset: 0 };
  for (const reader = new ByteReader(checkpoints); !reader.done; ) {
    const next = found.position + reader.varint();
    if (next > position) break;
    found.position = next;
    found.block += reader.varint();
    found.offset = reader.varint();
  }
  return found;
}
