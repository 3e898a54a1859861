// A segment is a numbered list of immutable blobs, and that is all that its storage needs to know.
import { ByteWriter } from "../base/bytes.ts";

/** About how large a blob grows. A reader fetches and caches whole blobs. */
export const BLOB_BYTES = 16_384;

/** Readers load 32 bits at a time, so this many bytes must follow the last that they need. */
const READ_AHEAD = 3;

export type BlobReader = (blob: number) => Uint8Array;

/** Something that has been built and not yet stored. */
export interface Built<Header> {
  header: Header;
  blobs: Uint8Array[];
}

/** Where a run of bytes starts. It tells its own end. */
export interface Span {
  bytes: DataView;
  offset: number;
}

const views = new WeakMap<Uint8Array, DataView>();

export function spanIn(blob: Uint8Array, offset: number): Span {
  let bytes = views.get(blob);
  if (bytes === undefined) {
    bytes = new DataView(blob.buffer, blob.byteOffset, blob.length);
    views.set(blob, bytes);
  }
  return { bytes, offset };
}

/** Gathers runs of bytes into blobs. A run is never split, so it is read without a copy. */
export class BlobPacker {
  readonly #blobs: Uint8Array[];
  readonly #open = new ByteWriter(2 * BLOB_BYTES);
  #openBlob = -1;

  constructor(blobs: Uint8Array[]) {
    this.#blobs = blobs;
  }

  /** Writes the span's blob and offset to `out`. */
  write(out: ByteWriter, span: ByteWriter): void {
    if (this.#open.length + span.length > BLOB_BYTES) this.finish();
    if (this.#openBlob < 0) this.#openBlob = this.#blobs.push(new Uint8Array()) - 1;
    out.varint(this.#openBlob);
    out.varint(this.#open.length);
    this.#open.bytes(span.buffer, 0, span.length);
  }

  finish(): void {
    if (this.#openBlob < 0) return;
    for (let i = 0; i < READ_AHEAD; i++) this.#open.byte(0);
    this.#blobs[this.#openBlob] = this.#open.take();
    this.#openBlob = -1;
  }
}
