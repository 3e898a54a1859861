// A one-permutation MinHash (Li, Owen and Zhang, 2012) of a text's three-word shingles, at four bits per bin.
import { SKETCH_BINS, SKETCH_VALUES } from "../../src/index/outline-format";
import { ByteWriter } from "../base/bytes";
import { List, zeros } from "../base/list";
import { shingleOf } from "./shingles";

const BIN_BITS = 6;
const EMPTY: u32 = 1 << (32 - BIN_BITS);

@unmanaged
export class MinHashBuilder {
  private readonly minHashes: List<u32> = zeros<u32>(SKETCH_BINS);
  private previous: u32 = 0;
  private beforePrevious: u32 = 0;

  clear(): void {
    for (let bin = 0; bin < SKETCH_BINS; bin++) this.minHashes[bin] = EMPTY;
    this.previous = this.beforePrevious = 0;
  }

  /** Adds the hash of the text's next word. */
  @inline add(word: u32): void {
    const shingle = shingleOf(this.beforePrevious, this.previous, word);
    const bin = shingle & (SKETCH_BINS - 1);
    this.minHashes[bin] = min(this.minHashes[bin], shingle >> BIN_BITS);
    this.beforePrevious = this.previous;
    this.previous = word;
  }

  /** Each nibble is derived from the smallest hash in its bin, or is 0 for an empty bin. */
  writeTo(out: ByteWriter): void {
    for (let bin = 0; bin < SKETCH_BINS; bin += 2) out.push(u8(this.nibbleOf(bin) | (this.nibbleOf(bin + 1) << 4)));
  }

  private nibbleOf(bin: i32): u32 {
    return this.minHashes[bin] === EMPTY ? 0 : 1 + (this.minHashes[bin] % SKETCH_VALUES);
  }
}
