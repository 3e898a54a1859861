// The postings of a word of anchor text, less those that only a hidden page's links have caused.
import { ByteWriter } from "../../base/bytes.ts";
import { spanIn } from "../../index/blobs.ts";
import { PostingsCursor } from "../../index/postings/cursor.ts";
import { BLOCK_SIZE, END, FEW_POSTINGS, GAP_SHIFT, HAS_COUNT } from "../../index/postings/format.ts";
import { PostingList } from "../../index/postings/posting-list.ts";
import type { Term } from "../../index/terms/dictionary.ts";

/** The decoders read a few bytes past the end. */
const PADDING = new Uint8Array(32);

interface Posting {
  doc: number;
  count: number;
}

/** `term` in those of its documents that pass the test, or undefined if none does. */
export function filteredTerm(term: Term, isKept: (doc: number) => boolean): Term | undefined {
  const postings: Posting[] = [];
  for (const cursor = term.cursor(); cursor.next() !== END; )
    if (isKept(cursor.doc)) postings.push({ doc: cursor.doc, count: cursor.count });
  if (postings.length === 0) return undefined;
  if (postings.length === term.docFrequency) return term;
  const span = spanIn(encode(postings), 0);
  const source = {
    docFrequency: postings.length,
    postings: () => span,
    positions: () => undefined,
    extents: () => PADDING,
  };
  const list = (): PostingList => new PostingList(source);
  return {
    term: term.term,
    docFrequency: postings.length,
    forms: [],
    list,
    cursor: () => new PostingsCursor().open(list()),
  };
}

/** In the layout of index/postings/format.ts. Anchor text has no marks, and its weighted frequency is its count. */
function encode(postings: readonly Posting[]): Uint8Array {
  const gaps = postings.map(({ doc }, i) => doc - (i > 0 ? postings[i - 1].doc : -1) - 1);
  const extraCounts = postings.map(({ count }) => count - 1);
  const [out, blocks] = [new ByteWriter(), new ByteWriter()];
  if (postings.length <= FEW_POSTINGS) {
    for (const [i, gap] of gaps.entries()) {
      out.varint((gap << GAP_SHIFT) | HAS_COUNT);
      out.varint(extraCounts[i]);
    }
  } else {
    for (let start = 0; start < postings.length; start += BLOCK_SIZE) {
      const end = Math.min(start + BLOCK_SIZE, postings.length);
      const counts = extraCounts.slice(start, end);
      for (const values of [gaps.slice(start, end), counts, []]) pack(blocks, values);
      const bound = new Uint32Array(Float32Array.of(1 + Math.max(...counts)).buffer)[0];
      if (postings.length <= BLOCK_SIZE) out.varint(blocks.length);
      else for (const field of [postings[end - 1].doc, blocks.length, 0, bound]) out.uint32(field);
    }
  }
  out.bytes(blocks.view());
  out.bytes(PADDING);
  return out.take();
}

/** A packed run with no exceptions. That of no values stands for any number of zeros. */
function pack(out: ByteWriter, values: readonly number[]): void {
  const width = 32 - Math.clz32(Math.max(0, ...values));
  out.byte(width);
  let [pending, bits] = [0, 0];
  for (const value of values) {
    pending |= value << bits;
    for (bits += width; bits >= 8; bits -= 8, pending >>>= 8) out.byte(pending & 0xff);
  }
  if (bits > 0) out.byte(pending);
}
