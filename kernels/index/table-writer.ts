import { BLOB_BYTES, LONG_LENGTH, RESTART_INTERVAL } from "../../src/index/table/format";
import { ByteWriter } from "../base/bytes";
import { List } from "../base/list";
import { EMPTY, sharedLength, Text, TextWriter } from "../base/text";
import { emitBlob, newBlob } from "./blobs";

/** Writes a sorted table from string keys to bytes. src/index/table/format.ts has the format. */
@unmanaged
export class SortedTableWriter {
  private readonly root: ByteWriter = new ByteWriter();
  private readonly leaf: ByteWriter = new ByteWriter(2 * BLOB_BYTES);
  private readonly restarts: List<i32> = new List<i32>();
  private readonly previous: TextWriter = new TextWriter();
  private rows: i32 = 0;

  /** Keys must come in rising order. */
  add(key: Text, value: usize, size: i32): void {
    if (this.rows === 0) this.root.string(key, EMPTY);
    const restarts = this.rows++ % RESTART_INTERVAL === 0;
    if (restarts) this.restarts.push(this.leaf.length);
    this.writeKey(key, restarts ? 0 : sharedLength(key, this.previous.view()));
    this.leaf.varint(size);
    this.leaf.bytes(value, size);
    this.previous.length = 0;
    this.previous.write(key);
    if (this.leaf.length >= BLOB_BYTES) this.closeLeaf();
  }

  /** Returns the root's blob. */
  finish(): i32 {
    if (this.rows > 0) this.closeLeaf();
    return emitBlob(newBlob(), this.root);
  }

  private writeKey(key: Text, shared: i32): void {
    const leaf = this.leaf;
    const rest = key.length - shared;
    leaf.push(u8((min(shared, LONG_LENGTH) << 4) | min(rest, LONG_LENGTH)));
    if (shared >= LONG_LENGTH) leaf.varint(shared - LONG_LENGTH);
    if (rest >= LONG_LENGTH) leaf.varint(rest - LONG_LENGTH);
    for (let i = shared; i < key.length; i++) leaf.varint(key[i]);
  }

  private closeLeaf(): void {
    for (let i = 0; i < this.restarts.length; i++) this.leaf.uint32(this.restarts[i]);
    this.leaf.uint32(this.restarts.length);
    this.root.varint(emitBlob(newBlob(), this.leaf));
    this.root.varint(this.rows);
    this.restarts.length = this.rows = 0;
  }
}
