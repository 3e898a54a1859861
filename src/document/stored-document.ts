/**
 * A document as it is stored. Its blocks are compressed in chunks, so that a snippet unpacks one chunk of a long page.
 *
 *     length, JSON of the head   length, images   (count of blocks, length, blocks)*
 *
 * Counts and lengths are varints. Images are compressed JSON. A chunk is compressed too, and holds
 *
 *     length of the rows   row*   each block's text and then its anchor, in UTF-8
 *     row   UTF-16 length of the text, bits, section   (length of the anchor) (page) (table, row, column)
 *
 * A section is 0 for none, else one more than the distance back to its block.
 */
import { newTextKernel } from "../analysis/kernel.ts";
import { ByteReader, packVarints } from "../base/bytes.ts";
import { partitionPoint } from "../base/collections.ts";
import type { Address } from "../base/kernel.ts";
import { compressText, decompressInto, decompressText } from "./compression.ts";
import type { Block, DocumentHead, Image } from "./document.ts";
import { readBlock } from "./packed-blocks.ts";

/** A document keeps about this much of the blocks that were last read, for the next snippet. */
const MAX_KEPT_LENGTH = 16_384;
const BLOCK_OVERHEAD = 150;
const UTF8 = new TextDecoder();
const NO_BYTES = new Uint8Array();

export function encodeDocument(head: DocumentHead, images: readonly Image[], chunks: Uint8Array): Uint8Array {
  const json = Buffer.from(JSON.stringify(head));
  const packedImages = images.length > 0 ? compressText(JSON.stringify(images)) : NO_BYTES;
  return Buffer.concat([packVarints([json.length]), json, packVarints([packedImages.length]), packedImages, chunks]);
}

interface Chunk {
  firstBlock: number;
  bytes: Uint8Array;
}

// The chunk that was last read stays unpacked in a kernel of its own, and a block becomes an object when it is asked for.
const kernel = newTextKernel();
let unpacked: Chunk | undefined;
let unpackedBlocks: Address = 0;

function blockIn(chunk: Chunk, index: number): Block {
  if (unpacked !== chunk) {
    unpacked = undefined;
    const { newBlocks, readChunk, spanOf } = kernel.begin();
    const blocks = newBlocks();
    readChunk(decompressInto(kernel, chunk.bytes), chunk.firstBlock, blocks);
    unpackedBlocks = kernel.field(spanOf(blocks), 0);
    unpacked = chunk;
  }
  return readBlock(kernel, kernel.field(unpackedBlocks, index - chunk.firstBlock));
}

/** The chunks of a stored document. */
export class StoredBlocks {
  readonly count: number = 0;
  readonly chunks: Chunk[] = [];
  #read = new Map<number, Block>();
  #readLength = 0;

  constructor(bytes: Uint8Array, offset = 0) {
    for (const reader = new ByteReader(bytes, offset); !reader.done; ) {
      const firstBlock = this.count;
      this.count += reader.varint();
      this.chunks.push({ firstBlock, bytes: reader.bytes(reader.varint()) });
    }
  }

  at(index: number): Block {
    let block = this.#read.get(index);
    if (block) return block;
    block = this.#unpack(index);
    this.#readLength += block.text.length + BLOCK_OVERHEAD;
    if (this.#readLength > MAX_KEPT_LENGTH) [this.#read, this.#readLength] = [new Map(), 0];
    else this.#read.set(index, block);
    return block;
  }

  all(): Block[] {
    return Array.from({ length: this.count }, (_, index) => this.#unpack(index));
  }

  #unpack(index: number): Block {
    const { chunks } = this;
    return blockIn(chunks[partitionPoint(chunks.length, (i) => chunks[i].firstBlock <= index) - 1], index);
  }
}

/** Decodes each part of a stored document when it is first asked for. */
export class StoredDocument {
  readonly head: DocumentHead;
  /** With those that are template. */
  readonly allBlocks: StoredBlocks;
  readonly #images: Uint8Array;
  readonly #chunks: Uint8Array;
  readonly #template: ReadonlySet<number>;

  /** `template` lists the indexes of the site's boilerplate blocks. The index after the last means the description. */
  constructor(bytes: Uint8Array, template: readonly number[] = []) {
    const reader = new ByteReader(new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length));
    this.head = JSON.parse(UTF8.decode(reader.bytes(reader.varint())));
    this.#images = reader.bytes(reader.varint());
    this.#chunks = reader.buffer.subarray(reader.offset);
    this.#template = new Set(template);
    this.allBlocks = new StoredBlocks(reader.buffer, reader.offset);
    if (this.#template.has(this.allBlocks.count)) this.head.description = "";
  }

  images(): Image[] {
    return this.#images.length > 0 ? JSON.parse(decompressText(this.#images)) : [];
  }

  /** The bytes of a document with the same blocks. */
  encodedWith(head: DocumentHead, images: readonly Image[]): Uint8Array {
    return encodeDocument(head, images, this.#chunks);
  }

  /** The block, unless it is template or past the end. */
  block(index: number): Block | undefined {
    return index >= this.allBlocks.count || this.#template.has(index) ? undefined : this.allBlocks.at(index);
  }

  /** The blocks from `first` on that are not template, with their indexes. */
  *entries(first = 0): Generator<[index: number, block: Block]> {
    for (let index = first; index < this.allBlocks.count; index++) {
      const block = this.block(index);
      if (block) yield [index, block];
    }
  }

  /** Those that are not template. Each `section` is an index into this list. */
  blocks(): Block[] {
    if (this.#template.size === 0) return this.allBlocks.all();
    const entries = [...this.entries()];
    const places = new Map(entries.map(([index], place) => [index, place]));
    return entries.map(([, block]) => ({ ...block, section: places.get(block.section ?? -1) }));
  }
}
