// Reads a document's outline. outline-format.ts has the format.
import { ByteReader } from "../base/bytes.ts";
import { hashText } from "../base/hash.ts";
import { IS_NAME, KIND_BITS, LENGTH_SHIFT, LONG_GAP, NAME_HASHES, SKETCH_BYTES } from "./outline-format.ts";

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

  labels(): LabelCursor {
    return new LabelCursor(new ByteReader(this.#bytes, this.#labels), this.#checkpoints);
  }

  /** The position of the first word that a snippet can show, or infinity. */
  get firstShown(): number {
    return this.#checkpoints < this.#end
      ? new ByteReader(this.#bytes, this.#checkpoints).varint()
      : Number.POSITIVE_INFINITY;
  }

  /** The position of the last checkpoint, which is near the document's end. */
  get lastCheckpoint(): number {
    return this.checkpointBefore(Number.POSITIVE_INFINITY).position;
  }

  /** The last one that is not after `position`, which must not be before `firstShown`. */
  checkpointBefore(position: number): Checkpoint {
    const found = { position: 0, block: 0, offset: 0 };
    for (const reader = new ByteReader(this.#bytes, this.#checkpoints); reader.offset < this.#end; ) {
      const next = found.position + reader.varint();
      if (next > position) break;
      found.position = next;
      found.block += reader.varint();
      found.offset = reader.varint();
    }
    return found;
  }
}

class LabelCursor {
  kind = 0;
  position = 0;
  length = 0;
  block = 0;
  /** Of the name of several parts that the label is, or 0. */
  nameHash = 0;
  readonly #reader: ByteReader;
  readonly #end: number;

  constructor(reader: ByteReader, end: number) {
    this.#reader = reader;
    this.#end = end;
  }

  next(): boolean {
    const reader = this.#reader;
    if (reader.offset >= this.#end) return false;
    const start = reader.varint();
    const extent = reader.varint();
    const blocks = extent & LONG_GAP;
    this.position += start >>> KIND_BITS;
    this.kind = start & ((1 << KIND_BITS) - 1);
    this.length = extent >> LENGTH_SHIFT;
    this.block += blocks < LONG_GAP ? blocks : blocks + reader.varint();
    this.nameHash = extent & IS_NAME ? reader.varint() : 0;
    return true;
  }
}
