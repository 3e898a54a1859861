// One term's postings, which the host has copied in. src/index/postings/format.ts has their format.
import {
  BLOCK_SIZE,
  END,
  SKIP_BLOCK_END,
  SKIP_BOUND,
  SKIP_BYTES,
  SKIP_LAST_DOC,
} from "../../src/index/postings/format";
import { TERM_DECODED, TERM_POSTINGS } from "../../src/search/scoring/window-layout";
import { weigh } from "../index/marks";
import { COUNTS, MARKS, unpackCountsAndMarks, unpackDocs } from "../index/unpack";
import { lengths, worths } from "./columns";

/** Its fields are followed by one decoded block, and then by its postings. */
@unmanaged
export class Term {
  /** The next term of the same word. */
  next: Term;
  docFrequency: i32;
  blockCount: i32;
  /** A block's stored bound times this is safe. In anchor text, it is what an occurrence is worth. */
  factor: f64;
  isInAnchors: bool;
  /** No posting in the range that was last measured weighs more. It is 0 only if there is none. */
  bound: f64;
  /** The first block that may reach into that range. */
  firstBlock: i32;
  /** The block that is decoded, and how many postings it has. */
  block: i32;
  size: i32;
  /** Where its counts and marks start, or 0 once they are decoded too. */
  undecoded: usize;

  /** The address 0 ends a chain of terms. */
  @inline get exists(): bool {
    return changetype<usize>(this) !== 0;
  }

  @inline get docs(): usize {
    return changetype<usize>(this) + TERM_DECODED;
  }

  @inline docAt(index: i32): i32 {
    return load<i32>(this.docs + 4 * index);
  }

  // The weighted frequency of a posting of the decoded block.

  @inline anchorFrequencyAt(index: i32): f64 {
    return (load<i32>(this.docs + 4 * index, COUNTS) + 1) * this.factor;
  }

  @inline contentFrequencyAt(index: i32): f64 {
    const posting = this.docs + 4 * index;
    return inline.always(
      weigh(lengths, worths, load<i32>(posting), load<i32>(posting, COUNTS) + 1, load<i32>(posting, MARKS)),
    );
  }

  /** No document of the block is past this one. */
  @inline lastDocOf(block: i32): i32 {
    return this.blockCount > 1 ? load<i32>(this.skipEntry(block), SKIP_LAST_DOC) : END;
  }

  /** No posting of the block weighs more, in the range that was last measured. */
  @inline boundOf(block: i32): f64 {
    return this.blockCount > 1 ? load<f32>(this.skipEntry(block), SKIP_BOUND) * this.factor : this.bound;
  }

  /** The index of the first decoded posting at or after `doc`, or their count. */
  indexOf(doc: i32): i32 {
    if (this.docAt(0) >= doc) return 0;
    return this.docAt(this.size - 1) < doc ? this.size : lowerBound(this.docs, 4, this.size, doc);
  }

  decodeDocs(block: i32): void {
    if (block === this.block) return;
    const start = block > 0 ? load<i32>(this.skipEntry(block - 1), SKIP_BLOCK_END) : 0;
    const previous = block > 0 ? this.lastDocOf(block - 1) : -1;
    this.block = block;
    this.size = min(BLOCK_SIZE, this.docFrequency - block * BLOCK_SIZE);
    this.undecoded = unpackDocs(this.skipEntry(this.blockCount) + start, this.size, previous, this.docs);
  }

  decodeCountsAndMarks(): void {
    if (this.undecoded !== 0) unpackCountsAndMarks(this.undecoded, this.size, this.docs);
    this.undecoded = 0;
  }

  /** Sets `bound` and `firstBlock` for the documents in `[from, to]`. */
  measure(from: i32, to: i32): void {
    this.bound = this.blockCount > 1 ? this.boundOfBlocks(from, to) : this.boundOfPostings(from, to);
  }

  private boundOfBlocks(from: i32, to: i32): f64 {
    let bits = 0;
    this.firstBlock = lowerBound(this.skipEntry(0) + SKIP_LAST_DOC, SKIP_BYTES, this.blockCount, from);
    for (let block = this.firstBlock; block < this.blockCount; block++) {
      bits = max(bits, load<i32>(this.skipEntry(block), SKIP_BOUND));
      if (load<i32>(this.skipEntry(block), SKIP_LAST_DOC) >= to) break;
    }
    return reinterpret<f32>(bits) * this.factor;
  }

  /** A single block has no stored bound. */
  private boundOfPostings(from: i32, to: i32): f64 {
    let bound: f64 = 0;
    for (let i = this.indexOf(from); i < this.size && this.docAt(i) <= to; i++)
      bound = greater(bound, this.isInAnchors ? this.anchorFrequencyAt(i) : this.contentFrequencyAt(i));
    return bound;
  }

  @inline private skipEntry(block: i32): usize {
    return changetype<usize>(this) + TERM_POSTINGS + SKIP_BYTES * block;
  }
}

/** The host has put in the postings of a term with many blocks, or the decoded block of a term with one. */
export function openTerm(term: Term, docFrequency: i32, factor: f64, isInAnchors: bool, next: Term): void {
  term.next = next;
  term.docFrequency = term.size = docFrequency;
  term.blockCount = (docFrequency + BLOCK_SIZE - 1) / BLOCK_SIZE;
  term.factor = factor;
  term.isInAnchors = isInAnchors;
  term.block = term.blockCount > 1 ? -1 : 0;
  term.firstBlock = 0;
  term.undecoded = 0;
}

/** Adds the term's documents to a set with a bit for each. */
export function markDocs(term: Term, set: usize): void {
  for (let block = 0; block < term.blockCount; block++) {
    term.decodeDocs(block);
    // Reading each word of the set back would make every posting wait for the one before.
    let word = term.docAt(0) >> 5;
    let bits = load<i32>(set + 4 * word);
    for (let i = 0, size = term.size; i < size; i++) {
      const doc = term.docAt(i);
      bits = select(bits, load<i32>(set + 4 * (doc >> 5)), doc >> 5 === word) | (1 << doc);
      word = doc >> 5;
      store<i32>(set + 4 * word, bits);
    }
  }
}

/** Of two floats that are not negative. They compare as their bits do, which needs no branch. */
export function greater(a: f64, b: f64): f64 {
  return reinterpret<f64>(max(reinterpret<i64>(a), reinterpret<i64>(b)));
}

/** How many of `count` rising int32, which lie `stride` bytes apart, are below `target`. There is at least one. */
function lowerBound(values: usize, stride: i32, count: i32, target: i32): i32 {
  let low = 0;
  for (let left = count; left > 1; left -= left >> 1) {
    const middle = low + (left >> 1);
    low = select(middle, low, load<i32>(values + stride * middle) < target);
  }
  return low + i32(load<i32>(values + stride * low) < target);
}
