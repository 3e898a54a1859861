// Decodes a block of postings for a cursor in TypeScript. Its memory never grows.
import { BLOCK_SIZE } from "../../src/index/postings/format";
import { DECODED_BYTES, unpackBlock } from "../index/unpack";

/** More than a block can take, with room for the 16 bytes that each load reads. */
export const ENCODED_BYTES = 16 * BLOCK_SIZE;
export const ENCODED = memory.data(ENCODED_BYTES, 16);
export const DECODED = memory.data(DECODED_BYTES, 16);

export function decodeBlock(size: i32, previous: i32): void {
  unpackBlock(ENCODED, size, previous, DECODED);
}
