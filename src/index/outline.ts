import { SKETCH_BYTES } from "../analysis/sketch.ts";
import { ByteReader, ByteWriter } from "../base/bytes.ts";
import { hashText } from "../base/hash.ts";

/**
 * A document's outline says what stands at which position, so that a rerank can judge a match in a heading, and a
 * snippet can find its text, without reading the document.
 *
 *     record    sketch   payload length, payload   labels length, label*   checkpoint*
 *     label     gap in position * 8 + kind, length * 16 + gap in block up to 7, plus 8 if it is a name
 *               (the rest of that gap, from 7 on)   (the name's hash)
 *     checkpoint   gap in position, gap in block, offset in the block's text
 */

/** Kinds of label: runs of words that name what a document, or a part of it, is about. */
export const TITLE_LABEL = 0;
export const HEADING_LABEL = 1;
/** A term that the text goes on to define. */
export const DEFINITION_LABEL = 2;
/** The id by which others link to a heading or definition. It is not shown, but often gives the full name. */
export const ID_LABEL = 3;
/** A weaker definition, such as the first cell of a table's row. */
export const LEAD_LABEL = 4;
/** The last segment of the document's URL. */
export const NAME_LABEL = 5;
export const LABEL_KINDS = 6;

const KIND_BITS = 3;
const LENGTH_SHIFT = 4;
const IS_NAME = 8;
const LONG_GAP = 7;
const WORDS_BETWEEN_CHECKPOINTS = 128;

/** Of a folded name such as `pg_roles`. It tells a query for the name from one for a part of it, and is never 0. */
export function nameHashOf(form: string): number {
  return 1 + ((hashText(form) >>> 0) % 127);
}

/** A place in the text where tokenising may start. */
interface Checkpoint {
  position: number;
  block: number;
  offset: number;
}

export class OutlineWriter {
  /** The position from which on the next checkpoint is wanted. */
  checkpointDue = 0;
  readonly #labels = new ByteWriter();
  readonly #checkpoints = new ByteWriter();
  #label = { position: 0, block: 0 };
  #checkpoint = { position: 0, block: 0 };

  /** Positions and blocks must not fall from one label to the next. */
  addLabel(kind: number, position: number, length: number, block: number, nameHash: number): void {
    const blocks = block - this.#label.block;
    this.#labels.varint(((position - this.#label.position) << KIND_BITS) | kind);
    this.#labels.varint((length << LENGTH_SHIFT) | (nameHash > 0 ? IS_NAME : 0) | Math.min(blocks, LONG_GAP));
    if (blocks >= LONG_GAP) this.#labels.varint(blocks - LONG_GAP);
    if (nameHash > 0) this.#labels.varint(nameHash);
    this.#label = { position, block };
  }

  addCheckpoint(position: number, block: number, offset: number): void {
    this.#checkpoints.varint(position - this.#checkpoint.position);
    this.#checkpoints.varint(block - this.#checkpoint.block);
    this.#checkpoints.varint(offset);
    this.#checkpoint = { position, block };
    this.checkpointDue = position + WORDS_BETWEEN_CHECKPOINTS;
  }

  /** The whole record. `payload` is the caller's own. */
  finish(sketch: Uint8Array, payload: Uint8Array): Uint8Array {
    const out = new ByteWriter(SKETCH_BYTES + payload.length + this.#labels.length + this.#checkpoints.length + 10);
    out.bytes(sketch);
    for (const part of [payload, this.#labels.view()]) {
      out.varint(part.length);
      out.bytes(part);
    }
    out.bytes(this.#checkpoints.view());
    return out.view();
  }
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
