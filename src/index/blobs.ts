// A segment is a numbered list of immutable blobs, and that is all that its storage needs to know.
import { type ByteReader, ByteWriter } from "../base/bytes.ts";

/** About how large a blob grows. A reader fetches and caches whole blobs. */
export const BLOB_BYTES = 16_384;

export type BlobReader = (blob: number) => Uint8Array;

/** Something that has been built and not yet stored. */
export interface Built<Header> {
  header: Header;
  blobs: Uint8Array[];
}

const MAX_INLINE_BYTES = 48;

/** Puts runs of bytes where they are cheapest to read back: short ones beside their reference, long ones in blobs. */
export class SpanWriter {
  readonly #blobs: Uint8Array[];
  readonly #open = new ByteWriter(2 * BLOB_BYTES);
  #openBlob = -1;

  constructor(blobs: Uint8Array[]) {
    this.#blobs = blobs;
  }

  /** Writes a reference to `out`: the length and an "inline" bit, then the bytes or else their blob and offset. */
  write(out: ByteWriter, span: ByteWriter): void {
    const inline = span.length <= MAX_INLINE_BYTES;
    out.varint(span.length * 2 + Number(inline));
    if (inline) {
      out.bytes(span.buffer, 0, span.length);
      return;
    }
    // A span is never split, so it is read without a copy.
    if (this.#open.length + span.length > BLOB_BYTES) this.finish();
    if (this.#openBlob < 0) this.#openBlob = this.#blobs.push(new Uint8Array()) - 1;
    out.varint(this.#openBlob);
    out.varint(this.#open.length);
    this.#open.bytes(span.buffer, 0, span.length);
  }

  finish(): void {
    if (this.#openBlob >= 0) this.#blobs[this.#openBlob] = this.#open.take();
    this.#openBlob = -1;
  }
}

/** Where a span lies. If `blob` is -1, `offset` is into the buffer that held the reference. */
export interface Span {
  blob: number;
  offset: number;
  length: number;
}

export function readSpan(reader: ByteReader): Span {
  const head = reader.varint();
  const length = head >>> 1;
  if ((head & 1) === 0) return { blob: reader.varint(), offset: reader.varint(), length };
  reader.offset += length;
  return { blob: -1, offset: reader.offset - length, length };
}
