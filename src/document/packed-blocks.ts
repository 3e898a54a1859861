// Blocks on their way into and out of a kernel, where they are objects of kernels/document/block.ts.
import { type PackingExports, textKernel } from "../analysis/kernel.ts";
import type { Address, Kernel } from "../base/kernel.ts";
import {
  CONTINUED,
  DEPTH_SHIFT,
  HAS_ANCHOR,
  HAS_CELL,
  HAS_PAGE,
  KIND_MASK,
  LEVEL_MASK,
  LEVEL_SHIFT,
  LINKED,
  NUMBERED,
} from "./block-format.ts";
import { contentHash } from "./content-hash.ts";
import type { Block, BlockKind, DocumentHead } from "./document.ts";

const KINDS: readonly BlockKind[] = ["text", "heading", "definition", "lead", "code"];
const FIELD = { text: 0, anchor: 1, bits: 2, section: 3, flow: 4, page: 5, table: 6, row: 7, column: 8 };
const MAX_HASHED_WORDS = 4096;
const MAX_NOTICE_BLOCKS = 30;

/** A document's blocks as they are stored, with all that is worked out from their text. */
export interface PackedBlocks {
  /** A hash of the title and text, to find duplicates. */
  textHash: string;
  /** Some of the prose, if the document declares no language. */
  languageSample: string;
  /** The length of those that are not mostly links. */
  unlinkedLength: number;
  chunks: Uint8Array;
  summaries: Uint8Array;
  /** Hashes of the first words and of their three-word shingles, to detect pages with no new text. */
  words: Uint32Array;
  shingles: Uint32Array;
}

type Described = Pick<DocumentHead, "title" | "description" | "language">;

export function packBlocks(blocks: readonly Block[], head: Described): PackedBlocks {
  return textKernel.run(({ newBlocks, addBlock }) => {
    const list = newBlocks();
    for (const block of blocks) writeBlock(textKernel, addBlock(list), block);
    return packBlockList(textKernel, list, head);
  });
}

/** For blocks that a kernel has made. */
export function packBlockList(kernel: Kernel<PackingExports>, blocks: Address, head: Described): PackedBlocks {
  const { spanOf, writeChunks, summarise, unlinkedLengthOf, wordHashesOf, shinglesOf } = kernel.exports;
  const { languageSample, stableWords } = kernel.exports;
  const title = kernel.putText(head.title);
  const words = wordHashesOf(title, blocks, MAX_HASHED_WORDS);
  const summaries = kernel.copyOf(summarise(blocks, kernel.putText(head.description)));
  // An error page served for every URL often varies by a time, an id or the path, so a short text is hashed without.
  const isShort = kernel.intsIn(spanOf(blocks)).length <= MAX_NOTICE_BLOCKS;
  return {
    textHash: isShort ? contentHash(kernel.view(stableWords(title, blocks))) : contentHash(head.title, summaries),
    languageSample: head.language ? "" : kernel.text(languageSample(title, blocks)),
    unlinkedLength: unlinkedLengthOf(blocks),
    chunks: kernel.copyOf(writeChunks(blocks)),
    summaries,
    words: hashesIn(kernel.copyOf(spanOf(words))),
    shingles: hashesIn(kernel.copyOf(spanOf(shinglesOf(words)))),
  };
}

/** Node aligns what it takes from its pool. */
function hashesIn({ buffer, byteOffset, length }: Uint8Array): Uint32Array {
  return new Uint32Array(buffer, byteOffset, length >> 2);
}

export function readBlock(kernel: Kernel, block: Address): Block {
  const { ints } = kernel;
  const at = block >> 2;
  const bits = ints[at + FIELD.bits];
  const depth = bits >> DEPTH_SHIFT;
  return {
    kind: KINDS[bits & KIND_MASK],
    text: kernel.text(ints[at + FIELD.text]),
    anchor: bits & HAS_ANCHOR ? kernel.text(ints[at + FIELD.anchor]) : undefined,
    section: ints[at + FIELD.section] < 0 ? undefined : ints[at + FIELD.section],
    linked: (bits & LINKED) !== 0,
    level: (bits >> LEVEL_SHIFT) & LEVEL_MASK || undefined,
    item: depth > 0 ? { depth, numbered: (bits & NUMBERED) !== 0, continued: (bits & CONTINUED) !== 0 } : undefined,
    page: bits & HAS_PAGE ? ints[at + FIELD.page] : undefined,
    cell:
      bits & HAS_CELL
        ? { table: ints[at + FIELD.table], row: ints[at + FIELD.row], column: ints[at + FIELD.column] }
        : undefined,
    flow: ints[at + FIELD.flow] < 0 ? undefined : ints[at + FIELD.flow],
  };
}

function writeBlock(kernel: Kernel, address: Address, block: Block): void {
  const { text, anchor = "", section = -1, flow = -1, page = 0, cell } = block;
  const fields = [kernel.putText(text), kernel.putText(anchor), bitsOf(block), section, flow, page];
  if (cell) fields.push(cell.table, cell.row, cell.column);
  kernel.ints.set(fields, address >> 2);
}

function bitsOf({ kind, anchor, linked, level = 0, item, cell, page }: Block): number {
  const follow = (anchor === undefined ? 0 : HAS_ANCHOR) | (page === undefined ? 0 : HAS_PAGE) | (cell ? HAS_CELL : 0);
  const inList = item
    ? (item.numbered ? NUMBERED : 0) | (item.continued ? CONTINUED : 0) | (item.depth << DEPTH_SHIFT)
    : 0;
  return KINDS.indexOf(kind) | (linked ? LINKED : 0) | (level << LEVEL_SHIFT) | follow | inList;
}
