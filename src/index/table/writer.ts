import { ByteWriter } from "../../base/bytes.ts";
import { BLOB_BYTES } from "../blobs.ts";

/** Every so many rows a key is written whole, so that a search can start there. */
export const RESTART_INTERVAL = 32;

/** A length of this or more goes on in a varint. */
export const LONG_LENGTH = 15;

/**
 * Writes a sorted table from string keys to bytes.
 *
 *     leaf    (key, value length, value)*  (offset of each restart: uint32)*  (count of restarts: uint32)
 *     key     16 * how much it shares with the one before + how many UTF-16 units follow: one byte
 *             (the rest of each of those two that is 15 or more)    the units
 *     root    (first key, blob, count of rows) for each leaf
 */
export class SortedTableWriter {
  readonly #blobs: Uint8Array[];
  readonly #root = new ByteWriter();
  readonly #leaf = new ByteWriter(2 * BLOB_BYTES);
  #restarts: number[] = [];
  #rows = 0;
  #previous = "";

  constructor(blobs: Uint8Array[]) {
    this.#blobs = blobs;
  }

  /** Keys must come in rising order. */
  add(key: string, value: Uint8Array, length = value.length): void {
    if (this.#rows === 0) this.#root.string(key);
    const restarts = this.#rows % RESTART_INTERVAL === 0;
    if (restarts) this.#restarts.push(this.#leaf.length);
    this.#writeKey(key, restarts ? "" : this.#previous);
    this.#leaf.varint(length);
    this.#leaf.bytes(value, 0, length);
    this.#previous = key;
    this.#rows++;
    if (this.#leaf.length >= BLOB_BYTES) this.#closeLeaf();
  }

  /** Returns the root's blob. */
  finish(): number {
    if (this.#rows > 0) this.#closeLeaf();
    return this.#blobs.push(this.#root.take()) - 1;
  }

  #writeKey(key: string, base: string): void {
    const leaf = this.#leaf;
    let shared = 0;
    while (shared < base.length && key.charCodeAt(shared) === base.charCodeAt(shared)) shared++;
    const rest = key.length - shared;
    leaf.byte((Math.min(shared, LONG_LENGTH) << 4) | Math.min(rest, LONG_LENGTH));
    if (shared >= LONG_LENGTH) leaf.varint(shared - LONG_LENGTH);
    if (rest >= LONG_LENGTH) leaf.varint(rest - LONG_LENGTH);
    for (let i = shared; i < key.length; i++) leaf.varint(key.charCodeAt(i));
  }

  #closeLeaf(): void {
    for (const offset of this.#restarts) this.#leaf.uint32(offset);
    this.#leaf.uint32(this.#restarts.length);
    this.#root.varint(this.#blobs.push(this.#leaf.take()) - 1);
    this.#root.varint(this.#rows);
    this.#restarts = [];
    this.#rows = 0;
  }
}
