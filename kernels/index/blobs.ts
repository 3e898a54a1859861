import { BLOB_BYTES, READ_AHEAD } from "../../src/index/table/format";
import { ByteWriter } from "../base/bytes";

/** Takes the next number among the blobs of the part that is being written. */
export declare function newBlob(): i32;
declare function setBlob(number: i32, start: usize, size: i32): void;

/** Hands a blob to the host, and empties the writer. */
export function emitBlob(number: i32, bytes: ByteWriter): i32 {
  setBlob(number, bytes.data, bytes.length);
  bytes.length = 0;
  return number;
}

/** Gathers runs of bytes into blobs. A run is never split, so it is read without a copy. */
@unmanaged
export class BlobPacker {
  private readonly open: ByteWriter = new ByteWriter(2 * BLOB_BYTES);
  private openBlob: i32 = -1;

  /** Writes the run's blob and offset to `out`. */
  write(out: ByteWriter, run: ByteWriter): void {
    if (this.open.length + run.length > BLOB_BYTES) this.finish();
    if (this.openBlob < 0) this.openBlob = newBlob();
    out.varint(this.openBlob);
    out.varint(this.open.length);
    this.open.append(run);
  }

  finish(): void {
    if (this.openBlob < 0) return;
    this.open.extendTo(this.open.length + READ_AHEAD);
    emitBlob(this.openBlob, this.open);
    this.openBlob = -1;
  }
}
